"""The controls: an echo reviewer must score 0 and an oracle 1, or no other score means anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from calibrate.errors import CalibrationError
from calibrate.judging.defects import defect_of
from calibrate.judging.pairs import ask, judge_reviews
from calibrate.judging.setup import ConfiguredJudge
from calibrate.schema.judging import Control
from calibrate.schema.review import JudgedFinding, PlacedPlant, Review
from calibrate.scoring.rates import recall
from calibrate.scoring.score import score
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.text import count, redact
from judges.reference import echo_claim, oracle_claim, reference_judge
from judges.verdict import Claim, Defect, Unjudged, Verdict

MAX_PLANTS = 12


@dataclass(frozen=True)
class _Reviewer:
    name: Literal["echo", "oracle"]
    claim: Callable[[Defect], Claim]
    right_answer: bool
    fault: str


@dataclass(frozen=True)
class _Answer:
    final: Verdict | Unjudged
    slipped: bool


_REVIEWERS = (
    _Reviewer("echo", echo_claim, False, "accepts findings that only quote the planted line"),
    _Reviewer("oracle", oracle_claim, True, "rejects findings that state the defect and its fix"),
)


def check_scorer(cases: Sequence[Sequence[PlacedPlant]]) -> list[Control]:
    """Both reviewers go through locating, the reference judge and scoring, as a real one would."""
    controls = []
    for reviewer in _REVIEWERS:
        reviews = [
            Review(
                case=index,
                commit="",
                plants=tuple(plants),
                findings=tuple(_finding(reviewer, p) for p in plants),
            )
            for index, plants in enumerate(cases)
        ]
        judged = judge_reviews(reviews, reference_judge, 1, Listener())
        rate = recall([score(review) for review in judged])
        planted = sum(map(len, cases))
        if rate.total != planted or rate.hits != (planted if reviewer.right_answer else 0):
            raise CalibrationError(
                "control-failed",
                f"The scorer is broken: the {reviewer.name} control caught {rate.hits} of {planted}. "
                "This is a fault in review-calibration; please report it with the plants.",
            )
        controls.append(
            Control(reviewer=reviewer.name, judge="reference", plants=planted, accepted=rate.hits)
        )
    return controls


def check_judge(plants: Sequence[PlacedPlant], judge: ConfiguredJudge, listener: Listener) -> list[Control]:
    """Raises unless the configured judge rejects echoes and accepts the oracle."""
    distinct = {plant.id: plant for plant in plants}
    sample = [distinct[key] for key in sorted(distinct)[:MAX_PLANTS]]
    trials = [(reviewer, defect_of(plant)) for reviewer in _REVIEWERS for plant in sample]
    with listener.progress("Checking the judge", len(trials)) as advance:
        answers = parallel(lambda trial: _with_second_chance(judge, *trial), trials, judge.jobs, advance)
    controls = [
        _assess(reviewer, answers[index * len(sample) : (index + 1) * len(sample)])
        for index, reviewer in enumerate(_REVIEWERS)
    ]
    # With few plants and a second chance, even a judge that guesses often passes.
    if (slips := sum(control.slips for control in controls)) > len(trials) / 8:
        listener.warn(
            f"The judge passed its controls, but was wrong at first on {slips} of {len(trials)}, so "
            "it may be guessing. "
            "Measure it with `check-judge` before you trust these scores."
        )
    return controls


def _finding(reviewer: _Reviewer, plant: PlacedPlant) -> JudgedFinding:
    return JudgedFinding(file=plant.file, line=plant.planted_line, text=reviewer.claim(defect_of(plant)).text)


def _with_second_chance(judge: ConfiguredJudge, reviewer: _Reviewer, defect: Defect) -> _Answer:
    """A model slips now and then. A wrong answer stands unless the next one is right."""
    pair = (defect, reviewer.claim(defect))
    first = ask(judge.ask, pair)
    if isinstance(first, Verdict) and first.match == reviewer.right_answer:
        return _Answer(first, slipped=False)
    second = ask(judge.ask, pair)
    return _Answer(second if isinstance(second, Verdict) else first, slipped=isinstance(first, Verdict))


def _assess(reviewer: _Reviewer, tries: Sequence[_Answer]) -> Control:
    answers = [each.final for each in tries]
    verdicts = [answer for answer in answers if isinstance(answer, Verdict)]
    slips = [verdict for verdict in verdicts if verdict.match != reviewer.right_answer]
    if len(slips) >= 2 or len(slips) == len(verdicts):
        cause = (
            f"it {reviewer.fault} ({len(slips)} of {count(len(answers), 'plant')}). It said: {slips[0].reason}"
            if slips
            else f"it gave no answer: {answers[0]}"
        )
        raise CalibrationError(
            "control-failed",
            redact(f"The judge failed the {reviewer.name} control, so it cannot certify a number: {cause}\n")
            + "Use a stronger judge (--tier mid, or --judge NAME:MODEL), or --judge offline.",
        )
    return Control(
        reviewer=reviewer.name,
        judge="configured",
        plants=len(answers),
        accepted=sum(verdict.match for verdict in verdicts),
        slips=sum(each.slipped for each in tries),
        unanswered=len(answers) - len(verdicts),
    )
