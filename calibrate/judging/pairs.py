"""Puts every finding that locates a plant before the judge."""

from collections.abc import Sequence

from calibrate.judging.defects import defect_of
from calibrate.records.finding import Finding
from calibrate.records.review import JudgedFinding, PairVerdict, Review
from calibrate.scoring.locate import distance
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.text import redact
from judges.verdict import MAX_REASON, Claim, Defect, Judge, Unjudged, Verdict

Pair = tuple[Defect, Claim]


def claim_of(finding: Finding) -> Claim:
    return Claim(finding.text, finding.fix, finding.line)


def ask(judge: Judge, pair: Pair) -> Verdict | Unjudged:
    try:
        verdict = judge(*pair)
    except Unjudged as error:
        return error
    except Exception as error:  # A library user's judge may raise anything, and that is no answer.
        return Unjudged(f"the judge raised {type(error).__name__}: {error}")
    return (
        verdict
        if isinstance(verdict, Verdict)
        else Unjudged(f"the judge returned {verdict!r}, not a Verdict")
    )


def judge_reviews(reviews: Sequence[Review], judge: Judge, jobs: int, listener: Listener) -> list[Review]:
    def located(review: Review, finding: JudgedFinding) -> list[tuple[str, Pair]]:
        near = (
            plant for plant in review.plants if not finding.filtered and distance(finding, plant) is not None
        )
        return [(plant.id, (defect_of(plant, finding), claim_of(finding))) for plant in near]

    questions = [[located(review, finding) for finding in review.findings] for review in reviews]
    # The same pair is asked once, so that copies of a finding get one answer.
    pairs = list(dict.fromkeys(pair for review in questions for finding in review for _, pair in finding))
    with listener.progress("Judging", len(pairs)) as advance:
        answers = dict(zip(pairs, parallel(lambda pair: ask(judge, pair), pairs, jobs, advance), strict=True))

    def judged(finding: JudgedFinding, asked: list[tuple[str, Pair]]) -> JudgedFinding:
        return finding.model_copy(
            update={"verdicts": tuple(_recorded(plant, answers[pair]) for plant, pair in asked)}
        )

    return [
        review.model_copy(update={"findings": tuple(map(judged, review.findings, asked))})
        for review, asked in zip(reviews, questions, strict=True)
    ]


def _recorded(plant: str, answer: Verdict | Unjudged) -> PairVerdict:
    reason = redact(str(answer) if isinstance(answer, Unjudged) else answer.reason)
    reason = reason.encode(errors="replace").decode()
    if isinstance(answer, Unjudged):
        return PairVerdict(plant=plant, match=None, reason=reason[:MAX_REASON])
    return PairVerdict(plant=plant, match=answer.match, certainty=answer.certainty, reason=reason)
