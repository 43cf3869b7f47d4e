"""What a finding that identifies no plant counts as, on each basis of precision. Pure."""

from calibrate.schema.gate import Basis
from calibrate.schema.review import JudgedFinding
from calibrate.scoring.locate import lines_of
from calibrate.scoring.score import Scored
from calibrate.scoring.similarity import say_the_same
from mutants.plant import NEAR_LINES


def credit_for(scored: Scored, basis: Basis, unchecked: bool | None = None) -> dict[int, bool]:
    """True or false for each such finding that counts. On the assessed basis, the unchecked count as `unchecked`."""
    findings = scored.review.findings
    if basis in ("strict", "adjusted"):
        return {
            index: False for index in scored.unmatched if basis == "strict" or not findings[index].preexisting
        }
    counted: dict[int, bool] = {}
    real = [
        each for each, outcome in zip(findings, scored.outcomes, strict=True) if outcome == "true-positive"
    ]
    for index in scored.unmatched:
        finding, assessment = findings[index], findings[index].assessment
        is_valid = assessment is not None and assessment.verdict == "valid"
        if basis == "triaged":
            is_valid = is_valid and assessment is not None and assessment.evidence == "decision"
        if not is_valid:
            value = False if basis == "triaged" or finding.is_checked else unchecked
            counted |= {} if value is None else {index: value}
        elif not any((_is_copy if basis == "triaged" else _is_repeat)(finding, other) for other in real):
            real.append(finding)
            counted[index] = True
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
