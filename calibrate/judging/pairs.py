"""Puts findings before the judge: each with the plants that it locates, then a few with the past bugs left over."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from calibrate.judging.defects import defect_of
from calibrate.judging.second_look import worth_a_second_look
from calibrate.judging.setup import ModelJudge
from calibrate.judging.sharing import each_by_start
from calibrate.models.budget import OverBudget
from calibrate.schema.finding import Finding
from calibrate.schema.review import JudgedFinding, PairVerdict, PlacedPlant, Review
from calibrate.scoring.locate import distance
from calibrate.system.listener import Listener
from calibrate.system.pool import each_once
from calibrate.system.redaction import redact
from judges.verdict import MAX_REASON, Claim, Defect, Judge, Unjudged, Verdict

Pair = tuple[Defect, Claim]
Pairing = Callable[[Review], list[tuple[int, PlacedPlant]]]
"""Gives findings, by index, each with a plant to hold it against."""


def pair_of(plant: PlacedPlant, finding: Finding) -> Pair:
    defect = defect_of(plant, finding)
    if finding.file == defect.file:
        return defect, Claim(finding.text, finding.fix, finding.line)
    # A bare line number would pass for one of the defect's file.
    return defect, Claim(f"In {finding.file}, line {finding.line}: {finding.text}", finding.fix)


def ask(judge: Judge, pair: Pair) -> Verdict | Unjudged:
    try:
        verdict = judge(*pair)
    except Unjudged as error:
        return error
    except OverBudget:
        raise
    except Exception as error:  # A library user's judge may raise anything, and that is no answer.
        return Unjudged(f"the judge raised {type(error).__name__}: {error}")
    return (
        verdict
        if isinstance(verdict, Verdict)
        else Unjudged(f"the judge returned {verdict!r}, not a Verdict")
    )


def ask_all(
    judge: Judge, pairs: Iterable[Pair], jobs: int, listener: Listener, label: str
) -> dict[Pair, Verdict | Unjudged]:
    if not isinstance(judge, ModelJudge) or judge.model.is_command:
        return each_once(partial(ask, judge), pairs, jobs, listener, label)

    def work(pair: Pair, is_shared: bool) -> Verdict | Unjudged:
        return ask(partial(judge, is_shared=is_shared), pair)

    return each_by_start(work, pairs, lambda pair: pair[0], jobs, listener, label)


def judge_reviews(reviews: Sequence[Review], judge: Judge, jobs: int, listener: Listener) -> list[Review]:
    def located(review: Review) -> list[tuple[int, PlacedPlant]]:
        return [
            (index, plant)
            for index, finding in enumerate(review.findings)
            for plant in review.plants
            if not finding.filtered and distance(finding, plant) is not None
        ]

    def judged(finding: JudgedFinding, verdicts: list[PairVerdict]) -> JudgedFinding:
        return finding.model_copy(update={"verdicts": tuple(verdicts), "rejected_afar": ()})

    return _judged(reviews, located, judged, "Judging", judge, jobs, listener)


def look_again(reviews: Sequence[Review], judge: Judge, jobs: int, listener: Listener) -> list[Review]:
    """A reviewer may report a past bug where it shows, such as in a caller, and not where it was fixed."""

    def judged(finding: JudgedFinding, verdicts: list[PairVerdict]) -> JudgedFinding:
        # A no stays apart: it must not make the finding count as one about that bug.
        rejected = tuple(each for each in verdicts if each.match is False)
        standing = (*finding.verdicts, *(each for each in verdicts if each.match is not False))
        return finding.model_copy(update={"verdicts": standing, "rejected_afar": rejected})

    return _judged(reviews, worth_a_second_look, judged, "Looking again at misses", judge, jobs, listener)


def _judged(
    reviews: Sequence[Review],
    pairing: Pairing,
    judged: Callable[[JudgedFinding, list[PairVerdict]], JudgedFinding],
    label: str,
    judge: Judge,
    jobs: int,
    listener: Listener,
) -> list[Review]:
    asked = [
        (number, index, plant.id, pair_of(plant, review.findings[index]))
        for number, review in enumerate(reviews)
        for index, plant in pairing(review)
    ]
    answers = ask_all(judge, (pair for *_, pair in asked), jobs, listener, label)
    verdicts: list[list[list[PairVerdict]]] = [[[] for _ in review.findings] for review in reviews]
    for number, index, plant, pair in asked:
        verdicts[number][index].append(recorded(plant, answers[pair]))
    return [
        review.model_copy(update={"findings": tuple(map(judged, review.findings, own))})
        for review, own in zip(reviews, verdicts, strict=True)
    ]


def recorded(plant: str, answer: Verdict | Unjudged) -> PairVerdict:
    reason = redact(str(answer) if isinstance(answer, Unjudged) else answer.reason)
    reason = reason.encode(errors="replace").decode()
    if isinstance(answer, Unjudged):
        return PairVerdict(plant=plant, match=None, reason=reason[:MAX_REASON])
    return PairVerdict(plant=plant, match=answer.match, certainty=answer.certainty, reason=reason)
