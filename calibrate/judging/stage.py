"""The judging stage of a run: verdicts first, then the controls that make them count."""

import time
from collections.abc import Sequence

from calibrate.judging.controls import check_judge
from calibrate.judging.pairs import judge_reviews
from calibrate.judging.setup import ConfiguredJudge
from calibrate.listener import Listener
from calibrate.report import Control, Judging
from calibrate.results import Review


def judge_all(
    reviews: Sequence[Review], judge: ConfiguredJudge, controls: Sequence[Control], listener: Listener
) -> tuple[list[Review], Judging]:
    started = time.monotonic()
    judged = judge_reviews(reviews, judge.ask, judge.jobs, listener)
    answered = any(v.match is not None for review in judged for f in review.findings for v in f.verdicts)
    by_location, offline = judge.facts.name == "location", judge.facts.name == "offline"
    bounded, echo_recall = None, None
    if by_location:
        bounded = False
        listener.warn(
            "--scorer string counts any remark near a plant as a catch: these scores are upper bounds."
        )
    elif answered:
        echo, oracle = check_judge([plant for review in judged for plant in review.plants], judge, listener)
        controls = [*controls, echo, oracle]
        bounded, echo_recall = True, echo.accepted / (echo.plants - echo.unanswered)
    return judged, Judging(
        scorer="string" if by_location else "judge",
        judge=judge.facts,
        judge_usage=judge.spend(time.monotonic() - started),
        recall_is_lower_bound=offline,
        configured_judge_bounded=bounded,
        configured_judge_echo_recall=echo_recall,
        controls=tuple(controls),
    )
