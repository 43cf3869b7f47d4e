"""Calls the reviewer, a command or a function, and says truly what went wrong when it did."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from calibrate.decoding import decode_text
from calibrate.errors import CalibrationError
from calibrate.findings import place, read_review
from calibrate.findings.model import MAX_FINDINGS, MAX_OUTPUT_BYTES, Finding, Reading
from calibrate.findings.tree import Tree
from calibrate.git.repository import Repository
from calibrate.options import Options
from calibrate.system import process
from calibrate.system.commands import fill_placeholders, user_command
from calibrate.text import clip, redact, tail
from calibrate.workplace.site import Checkout, Site

Reviewer = Callable[[Checkout], str | bytes | Iterable[Finding]]
"""Reviews a checkout. Returns findings, or text in any format that a reviewer command may print."""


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
            [self.argv[0], *(self._findable(word, site) for word in self.argv[1:])], values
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

    def _findable(self, word: str, site: Site) -> str:
        """An untracked file that the command names, such as its prompt, is taken from where the user stands."""
        if os.path.lexists(site.checkout.root / word) or not os.path.isfile(self.repo.cwd / word):
            return word
        if self.repo.relative(self.repo.cwd / word) in site.withheld:
            return word
        tracked = self.repo.relative(self.repo.cwd / word)
        return tracked if tracked in site.files else os.path.abspath(self.repo.cwd / word)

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
            return (
                f", which is not in --review-exit-codes ({allowed}). If that is how it reports findings, "
                f"pass --review-exit-codes {allowed},{finished.code}.{said}"
            )
        if output is None:
            return " without writing {output}. Check that it writes its findings to that file."
        if finished.code != 0 and not reading.understood and not reading.failure:
            return (
                " and printed no readable review, so it counts as a crash although --review-exit-codes "
                "allows that code."
            )
        return None
