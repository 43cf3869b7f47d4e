"""Reads text that is not JSON, and says whether it was a review at all."""

import re
from collections.abc import Sequence

from calibrate.findings.locations import Locator
from calibrate.findings.prose import Said, read_prose
from calibrate.findings.sections import names_a_fault
from calibrate.findings.signals import ends, is_clean, reported_error
from calibrate.findings.verdict import (
    ends_early,
    is_calm,
    is_clean_review,
    is_cut_off,
    says_stopped,
    without_places,
)
from calibrate.schema.finding import Finding, Reading

PROSE_RULES = "rules-2"
"""Names these rules in reports. Raise it when they come to read prose differently."""

_LINTER_LINE = re.compile(
    r"(?m)^\s*+(?:(?:--> |Location: )?\S{1,300}:\d++(?::\d++|: (?:error|warning|note): )|\d++(?::\d++ |┆))"
)
_PART_OF_FINDING = re.compile(r"^[\s*|-]|`|.{200}")
_COMPLAINT = re.compile(
    r"\W{0,3}(?:warn|warning|note)\W++(?:could not|cannot|unable to|failed to|skipp)", re.I
)
_EXCUSE = re.compile(
    r"\b(?:(?:could|can) ?n.t|unable to|failed to) (?:be )?"
    r"(?:read|open|load|parse|reach|connect|fetch|access|process)"
    r"|\b(?:file ignored|too (?:large|big)|HTTP [45]\d\d|review failed)"
    r"|(?:^|[,:])\W*+(?:skipped|timeout)\W*+$|^\W*+skipp",
    re.I,
)
# It ends on a question, asks for something, or announces what it will do.
_NOT_YET = re.compile(
    r"(?im)[?\uff1f]\W*\Z|^(?:which|what|could|can|should|do you)\b.*\?$|\b(?:could|can) you\b"
    r"|^(?:I.ll|I will|I.m going to|let me)\b.*:$"
)
_FENCED = re.compile(r"(?ms)^[ ]*+```.*?(?:^[ ]*+```|\Z)")


def failed(format: str, error: str) -> Reading:
    return Reading(format=format, failure=f"the reviewer reported an error: {error}")


def as_prose(reading: Reading, text: str) -> Reading:
    return reading.model_copy(update={"prose": text, "reader": PROSE_RULES}) if text.strip() else reading


def has_substance(findings: Sequence[Finding], locator: Locator) -> bool:
    """Whether any finding is more than a place, a line of code, or a tool's excuse for a file."""
    return any(_says_something(finding, locator) for finding in findings)


def _says_something(finding: Finding, locator: Locator) -> bool:
    words = without_places(finding.text[:2000].partition("(reported at ")[0], locator)
    if (finding.line or 0) <= 1:
        return bool(re.search(r"[^\W\d]", words)) and not (_EXCUSE.search(words) or says_stopped(words[:40]))
    code = locator.tree.lines(finding.file or "")[(finding.line or 0) - 1 : finding.line]
    return bool(re.search(r"[^\W\d]", words)) and words.lstrip(" :").rstrip() not in map(str.strip, code)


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
    # Any message may hold a list or a path. Only one about the repository's files is surely a review.
    understood = any(finding.file for finding in findings) and has_substance(findings, locator)
    understood &= not all(map(_is_about_the_file, findings))
    reading = Reading(format="prose", findings=findings, understood=understood)
    is_listing = all(
        each.entry.head.kind == "text" and _LINTER_LINE.search(each.finding.text) for each in said
    )
    return reading if is_listing and understood else as_prose(reading, text)


def _is_about_the_file(finding: Finding) -> bool:
    """Plans, progress lines and excuses name a file from its first line. So may a finding, but it names a fault."""
    is_marked = finding.severity not in (None, "info") or re.search(r":1:\d", finding.text)
    return finding.line == 1 and not is_marked and not names_a_fault(finding.text)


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
    is_closed_by_finding = not text.rstrip().endswith(beside.rpartition("\n")[2].rstrip())
    if is_cut_off(text) or ends_early(beside, is_last=not is_closed_by_finding):
        return False
    if any(_is_complaint(each, is_alone=len(said) == 1) for each in said if each.entry.head.kind == "text"):
        return False
    findings = [each.finding for each in said]
    # A question or a plan names places too, and no fault.
    if _NOT_YET.search(ends(text)) and not any(
        f.severity or names_a_fault(f.text.replace("can't", "")) for f in findings
    ):
        return False
    return any(finding.line for finding in findings) or is_calm(beside)


def _is_complaint(said: Said, *, is_alone: bool) -> bool:
    """A log line about a file, such as `warning: could not parse x.py:3` or `x.py:1-44 skipped`."""
    head = said.entry.head
    if said.finding.file and head.has_line and (said.finding.line or 0) <= 1 and head.anchor is None:
        return (is_alone and not head.leads) or says_stopped(head.text)
    return bool(_COMPLAINT.match(head.text))
