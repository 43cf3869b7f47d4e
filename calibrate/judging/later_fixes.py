"""The repository's own future as evidence: a finding is valid when it identifies a bug that was fixed later."""

from collections.abc import Callable, Sequence

from calibrate.judging.pairs import ask_all, pair_of, recorded
from calibrate.schema.review import Assessment, JudgedFinding, PlacedPlant, Review
from calibrate.scoring.locate import distance
from calibrate.scoring.score import in_commit_lines
from calibrate.system.listener import Listener
from judges.verdict import Judge, Verdict

LaterBugs = Callable[[Sequence[Review]], Sequence[Sequence[PlacedPlant]] | None]
"""For each review, the bugs of its commit that were fixed since, in its lines; None when that is unknown."""


def by_later_fixes(
    reviews: Sequence[Review],
    later: Sequence[Sequence[PlacedPlant]],
    judge: Judge,
    jobs: int,
    listener: Listener,
) -> tuple[list[Review], bool]:
    """Also says whether the judge answered anything, which it must then pass its controls for."""
    asked = [
        (number, index, bug, pair_of(bug, finding))
        for number, review in enumerate(reviews)
        if later[number]
        for index, finding in in_commit_lines(review)
        for bug in later[number]
        if distance(finding, bug) is not None
    ]
    pairs = (pair for *_, pair in asked)
    answers = ask_all(judge, pairs, jobs, listener, "Holding findings against later fixes")
    borne_out = {
        (number, index): Assessment(
            verdict="valid",
            evidence="later-fix",
            certainty=answer.certainty,
            reason=recorded(bug.id, answer).reason,
            fixed_by=bug.fixed_by,
        )
        for number, index, bug, pair in asked
        if isinstance(answer := answers[pair], Verdict) and answer.match
    }

    def checked(number: int, index: int, finding: JudgedFinding) -> JudgedFinding:
        by_model = (
            finding.assessment if finding.assessment and finding.assessment.evidence != "later-fix" else None
        )
        return finding.model_copy(update={"assessment": borne_out.get((number, index), by_model)})

    return [
        review.model_copy(
            update={"findings": tuple(checked(n, i, each) for i, each in enumerate(review.findings))}
        )
        for n, review in enumerate(reviews)
    ], any(isinstance(answer, Verdict) for answer in answers.values())
