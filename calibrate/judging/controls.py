"""The controls: an echo and a decoy must score 0 and an oracle 1, or no other score means anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from calibrate.errors import CalibrationError
from calibrate.judging.defects import defect_of
from calibrate.judging.pairs import Pair, ask, judge_reviews, pair_of
from calibrate.judging.setup import ConfiguredJudge
from calibrate.schema.judging import Control
from calibrate.schema.review import JudgedFinding, PlacedPlant, Review
from calibrate.scoring.rates import recall
from calibrate.scoring.score import score
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.redaction import redact
from calibrate.system.text import count
from judges.reference import STOCK_DEFECT, decoy_claim, echo_claim, oracle_claim, reference_judge
from judges.verdict import Claim, Unjudged, Verdict
from mutants.plant import NEAR_LINES

MAX_PLANTS = 12


@dataclass(frozen=True)
class _Reviewer:
    name: Literal["echo", "oracle", "decoy"]
    right_answer: bool
    fault: str


@dataclass(frozen=True)
class _Answer:
    final: Verdict | Unjudged
    slipped: bool


_ECHO = _Reviewer("echo", False, "accepts findings that only quote the planted line")
_ORACLE = _Reviewer("oracle", True, "rejects findings that state the defect and its fix")
_DECOY = _Reviewer("decoy", False, "accepts true findings that are about another bug")
_REVIEWERS = (_ECHO, _ORACLE, _DECOY)


def control_calls(plants: int) -> int:
    return len(_REVIEWERS) * min(plants, MAX_PLANTS)


def check_scorer(cases: Sequence[Sequence[PlacedPlant]]) -> list[Control]:
    """The echo and the oracle go through locating, the reference judge and scoring, as a real one would."""
    controls = []
    for reviewer, claim in ((_ECHO, echo_claim), (_ORACLE, oracle_claim)):
        reviews = [
            Review(
                case=index,
                commit="",
                # A report's plants are marked already, and recall would leave the optional ones out.
                plants=tuple(plant.model_copy(update={"optional": False}) for plant in plants),
                findings=tuple(_finding(claim(defect_of(p)), p) for p in plants),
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
    """Raises unless the configured judge accepts the oracle, and neither the echo nor the decoy."""
    distinct = {plant.id: plant for plant in plants}
    sample = sorted(distinct.values(), key=lambda plant: (bool(plant.optional_as), plant.id))[:MAX_PLANTS]
    defects = list(map(defect_of, sample))
    trials = [
        *((_ECHO, (defect, echo_claim(defect))) for defect in defects),
        *((_ORACLE, (defect, oracle_claim(defect))) for defect in defects),
        *((_DECOY, _decoy_pair(plant, sample[n + 1 :] + sample[:n])) for n, plant in enumerate(sample)),
    ]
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


def _finding(claim: Claim, plant: PlacedPlant) -> JudgedFinding:
    return JudgedFinding(file=plant.file, line=plant.planted_line, text=claim.text)


def _decoy_pair(plant: PlacedPlant, others: Sequence[PlacedPlant]) -> Pair:
    """Put as the second look puts a finding from elsewhere."""
    other = next((each for each in others if _is_another_bug(plant, each)), None)
    decoy = defect_of(other) if other else STOCK_DEFECT
    return pair_of(plant, JudgedFinding(file=decoy.file, line=decoy.line, text=decoy_claim(decoy).text))


def _is_another_bug(one: PlacedPlant, other: PlacedPlant) -> bool:
    """One mistake made twice, or two in one function, would make a sound judge's yes look wrong."""
    own, theirs = (
        {line.strip() for edit in each.edits for line in f"{edit.original}\n{edit.mutated}".split("\n")}
        - {""}
        for each in (one, other)
    )
    is_near = one.file == other.file and (
        one.function == other.function or abs(one.line - other.line) <= NEAR_LINES
    )
    shares_code = any(a in b or b in a for a in own for b in theirs)
    return not (is_near or shares_code or one.category == other.category or one.defect == other.defect)


def _with_second_chance(judge: ConfiguredJudge, reviewer: _Reviewer, pair: Pair) -> _Answer:
    """A model slips now and then. A wrong answer stands unless the next one is right."""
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
