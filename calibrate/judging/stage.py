"""The judging stage of a run: verdicts first, then the controls that make them count."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from calibrate.judging.check_judge import agreement_of, measure_judge, require_agreement
from calibrate.judging.controls import check_judge
from calibrate.judging.later_fixes import LaterBugs, by_later_fixes
from calibrate.judging.pairs import judge_reviews, look_again
from calibrate.judging.setup import ConfiguredJudge
from calibrate.schema.judging import Control, Judging
from calibrate.schema.review import Review
from calibrate.scoring.filters import passes_filters
from calibrate.settings.options import FilterOptions, JudgeOptions
from calibrate.store.runs import Store
from calibrate.system.listener import Listener


@dataclass(frozen=True)
class JudgingStage:
    judge: ConfiguredJudge
    options: JudgeOptions
    filters: FilterOptions
    store: Store | None
    listener: Listener
    _passed: list[Control] = field(default_factory=list)
    """A run may be judged several times as it grows, and pays for its controls once."""
    _seconds: list[float] = field(default_factory=list)

    def require_trust(self, cwd: Path) -> None:
        """`--min-judge-agreement`. Called before any review is paid for."""
        floor, pairs = self.options.min_judge_agreement, self.options.judge_pairs
        if floor is not None:
            require_agreement(
                measure_judge(self.judge, pairs and cwd / pairs, self.store, self.listener), floor
            )

    def judge_all(
        self,
        reviews: Sequence[Review],
        controls: Sequence[Control],
        samples: Sequence[Review] = (),
        later_bugs: LaterBugs | None = None,
    ) -> tuple[list[Review], Judging]:
        """`samples` hold the bugs for the controls, where those are not the reviews' own."""
        plants = [plant for review in samples or reviews for plant in review.plants]
        started, judge, listener = time.monotonic(), self.judge, self.listener
        judge.require_fixes(plants)
        judged = judge_reviews(
            [self._filtered(review) for review in reviews], judge.cached, judge.jobs, listener
        )
        if judge.reads_findings:
            judged = look_again(judged, judge.cached, judge.jobs, listener)
        findings = [finding for review in judged for finding in review.findings]
        answered = any(v.match is not None for f in findings for v in (*f.verdicts, *f.rejected_afar))
        by_location = judge.info.name == "location"
        if later_bugs and plants and not by_location and (later := later_bugs(judged)) is not None:
            judged, also_answered = by_later_fixes(judged, later, judge.cached, judge.jobs, listener)
            answered |= also_answered
        bounded, echo_recall = None, None
        if by_location:
            bounded = False
            listener.warn(
                "--scorer string counts any remark near a plant as a catch: these scores are upper bounds."
            )
        elif answered:
            self._passed[:] = self._passed or check_judge(plants, judge, listener)
            echo, *others = self._passed
            controls = [*controls, echo, *others]
            bounded, echo_recall = True, echo.accepted / (echo.plants - echo.unanswered)
            judge.keep_verdicts()
        self._seconds.append(time.monotonic() - started)
        return judged, Judging(
            scorer="string" if by_location else "judge",
            judge=judge.info,
            judge_usage=judge.usage(sum(self._seconds)),
            recall_is_lower_bound=judge.info.name == "offline",
            second_look=judge.reads_findings,
            judge_agreement=agreement_of(judge, self.store) if self.store else None,
            configured_judge_bounded=bounded,
            configured_judge_echo_recall=echo_recall,
            controls=tuple(controls),
            min_severity=self.filters.min_severity,
            top=self.filters.top,
        )

    def _filtered(self, review: Review) -> Review:
        least = self.filters.min_severity
        if least and any(finding.severity is None for finding in review.findings):
            self.listener.warn("Some findings state no severity, so --min-severity keeps them.")
        read = passes_filters(review.findings, least, self.filters.top)
        findings = (
            f.model_copy(update={"filtered": not kept}) for f, kept in zip(review.findings, read, strict=True)
        )
        return review.model_copy(update={"findings": tuple(findings)})
