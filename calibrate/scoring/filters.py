"""`--min-severity` and `--top`: which findings a team would read."""

from collections.abc import Sequence

from calibrate.schema.finding import SEVERITY_RANK, Finding, Severity
from calibrate.scoring.locate import lines_of


def passes_filters(findings: Sequence[Finding], least: Severity | None, top: int | None) -> list[bool]:
    """One flag a finding. A finding with no severity cannot be said to be below any, and ranks as medium."""

    def rank(index: int) -> tuple[int, float, bool, bool, str, int, str]:
        finding = findings[index]
        severity, confidence = finding.gravity, finding.confidence or 0.0
        # Place, not order of appearance, breaks ties: no score may depend on that order.
        vagueness = lines_of(finding) is None, finding.file is None
        return -severity, -confidence, *vagueness, finding.file or "", finding.line or 0, finding.text

    floor = SEVERITY_RANK[least or "info"]
    severe = [
        i for i, each in enumerate(findings) if each.severity is None or SEVERITY_RANK[each.severity] >= floor
    ]
    kept = set(sorted(severe, key=rank)[:top])
    return [index in kept for index in range(len(findings))]
