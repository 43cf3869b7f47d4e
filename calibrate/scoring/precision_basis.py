"""What a finding that identifies no plant counts as, on each basis of precision. Pure."""

from calibrate.schema.gate import Basis
from calibrate.schema.review import JudgedFinding
from calibrate.scoring.locate import lines_of
from calibrate.scoring.score import Scored
from calibrate.scoring.similarity import say_the_same
from mutants.plant import NEAR_LINES


def credit_for(scored: Scored, basis: Basis, unchecked: bool | None = None) -> dict[int, float]:
    """From 0 for false to 1 for true, for each such finding that counts.

    On the assessed basis, the unchecked count as `unchecked`, as far as the assessor's sample allows.
    """
    findings = scored.review.findings
    if basis in ("strict", "adjusted"):
        return {
            index: 0 for index in scored.unmatched if basis == "strict" or not findings[index].preexisting
        }
    counted: dict[int, float] = {}
    real = [
        each
        for each, outcome in zip(findings, scored.outcomes, strict=True)
        if outcome in ("true-positive", "duplicate")
    ]
    for index in scored.unmatched:
        finding, assessment = findings[index], findings[index].assessment
        if (
            assessment
            and assessment.verdict == "valid"
            and (basis != "triaged" or assessment.evidence == "decision")
        ):
            if not any((_is_copy if basis == "triaged" else _is_repeat)(finding, other) for other in real):
                counted[index] = 1
            real.append(finding)
        elif basis == "triaged" or finding.is_checked:
            counted[index] = 0
        elif odds := finding.estimate:
            counted[index] = 1 - (odds.false_share if unchecked is None else odds.false[not unchecked])
        elif unchecked is not None:
            counted[index] = unchecked
    return counted


def _is_copy(one: JudgedFinding, other: JudgedFinding) -> bool:
    return (one.file, one.line, one.text.split()) == (other.file, other.line, other.text.split())


def _is_repeat(one: JudgedFinding, other: JudgedFinding) -> bool:
    """Saying one real bug ten times, in any words, must earn no more than saying it once."""
    fixes = [each.assessment.fixed_by if each.assessment else None for each in (one, other)]
    if all(fixes):
        return fixes[0] == fixes[1]
    lines = [lines_of(one), lines_of(other)]
    if one.file == other.file and lines[0] and lines[1] and abs(lines[0][0] - lines[1][0]) <= NEAR_LINES:
        return True
    return (one.file == other.file or None in (one.file, other.file)) and say_the_same(one.text, other.text)
