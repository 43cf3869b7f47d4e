"""Decides whether a reviewer's output is a review, and who reads it."""

from collections.abc import Iterator
from dataclasses import dataclass

from calibrate.findings import PROSE_RULES, place, read_review
from calibrate.findings.files import FileIndex
from calibrate.findings.formats import CODEX_REVIEW, is_linter
from calibrate.models.model import Model
from calibrate.models.prices import priced
from calibrate.reviewers.adapter import Output
from calibrate.reviewers.bot.reading import collected_in, read_posts
from calibrate.reviewers.prose import PROMPT_VERSION, read_with
from calibrate.schema.finding import Reading
from calibrate.schema.judging import ReaderInfo
from calibrate.schema.review import BOT_FORMAT
from calibrate.settings.options import ReadingOptions
from calibrate.system.process import KEPT_STDERR
from calibrate.system.redaction import redact
from calibrate.system.text import clip, decode_text, tail
from judges.chat import NoAnswer

_WAYS_OUT = (
    "If it is a review, have a model read it (--model, or --reader-cmd), or have the reviewer print JSON "
    "(`[]` when it finds nothing) or another known --format. "
    "To score such output as no findings: --unreadable miss."
)
_FOR_A_BOT = (
    "If it is a review, have a model read it (--model, or --reader-cmd). "
    "If that is how the bot says that it found nothing, give it as a `clean` sign with --bot-preset."
)


@dataclass(frozen=True)
class OutputReader:
    options: ReadingOptions
    model: Model | None = None
    is_optional: bool = False
    """Nobody asked for the model, so rules may read what it cannot."""
    reviewer_model: str | None = None
    """As the reviewer's command names it, to price tokens by where the output names none."""

    @property
    def facts(self) -> ReaderInfo:
        if self.model is None:
            return ReaderInfo(name="rules", version=PROSE_RULES)
        return ReaderInfo(**dict(self.model.with_prompt(PROMPT_VERSION)), version=PROMPT_VERSION)

    def read(self, output: Output, files: FileIndex) -> Reading:
        """`failure` is set when the review cannot be scored."""
        if output.failure:
            return Reading(format="none", failure=output.failure.rstrip())
        if output.findings is not None:
            return Reading(format="function", findings=tuple(place(each, files) for each in output.findings))
        if collected := collected_in(output.text):
            reading = read_posts(
                collected, files, lambda body: self._text(Output(body.encode()), files, None)
            )
        else:
            reading = self._text(output, files, self.options.format)
        usage = priced(output.usage or reading.usage, reading.model or self.reviewer_model)
        if failure := self._failure(output, reading):
            return reading.model_copy(update={"findings": (), "failure": failure.rstrip(), "usage": usage})
        warnings = (*reading.warnings, *_doubts(output, reading, self.options.format))
        return reading.model_copy(update={"warnings": warnings, "usage": usage})

    def _text(self, output: Output, files: FileIndex, format: str | None) -> Reading:
        if format == CODEX_REVIEW and output.exit_code:  # Codex exits with 0 after any finished review.
            format = None
        reading = read_review(output.text, files, format, output.log)
        if self.model and reading.prose and not output.crash:
            return self._by_model(self.model, reading, reading.prose, files)
        return reading

    def _by_model(self, model: Model, by_rules: Reading, prose: str, files: FileIndex) -> Reading:
        try:
            read = read_with(model, prose, files)
        except NoAnswer as error:
            cause = redact(f"the reader, {model.name}, gave no usable answer: {error}")
            # Rules stand in only where the layout shows the findings.
            if self.is_optional and by_rules.findings:
                return by_rules.model_copy(update={"warnings": (f"Rules read a review, since {cause}",)})
            failure = f"{cause}\nFix the reader, or pass --reader rules."
            return by_rules.model_copy(update={"failure": failure, "understood": False})
        taken = {name: getattr(read, name) for name in ("findings", "failure", "understood", "reader_usage")}
        return by_rules.model_copy(update={**taken, "reader": str(self.facts)})

    def _failure(self, output: Output, reading: Reading) -> str | None:
        last_words = tail(output.log) or tail(output.text[-KEPT_STDERR:])
        if output.crash:
            error = (reading.failure or "").removeprefix("the reviewer reported an error: ")
            said = "" if error in last_words else f" It reported: {error}"
            return f"{output.crash}{output.advice if reading.findings else said}\n{last_words}"
        if reading.failure:
            return f"The review failed, so nothing was measured: {reading.failure}"
        if reading.understood and not (reading.silent and output.exit_code):
            return None
        if output.exit_code:
            return (
                f"The reviewer exited with code {output.exit_code} and printed no readable review, so it counts as "
                f"a crash although --review-exit-codes allows that code.\n{last_words}"
            )
        if self.options.unreadable == "miss":
            return None
        return (
            "The reviewer's output is unreadable: its layout shows neither findings nor a clean verdict. "
            f"It starts: {_start(output)}\n{_FOR_A_BOT if reading.format == BOT_FORMAT else _WAYS_OUT}"
        )


def _doubts(output: Output, reading: Reading, format: str | None) -> Iterator[str]:
    if reading.silent and not is_linter(format):
        yield (
            "The reviewer printed nothing, which counts as no findings if other reviews of the run print "
            "something. Check that it reviews {base}...HEAD."
        )
    elif not reading.understood:
        yield f"Unreadable output is scored as no findings, as --unreadable miss asks. It starts: {_start(output)}"
    if reading.not_reviewed and reading.format != BOT_FORMAT:
        left_out = clip(", ".join(reading.not_reviewed), 200)
        yield f"The reviewer says that it left out {left_out}; plants there are misses."


def _start(output: Output) -> str:
    collected = collected_in(output.text)
    texts = [post.body.encode() for post in collected.posts] if collected else [output.text, output.log]
    starts = (clip(redact(decode_text(data[:8000], errors="replace")), 200) for data in texts)
    return next(filter(None, starts), "(white space)")
