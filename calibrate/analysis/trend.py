"""Joins runs into trends, each on the bugs that all of its runs showed alike. Pure."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

from calibrate.analysis.shared import changes_shown
from calibrate.schema.listings import OnSharedBugs, RunDigest, RunSummary
from calibrate.schema.report import Report
from calibrate.scoring.clusters import groups_of
from calibrate.scoring.intervals import Group
from calibrate.scoring.rates import Rate

# A run joins a trend only if this much is shared. A small trial run must not shrink the trend to its few bugs.
LEAST_SHARED = 1 / 3


def bugs_in(report: Report) -> dict[str, tuple[str, int, int]]:
    shown, groups = changes_shown(report), groups_of(report.reviews)
    found: dict[str, tuple[str, int, int]] = {}
    for plant in (each for each in report.plants if not each.optional):
        case = report.reviews[plant.review].case
        _, caught, judged = found.get(key := f"{shown[case]} {plant.id}", ("", 0, 0))
        found[key] = groups[case], caught + (plant.status == "caught"), judged + (plant.status != "unjudged")
    return found


@dataclass
class _Trend:
    runs: list[RunDigest]
    shared: Set[str]

    def fit(self, run: RunDigest) -> float:
        """The lesser of two shares: what the trend would keep of its first run, and what the run has of its last."""
        first, last = self.runs[0], self.runs[-1]
        if (run.summary.scoring, run.summary.part) != (first.summary.scoring, first.summary.part):
            return 0
        kept, known = self.shared & run.bugs.keys(), last.bugs.keys() & run.bugs.keys()
        return min(len(kept) / len(first.bugs), len(known) / len(run.bugs))


def in_trends(runs: Sequence[RunDigest]) -> list[RunSummary]:
    """`runs` come oldest first, and keep their order."""
    trends: list[_Trend] = []
    for run in (
        each for each in runs if each.bugs and not (each.summary.shard or each.summary.stopped_early)
    ):
        best = max(trends, key=lambda each: each.fit(run), default=None)
        if best and best.fit(run) >= LEAST_SHARED:
            best.runs.append(run)
            best.shared &= run.bugs.keys()
        else:
            trends.append(_Trend([run], set(run.bugs)))
    shared = {run.summary.run_id: _figures(run, trend) for trend in trends for run in trend.runs}
    return [run.summary.model_copy(update={"shared": shared.get(run.summary.run_id)}) for run in runs]


def _figures(run: RunDigest, trend: _Trend) -> OnSharedBugs:
    groups: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for group, caught, judged in (run.bugs[key] for key in sorted(trend.shared)):
        groups[group] += [(caught, judged)] if judged else []
    rate = Rate(
        tuple(Group(sum(c for c, _ in own), sum(j for _, j in own), len(own)) for own in groups.values())
    )
    is_whole = len(trend.shared) == len(run.bugs)
    return OnSharedBugs(
        since=trend.runs[0].summary.run_id,
        plants=len(trend.shared),
        caught=rate.hits,
        total=rate.total,
        recall=rate.value,
        recall_interval=run.summary.recall_interval if is_whole else rate.interval(),
    )
