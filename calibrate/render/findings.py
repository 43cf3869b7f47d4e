"""The terminal views of findings, for `parse` and `triage`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from calibrate.render.figures import comma_list, place_of, spending
from calibrate.render.precision import evidence_sentence
from calibrate.render.terminal import line
from calibrate.schema.decision import Unmatched
from calibrate.schema.finding import Finding, Reading
from calibrate.system.text import clip, count


def reading_lines(reading: Reading, findings: Sequence[Finding]) -> Iterator[Text]:
    spent = spending(reading.usage)
    yield line(
        (f"{count(len(findings), 'finding')}, read as {reading.format}", "bold"),
        f" by {reading.reader}" if reading.reader else "",
        f"; {spent}" if spent else "",
    )
    for finding in findings:
        yield line("  ", (place_of(finding), "cyan"), f"  {finding.severity or ''}".rstrip())
        yield line(f"    {clip(finding.text, 300)}")
        if finding.fix:
            yield line(("    fix: ", "dim"), clip(finding.fix, 200))


def groups_in(findings: Sequence[Unmatched]) -> list[list[Unmatched]]:
    return [list(group) for _, group in groupby(findings, lambda finding: finding.group)]


def pending_lines(findings: Sequence[Unmatched]) -> Iterator[Text]:
    groups = groups_in(findings)
    fewer = f", which take {count(len(groups), 'decision')}" if len(groups) < len(findings) else ""
    yield line((f"{count(len(findings), 'finding')} pending{fewer}", "bold"))
    for finding, *alike in groups:
        yield from finding_lines(finding, alike, 300)


def finding_lines(finding: Unmatched, alike: Sequence[Unmatched], width: int) -> Iterator[Text]:
    """Placed in the commit's own lines, which are what the reader can open."""
    place = place_of(finding.model_copy(update={"line": finding.commit_line, "end_line": None}))
    notes = [finding.severity, f"commit {finding.commit[:8]}", "reproduced" if finding.reproduced else None]
    notes.append("near a plant, so it may be about planted code" if finding.verdicts else None)
    yield line((finding.id, "bold"), "  ", (place, "cyan"), (f"  {comma_list(*notes)}", "dim"))
    yield line(f"    {clip(finding.text, width)}")
    if finding.assessment:
        yield line((f"    {clip(evidence_sentence(finding.assessment), width)}", "dim"))
    for other in alike:
        yield line((f"    also {other.id}: {clip(other.text, width // 3)}", "dim"))
