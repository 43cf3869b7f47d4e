"""A command as the reviewer."""

import difflib
import filecmp
import os
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Self

from calibrate.checkout.workspace import Workspace
from calibrate.errors import CalibrationError
from calibrate.findings.limits import MAX_OUTPUT_BYTES
from calibrate.git.repository import Folder
from calibrate.models.identity import command_identity
from calibrate.reviewers.adapter import Output, ReviewerAdapter, ReviewerSetup, ReviewId
from calibrate.reviewers.builtin.handover import Handover
from calibrate.reviewers.builtin.identity import address_variables, is_builtin
from calibrate.schema.naming import command_name
from calibrate.settings.options import ReviewOptions
from calibrate.store.runs import Store
from calibrate.system import process
from calibrate.system.commands import fill_placeholders, script_position, user_command
from calibrate.system.listener import Listener
from calibrate.system.process import KEPT_STDERR
from calibrate.system.text import tail
from mutants.languages import is_source

_PLACEHOLDERS = ("base", "head", "diff", "output")
_LIMITED = (
    "The reviewer's model is rate limited. Reviews wait for it and make fewer calls at once, and their times leave "
    "the waits out."
)
_CD_TO_OWN_FOLDER = re.compile(rb"^[ \t]*(cd .*(\$0|\$\{0|BASH_SOURCE)|os\.chdir\(.*__file__)", re.MULTILINE)


@dataclass(frozen=True)
class CommandReviewer(ReviewerAdapter):
    argv: tuple[str, ...]
    repo: Folder
    options: ReviewOptions
    store: Store
    listener: Listener
    command: str | None
    _session: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, setup: ReviewerSetup) -> Self | None:
        repo, options = setup.repo, setup.options
        if options.review_cmd is None:
            return None
        argv = user_command(options.review_cmd, "--review-cmd", repo.cwd)
        return cls(tuple(argv), repo, options, setup.store, setup.listener, command_name(options.review_cmd))

    def __call__(self, workspace: Workspace, review: ReviewId) -> Output:
        checkout = workspace.checkout
        values = {
            "base": checkout.base,
            "head": checkout.head,
            "diff": str(checkout.diff),
            "output": str(workspace.output),
        }
        arguments = (self._resolve_file(word, before, workspace) for before, word in pairwise(self.argv))
        argv = fill_placeholders([self.argv[0], *arguments], values)
        finished = self._run(argv, workspace, review)
        return replace(self._outcome(finished, workspace), seconds=finished.seconds)

    def _run(self, argv: list[str], workspace: Workspace, review: ReviewId) -> process.Finished:
        run = partial(
            process.run,
            argv,
            cwd=workspace.checkout.root,
            timeout=self.options.review_timeout,
            tag=workspace.tag,
        )
        if not is_builtin(self.argv):  # Any other might read the store, to which a handover leads.
            return run(env=workspace.env)
        folder = self.store.new_run(review.run_id).unfinished
        handover = Handover(folder=folder.absolute(), session=self._session, review=review.name)
        pace = handover.pace

        def is_held() -> bool:
            if pace.read().at_once:
                self.listener.warn(_LIMITED)
            return pace.is_held()

        try:
            return run(env=workspace.env | handover.env, is_held=is_held)
        finally:
            pace.leave()

    def _outcome(self, finished: process.Finished, workspace: Workspace) -> Output:
        if finished.ending != "exited":
            hint = " Raise --review-timeout if it needs longer." if finished.ending == "timed-out" else ""
            shown = "" if finished.ending == "not-started" else tail(finished.stderr)
            return Output(failure=f"The reviewer {finished.describe()}.{hint}\n{shown}")
        text = self._output(workspace, finished)
        # Beside {output}, stdout is only a log too.
        log = finished.stderr if text is finished.stdout else finished.stdout[-KEPT_STDERR:] + finished.stderr
        output = Output(text or b"", log=log, exit_code=finished.code)
        if finished.code not in self.options.review_exit_codes:
            allowed = ",".join(map(str, self.options.review_exit_codes))
            return replace(
                output,
                crash=f"The reviewer {finished.describe()}, which is not in --review-exit-codes ({allowed}).",
                advice=f" If that is how it reports findings, pass --review-exit-codes {allowed},{finished.code}.",
            )
        if len(output.text) > MAX_OUTPUT_BYTES:
            return Output(
                failure=f"The reviewer wrote more than {MAX_OUTPUT_BYTES >> 20} MB to {{output}}. Keep logs out of it."
            )
        if text is None:
            missing = "without writing {output}. Check that it writes its findings to that file."
            return replace(output, crash=f"The reviewer {finished.describe()} {missing}")
        return output

    def identity(self) -> str:
        return command_identity(self.argv, self.repo.cwd, address_variables(self.argv))

    def _resolve_file(self, word: str, before: str, workspace: Workspace) -> str:
        """A file that the command names is the user's when the checkout lacks it, or when it is a setting.

        A prompt that an option names must be today's: the commit's own would differ from case to case.
        """
        option, equals, name = word.partition("=") if word.startswith("--") else ("", "", word)
        path = self.repo.relative(self.repo.cwd / name)
        if not os.path.isfile(self.repo.cwd / name) or os.path.isabs(name) or path in workspace.withheld:
            return word
        if workspace.is_foreign:
            return f"{option}{equals}{os.path.abspath(self.repo.cwd / name)}"
        is_setting = (
            bool(equals or before.startswith("-")) and path not in workspace.planted and not is_source(name)
        )
        if is_setting and path and (workspace.checkout.root / path).is_file():
            is_setting = not filecmp.cmp(self.repo.cwd / name, workspace.checkout.root / path, shallow=False)
        if not is_setting and os.path.lexists(workspace.checkout.root / name):
            return word
        found = path if path in workspace.files and not is_setting else os.path.abspath(self.repo.cwd / name)
        return f"{option}{equals}{found}"

    def setup_warnings(self, in_place: bool) -> Iterator[str]:
        for name in re.findall(r"(?<!\$)\{(\w+)\}", " ".join(self.argv)):
            near = difflib.get_close_matches(name.lower(), _PLACEHOLDERS, 1, 0.75)
            if near and name not in _PLACEHOLDERS:
                yield f"{{{name}}} is not a placeholder, and is passed unchanged. Did you mean {{{near[0]}}}?"
        for word in () if in_place else self.argv[:3]:
            if os.path.isabs(word) and self.repo.relative(Path(word)) and os.path.isfile(word):
                with open(word, "rb") as script:
                    if _CD_TO_OWN_FOLDER.search(script.read(65536)):
                        yield f"{word} changes to its own folder, which has no plants. It must stay in the checkout."

    def check_ready(self) -> None:
        index = script_position(self.argv)
        script = self.argv[index] if index is not None and "-e" not in self.argv[:index] else ""
        if not (self.repo.root / script).exists():
            raise CalibrationError(
                "usage", f"--review-cmd runs `{script}`, which does not exist. Check its path."
            )

    def _output(self, workspace: Workspace, finished: process.Finished) -> bytes | None:
        if not any("{output}" in word for word in self.argv):
            return finished.stdout
        if not workspace.output.is_file():
            return None
        with workspace.output.open("rb") as stream:
            return stream.read(MAX_OUTPUT_BYTES + 1)
