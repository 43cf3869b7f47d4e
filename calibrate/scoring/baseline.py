"""`--baseline`: which false positives the reviewer also raises on the unplanted commit."""

from collections import defaultdict
from collections.abc import Sequence

from calibrate.schema.review import FALSE_OUTCOMES, JudgedFinding
from calibrate.scoring.locate import gap, lines_of
from calibrate.scoring.matching import largest_matching
from calibrate.scoring.score import Scored
from mutants.apply import shift_line
from mutants.plant import NEAR_LINES


def preexisting(scored: Scored, baseline: Sequence[JudgedFinding]) -> frozenset[int]:
    """Indexes of findings. Each finding of the baseline excuses at most one."""
    review = scored.review
    in_baseline: dict[str | None, list[tuple[int, tuple[int, int] | None]]] = defaultdict(list)
    for index, finding in enumerate(baseline):
        edits = review.edits_in(finding.file)
        lines = lines_of(finding)
        if not finding.filtered:
            moved = (shift_line(lines[0], edits), shift_line(lines[1], edits)) if lines else None
            in_baseline[finding.file].append((index, moved))

    def twins(finding: JudgedFinding) -> list[int]:
        lines = lines_of(finding)
        if finding.file is None:  # With no place, only the words can tell.
            return [index for index, _ in in_baseline[None] if baseline[index].text == finding.text]
        if lines is None:
            return [index for index, moved in in_baseline[finding.file] if moved is None]
        return [
            index for index, moved in in_baseline[finding.file] if moved and gap(lines, moved) <= NEAR_LINES
        ]

    false = [index for index, outcome in enumerate(scored.outcomes) if outcome in FALSE_OUTCOMES]
    # Those that locate no plant go first: they are the likelier to be the same remark.
    false.sort(
        key=lambda i: (
            bool(review.findings[i].verdicts),
            review.findings[i].line or 0,
            review.findings[i].text,
        )
    )
    return frozenset(map(int, largest_matching({str(i): twins(review.findings[i]) for i in false}).values()))
