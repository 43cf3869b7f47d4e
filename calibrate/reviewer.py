"""Calls the reviewer, a command or a function, and says truly what went wrong when it did."""

import difflib
import filecmp
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from calibrate.decoding import decode_text
from calibrate.errors import CalibrationError
from calibrate.findings import place, read_review
from calibrate.findings.model import MAX_FINDINGS, MAX_OUTPUT_BYTES, Finding, Reading
from calibrate.findings.tree import Tree
from calibrate.git.repository import Repository
from calibrate.options import Options
from calibrate.system import process
from calibrate.system.commands import fill_placeholders, script_position, user_command
from calibrate.text import clip, redact, tail
from calibrate.workplace.site import Reviewer, Site

_PLACEHOLDERS = ("base", "head", "diff", "output")
_CODE = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")
_GOES_HOME = re.compile(rb"^[ \t]*(cd .*(\$0|\$\{0|BASH_SOURCE)|os\.chdir\(.*__file__)", re.MULTILINE)


@dataclass(frozen=True)
class Attempt:
    """One call of the reviewer. `reading.failure` is set when it cannot be scored."""

    reading: Reading
    exit_code: int | None = None
    warning: str | None = None


def _failed(message: str, exit_code: int | None = None) -> Attempt:
    return Attempt(Reading(format="none", failure=message.rstrip()), exit_code)


def _tree(site: Site) -> Tree:
    return Tree(site.checkout.root, site.files, site.changed)


def doubt_about(reading: Reading, output: bytes) -> str | None:
    if reading.understood or reading.failure:
        return None
    start = clip(redact(decode_text(output[:4000], errors="replace")), 200)
    if not start:
        return "The reviewer printed nothing, which is scored as no findings. Check that it reviews {base}...HEAD."
    return f"The reviewer's output holds neither findings nor a clean verdict, and is scored as no findings: {start}"


@dataclass(frozen=True)
class FunctionReviewer:
    function: Reviewer
    options: Options

    def __call__(self, site: Site) -> Attempt:
        try:
            result = self.function(site.checkout)
            findings = () if isinstance(result, str | bytes) else tuple(result)
        except Exception as error:  # A library user's reviewer may raise anything, and that is no review.
            return _failed(f"The reviewer raised {type(error).__name__}: {error}")
        if isinstance(result, str | bytes):
            output = result.encode(errors="replace") if isinstance(result, str) else result
            reading = read_review(output, _tree(site), self.options.format)
            return Attempt(reading, warning=doubt_about(reading, output))
        if len(findings) > MAX_FINDINGS or not all(isinstance(each, Finding) for each in findings):
            return _failed(
                f"The reviewer must return text, or at most {MAX_FINDINGS:,} `calibrate.Finding` values."
            )
        tree = _tree(site)
        return Attempt(Reading(format="function", findings=tuple(place(each, tree) for each in findings)))


