"""Noise in words that every format shares: how much there is, and of what kinds."""

from collections import Counter, defaultdict
from typing import NamedTuple

from calibrate.render.plants import told_findings
from calibrate.schema.gate import Gate
from calibrate.schema.report import FindingResult, Report
from calibrate.system.text import amount, count
from judges.assessor import KINDS

_MEANINGS = {
    **KINDS,
    "invalid": "not true",
    "trivial": "not worth a comment",
    "repeat": "said before in the same review",
}


class FalseAlarms(NamedTuple):
    title: str
    findings: list[FindingResult]


def noise_sentence(report: Report) -> str:
    if report.noise_per_review is None or report.findings_per_review is None:
        return "n/a: no review finished"
    kinds = Counter(finding.noise for finding in report.findings if not _is_estimated(finding))
    parts = [f"{kinds[kind]} {kind}" for kind in ("invalid", "trivial", "unchecked") if kinds[kind]]
    parts += [count(kinds["repeat"], "repeat")] if kinds["repeat"] else []
    if estimated := sum(map(_is_estimated, report.findings)):
        parts.append(f"{estimated} others judged by a sample")
    findings = amount((report.findings_per_review,) * 2)
    said = f"{amount(report.noise_per_review)} of {findings} {'finding' if findings == '1' else 'findings'} a review"
    said += f" ({', '.join(parts)})" if parts else ""
    if (healthy := report.healthy) and healthy.reviews:
        said += (
            f"; {amount(healthy.noise_per_review)} on healthy changes, where {healthy.quiet} of "
            f"{count(healthy.reviews, 'review')} had none"
        )
    return said


def _is_estimated(finding: FindingResult) -> bool:
    return finding.noise == "unchecked" and finding.estimate is not None


def noise_gate_sentence(gate: Gate) -> str:
    relation = {"pass": "is within", "fail": "is over", "inconclusive": "may be over"}[gate.result]
    said = f"noise of {amount(gate.range)} a review {relation} the limit of {gate.ceiling:g}"
    if gate.result == "inconclusive" and gate.only_unchecked:
        said += (
            ", depending on findings that nothing has checked. Have a model check them all with "
            "`rescore RUN --assess --model NAME`, or decide them with `triage`"
        )
    return said


def false_alarms(report: Report) -> list[FalseAlarms]:
    """By kind, the most common first: that is what a prompt's author should change first."""
    by_kind = defaultdict(list)
    for finding in told_findings(report):
        if finding.noise and finding.noise != "unchecked":
            named = finding.assessment.kind if finding.assessment and finding.noise != "repeat" else None
            by_kind[named if named and named in KINDS else finding.noise].append(finding)
    ordered = sorted(by_kind.items(), key=lambda each: (-len(each[1]), each[0]))
    return [FalseAlarms(f"{kind} ({len(own)}): {_MEANINGS[kind]}", own) for kind, own in ordered]
