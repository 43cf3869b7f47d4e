"""The assessor's controls where no bug of the run has a fix: bugs of the bundled sample code, which do."""

from calibrate.judging.check_assessor import bundled_claims
from calibrate.judging.excerpt import ReviewedCode, excerpt_of
from calibrate.schema.finding import Finding
from calibrate.system.bundled import bundled
from judges.assessor import Excerpt
from judges.reference import oracle_claim
from judges.verdict import Defect
from mutants.apply import apply_edits
from mutants.plant import Edit


def stock_controls(most: int) -> list[tuple[Excerpt | None, Excerpt | None]]:
    """For each bug, a true statement of it beside the faulty code, and beside the correct code."""
    bugs = {each.edit: each.finding.text for each in bundled_claims() if each.edit and each.label == "valid"}
    return [(_shown(edit, text, [edit]), _shown(edit, text, [])) for edit, text in list(bugs.items())[:most]]


def _shown(bug: Edit, text: str, made: list[Edit]) -> Excerpt | None:
    statement = oracle_claim(Defect(bug.file, bug.line, bug.original, bug.mutated, text)).text
    data = apply_edits(bug.file, (bundled("judge-pairs") / "source" / bug.file).read_bytes(), made).data
    code = ReviewedCode(lambda _path: data, lambda _words: ())
    return excerpt_of(Finding(file=bug.file, line=bug.line, text=statement), code)
