"""A program as a model: the prompt on stdin, the answer on stdout."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.system import process
from calibrate.system.commands import child_environment, user_command
from calibrate.system.text import decode_text
from judges.chat import Answer, NoAnswer, Question

# Enough to find programs and a CLI's own log-in; keys are passed only by name.
_BASIC_VARIABLES = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TMPDIR")


def prompt_text(question: Question) -> str:
    return f"{question.system}\n\n{question.user}"


@dataclass(frozen=True)
class CommandChat:
    argv: tuple[str, ...]
    env: dict[str, str]
    timeout: float

    @classmethod
    def of(cls, line: str, option: str, cwd: Path, variables: Sequence[str], timeout: float) -> "CommandChat":
        if any("=" in name for name in variables):
            raise CalibrationError(
                "usage", f"Name the variables for {option} without values, and export them."
            )
        if unset := [name for name in variables if name not in os.environ]:
            raise CalibrationError(
                "usage", f"{unset[0]} is named for {option} but is not set. Export it first."
            )
        inherited = child_environment(cwd)
        env = {name: inherited[name] for name in (*_BASIC_VARIABLES, *variables) if name in inherited}
        return cls(tuple(user_command(line, option, cwd)), env, timeout)

    def __call__(self, question: Question) -> Answer:
        # An empty directory: an agent would otherwise read the project's files and instructions.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            prompt = prompt_text(question).encode(errors="replace")
            finished = process.run(
                self.argv, cwd=Path(empty), env=self.env, timeout=self.timeout, stdin=prompt
            )
        if not finished.passed:
            message = f"the command {finished.describe()}\n{finished.last_words}".rstrip()
            raise NoAnswer(message, fatal=finished.ending == "not-started")
        return Answer(decode_text(finished.stdout, errors="replace"))
