"""`run --against`: compares with an earlier run as the reviews come in."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from calibrate.analysis.comparable import SCORING_FIELDS, require_alike, require_distinct, require_reviews
from calibrate.analysis.compare import compare
from calibrate.analysis.sequential import Look, stages, sure_at
from calibrate.analysis.shared import on_cases
from calibrate.errors import CalibrationError
from calibrate.pipeline.stored_runs import StoredRuns
from calibrate.schema.comparison import Comparison
from calibrate.schema.judging import ModelInfo
from calibrate.schema.report import Report
from calibrate.schema.review import ReviewKey
from calibrate.schema.stored import RunPlan
from calibrate.scoring.clusters import suite_groups
from calibrate.settings.options import Options

Stage = tuple[Sequence[ReviewKey], Look | None]


@dataclass(frozen=True)
class Against:
    old: Report
    margin: float
    name: str
    """For `--resume`. A label or `latest` would by then mean the new run itself."""

    @classmethod
    def of(cls, options: Options, cwd: Path) -> Self | None:
        if options.against is None:
            return None
        if options.shard:
            raise CalibrationError(
                "usage", "A shard is too little to compare. Drop --against, and `compare` the merged run."
            )
        old, path = StoredRuns(cwd, options).load(options.against), cwd / options.against
        return cls(old, options.margin, str(path.resolve()) if path.is_file() else old.run_id)

    def require_comparable(self, plan: RunPlan, options: Options, judge: ModelInfo) -> None:
        """What `compare` would refuse in the end is refused before a review is paid for."""
        setting, old = plan.setting, self.old
        scoring = options.model_dump(include=set(SCORING_FIELDS), by_alias=False)
        new = old.model_copy(update={**dict(setting), **scoring, "judge": judge, "stopped_early": None})
        require_distinct([old, new])
        require_alike([old, new], "compared")
        require_reviews({"old": old})
        shown = {(plant.commit, plant.id) for plant in old.plants}
        if old.suite != new.suite and not any(
            (case.commit, p.id) in shown for case in plan.suite.cases for p in case.plants
        ):
            raise CalibrationError(
                "mismatch", f"Run {old.run_id} showed none of these bugs. Give this run the same --suite."
            )

    def stages(self, plan: RunPlan, keys: Sequence[ReviewKey]) -> list[Stage]:
        """The reviews of one commit stay together, since they count as one trial."""
        groups = suite_groups(plan.suite)
        return [
            ([key for name in names for key in keys if groups[key.case] == name], look)
            for names, look in stages(
                [groups[key.case] for key in keys], f"{plan.suite.seed} {plan.setting.suite}"
            )
        ]

    def so_far(self, look: Look, part: Report) -> Comparison | None:
        """None unless the verdict is sure."""
        is_one_suite = self.old.suite == part.suite
        old = on_cases(self.old, {review.case for review in part.reviews}) if is_one_suite else self.old
        new = part.model_copy(update={"stopped_early": None})
        # What cannot be compared yet may be with more reviews, and otherwise the last look says why.
        with suppress(CalibrationError):
            if sure := sure_at(
                look, lambda confidence: compare(old, new, self.margin, False, confidence=confidence)
            ):
                said = (
                    f"{sure.summary} That was sure {part.stopped_early}, so the run stopped, and these figures are "
                    f"only of those. `run --resume {part.run_id}` finishes it."
                )
                return sure.model_copy(update={"summary": said})
        return None

    def in_the_end(self, report: Report) -> Comparison:
        try:
            return compare(self.old, report, self.margin, False)
        except CalibrationError as error:
            raise CalibrationError(
                error.code, f"{error.message}\nThe new run is stored as {report.run_id}."
            ) from None