@dataclass(frozen=True)
class CommandReviewer:
    argv: tuple[str, ...]
    repo: Repository
    options: Options

    @classmethod
    def of(cls, repo: Repository, options: Options) -> "CommandReviewer":
        if options.review_cmd is None:
            raise CalibrationError(
                "usage",
                'Name the reviewer with --review-cmd, such as --review-cmd "codex review --base {base}". '
                "To see a run first: review-calibration demo",
            )
        return cls(tuple(user_command(options.review_cmd, "--review-cmd", repo.cwd)), repo, options)

    def __call__(self, site: Site) -> Attempt:
        checkout = site.checkout
        values = {
            "base": checkout.base,
            "head": checkout.head,
            "diff": str(checkout.diff),
            "output": str(site.output),
        }
        argv = fill_placeholders(
            [self.argv[0], *(self._findable(word, before, site) for before, word in pairwise(self.argv))],
            values,
        )
        finished = process.run(
            argv, cwd=checkout.root, env=site.env, timeout=self.options.review_timeout, tag=site.tag
        )
        if finished.ending != "exited":
            hint = " Raise --review-timeout if it needs longer." if finished.ending == "timed-out" else ""
            shown = "" if finished.ending == "not-started" else tail(finished.stderr)
            return _failed(f"The reviewer {finished.describe()}.{hint}\n{shown}")
        output = self._output(site, finished)
        reading = read_review(output or b"", _tree(site), self.options.format)
        if crash := self._crash(finished, output, reading):
            message = (
                f"The reviewer {finished.describe()}{crash}\n{tail(finished.stderr) or finished.last_words}"
            )
            return Attempt(
                reading.model_copy(update={"findings": (), "failure": message.rstrip()}), finished.code
            )
        if reading.failure:
            failure = f"The review failed, so nothing was measured: {reading.failure}"
            reading = reading.model_copy(update={"failure": failure})
        return Attempt(reading, finished.code, doubt_about(reading, output or b""))

    def _findable(self, word: str, before: str, site: Site) -> str:
        """A file that the command names is the user's when the checkout lacks it, or when it is a setting.

        A prompt that an option names must be today's: the commit's own would differ from case to case.
        """
        option, equals, name = word.partition("=") if word.startswith("--") else ("", "", word)
        path = self.repo.relative(self.repo.cwd / name)
        if not os.path.isfile(self.repo.cwd / name) or os.path.isabs(name) or path in site.withheld:
            return word
        is_setting = (
            bool(equals or before.startswith("-")) and path not in site.planted and not name.endswith(_CODE)
        )
        if is_setting and path and (site.checkout.root / path).is_file():
            is_setting = not filecmp.cmp(self.repo.cwd / name, site.checkout.root / path, shallow=False)
        if not is_setting and os.path.lexists(site.checkout.root / name):
            return word
        found = path if path in site.files and not is_setting else os.path.abspath(self.repo.cwd / name)
        return f"{option}{equals}{found}"

    def doubts(self) -> Iterator[str]:
        """What looks wrong with the command, short of being sure."""
        for name in re.findall(r"(?<!\$)\{(\w+)\}", " ".join(self.argv)):
            near = difflib.get_close_matches(name.lower(), _PLACEHOLDERS, 1, 0.75)
            if near and name not in _PLACEHOLDERS:
                yield f"{{{name}}} is no placeholder, and is passed as it is. Did you mean {{{near[0]}}}?"
        for word in () if self.options.in_place else self.argv[:3]:
            if os.path.isabs(word) and self.repo.relative(Path(word)) and os.path.isfile(word):
                with open(word, "rb") as script:
                    if _GOES_HOME.search(script.read(65536)):
                        yield f"{word} changes to its own folder, which has no plants. It must stay put."

    def require_script(self) -> None:
        index = script_position(self.argv)
        script = self.argv[index] if index is not None and "-e" not in self.argv[:index] else ""
        if not (self.repo.root / script).exists():
            raise CalibrationError(
                "usage", f"--review-cmd runs `{script}`, which does not exist. Check its path."
            )

    def _output(self, site: Site, finished: process.Finished) -> bytes | None:
        if not any("{output}" in word for word in self.argv):
            return finished.stdout
        if not site.output.is_file():
            return None
        with site.output.open("rb") as stream:
            return stream.read(MAX_OUTPUT_BYTES + 1)

    def _crash(self, finished: process.Finished, output: bytes | None, reading: Reading) -> str | None:
        allowed = ",".join(map(str, self.options.review_exit_codes))
        said = f" It reported: {reading.failure}" if reading.failure else ""
        if finished.code not in self.options.review_exit_codes:
            advice = (
                f" If that is how it reports findings, pass --review-exit-codes {allowed},{finished.code}."
            )
            return f", which is not in --review-exit-codes ({allowed}).{advice if reading.findings else said}"
        if output is None:
            return " without writing {output}. Check that it writes its findings to that file."
        if finished.code != 0 and not reading.understood and not reading.failure:
            return (
                " and printed no readable review, so it counts as a crash although --review-exit-codes "
                "allows that code."
            )
        return None
