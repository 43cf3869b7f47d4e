"""Reads text that is not JSON, and says whether it was a review at all."""

import re

from calibrate.findings.locations import Locator
from calibrate.findings.prose import Said, read_prose
from calibrate.findings.signals import ends, is_clean, reported_error
from calibrate.findings.verdict import TROUBLE, ends_early, is_calm, is_clean_review, is_cut_off, says_stopped
from calibrate.records.finding import Finding, Reading

PROSE_RULES = "rules-2"
"""Names these rules in reports. Raise it when they come to read prose differently."""

_LINTER_LINE = re.compile(
    r"(?m)^\s*+(?:(?:--> |Location: )?\S{1,300}:\d++(?::\d++|: (?:error|warning|note): )|\d++(?::\d++ |┆))"
)
_PART_OF_FINDING = re.compile(r"^[\s*|-]|`|.{200}")
_COMPLAINT = re.compile(
    r"\W{0,3}(?:warn|warning|note)\W++(?:could not|cannot|unable to|failed to|skipp)", re.I
)
_FENCED = re.compile(r"(?ms)^[ ]*+```.*?(?:^[ ]*+```|\Z)")


def failed(format: str, error: str) -> Reading:
    return Reading(format=format, failure=f"the reviewer reported an error: {error}")


def as_prose(reading: Reading, text: str) -> Reading:
    return reading.model_copy(update={"prose": text, "reader": PROSE_RULES})


def is_notice(finding: Finding) -> bool:
    """Tools report their own failure as a finding at the top of a file, or with no place."""
    return (finding.line or 0) <= 1 and says_stopped(finding.text[: 120 if finding.file else 40])


def read_free_text(text: str, locator: Locator) -> Reading:
    said = read_prose(text, locator)
    findings = tuple(each.finding for each in said)
    beside = _beside(said, text)
    if error := reported_error(beside):
        return as_prose(failed("prose", error), text)
    if not said:
        reading = Reading(format="prose", understood=is_clean_review(text, locator))
        return reading if is_clean(text) and reading.understood else as_prose(reading, text)
    if not _is_whole(said, text, beside):
        return as_prose(Reading(format="prose", understood=False), text)
    # A path outside the repository, and nothing more, is as likely the tool's own.
    understood = any(each.finding.file or each.entry.head.kind != "text" for each in said)
    reading = Reading(format="prose", findings=findings, understood=understood)
    is_listing = all(
        each.entry.head.kind == "text" and _LINTER_LINE.search(each.finding.text) for each in said
    )
    return reading if is_listing and understood else as_prose(reading, text)


def _beside(said: list[Said], text: str) -> str:
    """The lines that may be about the run. What a finding says about errors is not an error of the run."""
    own: set[str] = set()
    for each in said:
        head = each.entry.head
        lines = [line for line in each.finding.text.split("\n") if line.strip()]
        is_one_line = head.leads and not head.bare
        # Nothing marks the end of a loose paragraph, so an error may have been printed into it.
        is_loose = head.kind == "text" and head.anchor is None
        own.update(lines[:is_one_line], (line for line in lines if not (is_loose and reported_error(line))))
        # A notice that follows the last finding reads as its last line.
        has_body = is_one_line or any(line.endswith((".", "\u3002", "```")) for line in lines[:-1])
        if each is said[-1] and has_body and lines[1:] and not _PART_OF_FINDING.search(lines[-1]):
            own.discard(lines[-1])
    text = _FENCED.sub("", ends(text)) if said else ends(text)
    return "\n".join(line for line in text.split("\n") if line.strip() and line not in own)


def _is_whole(said: list[Said], text: str, beside: str) -> bool:
    """Whether findings are a finished review, not the start of one or a list in a refusal."""
    findings = [each.finding for each in said]
    is_closed_by_finding = not text.rstrip().endswith(beside.rpartition("\n")[2].rstrip())
    if (
        is_cut_off(text)
        or ends_early(beside, is_last=not is_closed_by_finding)
        or any(map(is_notice, findings))
    ):
        return False
    if any(_is_complaint(each) for each in said if each.entry.head.kind == "text"):
        return False
    return any(finding.line for finding in findings) or is_calm(beside)


def _is_complaint(said: Said) -> bool:
    """A log line about a file, such as `warning: could not parse x.py:3` or `x.py:1-44 skipped`."""
    head = said.entry.head
    if said.finding.line == 1 and head.leads:
        return bool(TROUBLE.match(head.text[head.mentions[0].stop :].replace("error", "").lstrip(" :-")))
    return bool(_COMPLAINT.match(head.text))
