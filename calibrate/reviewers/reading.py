"""Turns any reviewer's output into a reading, and says truly what went wrong when it did."""

from calibrate.findings import place, read_review
from calibrate.findings.files import FileIndex
from calibrate.records.finding import Reading
from calibrate.reviewers.adapter import Output
from calibrate.system.text import clip, decode_text, redact


def read_output(output: Output, files: FileIndex, format: str | None) -> Reading:
    """`failure` is set when the review cannot be scored."""
    if output.failure:
        return Reading(format="none", failure=output.failure.rstrip())
    if output.findings is not None:
        return Reading(format="function", findings=tuple(place(each, files) for each in output.findings))
    reading = read_review(output.text, files, format)
    if failure := _failure(output, reading):
        reading = reading.model_copy(update={"findings": (), "failure": failure.rstrip()})
    return reading.model_copy(update={"usage": output.usage or reading.usage})


def _failure(output: Output, reading: Reading) -> str | None:
    if output.crash:
        said = f" It reported: {reading.failure}" if reading.failure else ""
        return f"{output.crash}{output.advice if reading.findings else said}\n{output.last_words}"
    if reading.failure:
        return f"The review failed, so nothing was measured: {reading.failure}"
    if output.exit_code and not reading.understood:
        return (
            f"The reviewer exited with code {output.exit_code} and printed no readable review, so it counts as a "
            f"crash although --review-exit-codes allows that code.\n{output.last_words}"
        )
    return None


def doubt_about(reading: Reading, output: bytes) -> str | None:
    if reading.understood or reading.failure:
        return None
    start = clip(redact(decode_text(output[:4000], errors="replace")), 200)
    if not start:
        return "The reviewer printed nothing, which is scored as no findings. Check that it reviews {base}...HEAD."
    return f"The reviewer's output holds neither findings nor a clean verdict, and is scored as no findings: {start}"
