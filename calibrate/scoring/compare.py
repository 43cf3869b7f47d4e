"""`compare`: is the new reviewer worse on the same plants? Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from calibrate.errors import CalibrationError
from calibrate.records.comparison import CategoryChange, ChangedPlant, ChangeVerdict, Comparison, Delta, Side
from calibrate.records.documents import part_of
from calibrate.records.report import Report
from calibrate.records.review import Review
from calibrate.scoring import paired
from calibrate.scoring.assemble import reviews_of
from calibrate.scoring.paired import Paired
from calibrate.scoring.rates import group_key, precision
from calibrate.scoring.score import Assumption, score
from calibrate.scoring.summary import CEILING
from calibrate.system.text import count

PlantKey = tuple[int, str]
# What must be equal for two runs' scores to mean the same.
SCORING_FIELDS = ("scorer", "judge", "min_severity", "top")


@dataclass(frozen=True)
class _Deltas:
    shares: dict[PlantKey, Paired]
    recall: Delta
    precision: Delta | None
    categories: dict[str, Delta]

    @property
    def main(self) -> list[Delta]:
        return [self.recall, *filter(None, [self.precision])]

    @property
    def verdict(self) -> ChangeVerdict:
        return paired.joint_verdict(self.main, list(self.categories.values()))


def compare(old: Report, new: Report, margin: float, with_precision: bool) -> Comparison:
    _require_alike(old, new)
    sides = [[review for review in reviews_of(report) if not review.baseline] for report in (old, new)]

    def deltas(*unknown: bool | None) -> _Deltas:
        return _deltas(sides, unknown, margin, with_precision)

    seen = deltas(None, None)
    verdict = seen.verdict
    if any(report.unjudged or report.unjudged_plants for report in (old, new)):
        verdict = deltas(True, False).verdict
        if verdict != deltas(False, True).verdict:
            raise CalibrationError(
                "unjudged",
                f"The verdict depends on what could not be judged ({old.unjudged_plants} plants in the old run, "
                f"{new.unjudged_plants} in the new). `run --resume RUN` tries failed reviews and the judge again.",
            )
    needed = [paired.more_needed(each, margin) for each in seen.main if each.verdict == "inconclusive"]
    sizes = [each.size for each in seen.main if each.verdict == "inconclusive"]
    more = max(
        (round(n * seen.recall.size / max(size, 1)) for n, size in zip(needed, sizes, strict=True) if n),
        default=None,
    )
    more = more if verdict == "inconclusive" else None
    plants = {(new.reviews[plant.review].case, plant.id): plant for plant in new.plants}
    before, after = map(_said, sides)
    changed = [
        part_of(
            plants[key],
            ChangedPlant,
            old=s.old,
            new=s.new,
            old_findings=before[key][:3],
            new_findings=after[key][:3],
        )
        for key, s in seen.shares.items()
        if s.old != s.new
    ]
    return Comparison(
        **dict(_category(seen.recall), verdict=verdict),
        summary=_summary(seen, verdict, margin, more),
        margin=margin,
        more_plants_needed=more,
        precision=seen.precision,
        per_category={name: _category(each) for name, each in seen.categories.items()},
        suite=new.suite,
        judge=new.judge,
        old=_side(old),
        new=_side(new),
        newly_missed=tuple(plant for plant in changed if plant.new < plant.old),
        newly_caught=tuple(plant for plant in changed if plant.new > plant.old),
        warnings=tuple(_warnings(old, new, seen)),
    )


def _require_alike(old: Report, new: Report) -> None:
    def refuse(message: str) -> CalibrationError:
        return CalibrationError("mismatch", f"These runs cannot be compared: {message}")

    if old.shard or new.shard:
        raise refuse("one is only a shard. Join its shards with `merge` first.")
    if old.suite != new.suite:
        raise refuse(
            "their suites differ. Freeze one with `plan --out suite.json`, and run both with --suite."
        )
    if (old.workplace == "in-place", old.tests_visible) != (new.workplace == "in-place", new.tests_visible):
        raise refuse("they differ in --in-place or --hide-tests, so one saw more. Run both alike.")
    for field in SCORING_FIELDS:
        if (before := getattr(old, field)) != (after := getattr(new, field)):
            raise refuse(
                f"they differ in {field.replace('_', '-')} ({before}, and {after}). Judge both alike with "
                "`review-calibration rescore RUN`, which calls no reviewer."
            )


def _deltas(
    sides: Sequence[Sequence[Review]], unknown: Sequence[bool | None], margin: float, with_precision: bool
) -> _Deltas:
    old, new = (
        [score(review, Assumption(u)) for review in side] for side, u in zip(sides, unknown, strict=True)
    )
    group = group_key(review.commit for review in sides[0])
    trials: dict[PlantKey, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    labels = {}
    for side, scored in enumerate((old, new)):
        for each in scored:
            for plant in each.review.plants:
                key, status = (each.review.case, plant.id), each.statuses[plant.id]
                labels[key] = (group(each.review.commit, each.review.case), plant.category)
                trials[key][side].extend([] if status == "unjudged" else [status == "caught"])
    shares = {key: Paired(*labels[key], fmean(a), fmean(b)) for key, (a, b) in trials.items() if a and b}
    if not shares:
        raise CalibrationError(
            "mismatch", "No plant was measured in both runs. Run both on a suite that has plants."
        )
    rates = [precision(scored) for scored in (old, new)]
    if with_precision and not all(rate.total for rate in rates):
        raise CalibrationError(
            "mismatch", "One run has no findings, so it has no precision. Drop --precision."
        )
    plants = list(shares.values())
    by_precision = (
        paired.precision_delta(rates[0].groups, rates[1].groups, margin) if with_precision else None
    )
    return _Deltas(
        shares, paired.recall_delta(plants, margin), by_precision, paired.category_deltas(plants, margin)
    )


def _category(change: Delta) -> CategoryChange:
    return CategoryChange(
        verdict=change.verdict,
        old_recall=change.old,
        new_recall=change.new,
        recall_delta=change.delta,
        recall_delta_interval=change.interval,
        plants=change.size,
    )


def _said(reviews: Sequence[Review]) -> dict[PlantKey, list[str]]:
    said = defaultdict(list)
    for review in reviews:
        for finding in review.findings:
            for verdict in finding.verdicts:
                said[review.case, verdict.plant].append(finding.text[:1000])
    return said


def _side(report: Report) -> Side:
    seconds = round(sum(review.seconds for review in report.reviews), 3)
    return part_of(report, Side, review_count=len(report.reviews), review_seconds=seconds)


def _summary(seen: _Deltas, verdict: ChangeVerdict, margin: float, more: int | None) -> str:
    def moved(name: str, change: Delta) -> str:
        return f"{name} went from {change.old:.0%} to {change.new:.0%}"

    recall = f"{moved('recall', seen.recall)} on {count(seen.recall.size, 'plant')}"
    if verdict == "no-worse":
        return f"The new reviewer is no worse: {recall}, and a drop of {margin * 100:g} points or more is ruled out."
    if verdict == "inconclusive":
        settle = f"about {more:,} more plants would settle it" if more else "more plants are needed"
        return f"It is too early to say whether the new reviewer is worse: {recall}; {settle}."
    named = {
        "precision": seen.precision,
        **{f"{name} recall": each for name, each in seen.categories.items()},
    }
    worse = [moved(name, each) for name, each in named.items() if each and each.verdict == "regressed"]
    causes = (
        recall
        if seen.recall.verdict == "regressed" or not worse
        else f"{' and '.join(worse)}, while {recall}"
    )
    return f"The new reviewer is worse: {causes}."


def _warnings(old: Report, new: Report, seen: _Deltas) -> list[str]:
    said = []
    if new.recall_is_lower_bound:
        said.append(
            "The offline judge counts only quoted fixes, so a change of style can look like a change of skill."
        )
    if new.scorer == "string":
        said.append(
            "Both runs were scored by location alone, which rewards a reviewer for flagging more lines."
        )
    if min(seen.recall.old, seen.recall.new) >= CEILING:
        said.append(
            "Both reviewers are near 100%, so these plants cannot tell them apart. Try --source history."
        )
    if old.unjudged_plants or new.unjudged_plants:
        said.append(
            "Plants that could not be judged are left out of the figures; the verdict holds however they fall."
        )
    return said
