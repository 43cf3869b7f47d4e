"""`compare`: is the new reviewer worse on the same bugs, in recall or in noise? Pure."""

from collections import defaultdict
from collections.abc import Sequence

from calibrate.analysis import paired
from calibrate.analysis.comparable import (
    assessors_differ,
    carried_warnings,
    doubts,
    require_alike,
    require_reviews,
    undecided,
)
from calibrate.analysis.deltas import Deltas
from calibrate.analysis.noise_change import comparable_noise, noise_change
from calibrate.analysis.plant_recall import PlantKey, RunRecall, recall_change
from calibrate.analysis.shared import on_shared_bugs
from calibrate.errors import CalibrationError
from calibrate.schema.comparison import CategoryChange, ChangedPlant, Comparison, Delta, Side
from calibrate.schema.gate import Basis
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.schema.review import Review
from calibrate.scoring.checked import default_basis, require_baseline, unchecked_in
from calibrate.scoring.clusters import groups_of
from calibrate.scoring.figures import cost_figures
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE
from calibrate.scoring.noise import RunNoise
from calibrate.scoring.rates import precision, recall
from calibrate.scoring.report import planted_reviews, reviews_of
from calibrate.scoring.score import Scored, score
from calibrate.scoring.unmeasured import NO_PRECISION_BOUND
from calibrate.system.text import amount, count

_LEFT_OUT = (
    "Plants that could not be judged are left out of the figures; the verdict holds however they fall."
)
_UNCHECKED = (
    " Precision counts findings that nothing has checked, and they may be real bugs: check them with `triage` or "
    "`rescore --assess`."
)
_SHARED = " The suites differ, so this is on the {} that both showed alike, of {} and {}."
_SETTLE_NOISE = "Have a model check the findings of both runs: `rescore RUN --assess --model NAME`."


def compare(
    old: Report,
    new: Report,
    margin: float,
    with_precision: bool,
    basis: Basis | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
) -> Comparison:
    require_alike([old, new], "compared")
    had = [_counted(old), _counted(new)] if old.suite != new.suite else None
    old, new = on_shared_bugs(old, new) if had else (old, new)
    runs = {"old": old, "new": new}
    basis = basis or ("strict" if assessors_differ([old, new]) else default_basis(old, new))
    _require_basis(old, new, basis)
    require_reviews(runs)
    sides = [planted_reviews(old), planted_reviews(new)]
    scored = [[score(review) for review in side] for side in sides]
    unjudged = [sum(each.unjudged_plants for each in side) for side in scored]

    noise = comparable_noise([old, new])

    def deltas(*unknown: bool | None) -> Deltas:
        before, after = map(RunRecall.of, sides, unknown)
        change = recall_change(before, after, margin, confidence)
        by_precision = (
            _precision_delta(before.scored, after.scored, basis, margin) if with_precision else None
        )
        by_noise = noise_change(noise[0].assuming(unknown[0]), noise[1].assuming(unknown[1]), confidence)
        return Deltas(change.shares, change.overall, by_precision, change.categories, by_noise)

    seen = deltas(None, None)
    worst = seen
    if any(unjudged) or any(run.unjudged or run.failed_reviews for run in (old, new)):
        worst = deltas(True, False)
        if worst.verdict != deltas(False, True).verdict:
            raise undecided("unjudged", _open_verdict(sides, unjudged, with_precision), runs)
    verdict = worst.verdict
    needed = [paired.more_needed(each, margin) for each in seen.main if each.verdict == "inconclusive"]
    sizes = [each.size for each in seen.main if each.verdict == "inconclusive"]
    more = max(
        (round(n * seen.recall.size / max(size, 1)) for n, size in zip(needed, sizes, strict=True) if n),
        default=None,
    )
    more = more if verdict == "inconclusive" else None
    plants = {(new.reviews[plant.review].case, plant.id): plant for plant in new.plants}
    before, after = map(_said, sides)
    left_out = {(r.case, plant.id) for r in sides[1] for plant in r.plants if plant.file in r.not_reviewed}
    changed = [
        part_of(
            plants[key],
            ChangedPlant,
            old=s.old,
            new=s.new,
            old_findings=before[key][:3],
            new_findings=after[key][:3],
            not_reviewed=key in left_out and s.new < s.old,
        )
        for key, s in seen.shares.items()
        if s.old != s.new
    ]
    return Comparison(
        **dict(_category(seen.recall), verdict=verdict),
        improved=bool(worst.gains),
        noise_delta=seen.noise.delta if seen.noise else None,
        noise_delta_interval=seen.noise.interval if seen.noise else None,
        noise_verdict=worst.noise_verdict,
        summary=_summary(new.label, seen, worst, margin, more, noise)
        + (_UNCHECKED if _hangs_on_unchecked(scored, seen, margin) else "")
        + (_SHARED.format(count(_counted(new), "bug"), *had) if had else ""),
        shared_plants=_counted(new),
        precision_basis=basis,
        margin=margin,
        confidence=confidence,
        more_plants_needed=more,
        precision=seen.precision,
        per_category={name: _category(each) for name, each in seen.categories.items()},
        suite=new.suite,
        judge=new.judge,
        old=_side(old, scored[0]),
        new=_side(new, scored[1]),
        newly_missed=tuple(plant for plant in changed if plant.new < plant.old),
        newly_caught=tuple(plant for plant in changed if plant.new > plant.old),
        warnings=(
            *doubts(runs, [seen.recall.old, seen.recall.new]),
            *([_LEFT_OUT] if any(unjudged) else []),
            *carried_warnings(runs),
        ),
    )


def _counted(report: Report) -> int:
    return len(
        {(report.reviews[plant.review].case, plant.id) for plant in report.plants if not plant.optional}
    )


def _open_verdict(sides: Sequence[Sequence[Review]], unjudged: Sequence[int], with_precision: bool) -> str:
    failed = [review for side in sides for review in side if review.error is not None]
    said = [
        f"The verdict depends on what could not be judged ({count(unjudged[0], 'plant')} in the old run, "
        f"{unjudged[1]} in the new)."
    ]
    if unreadable := sum(review.output == "unreadable" for review in failed):
        said.append(
            f"The output of {count(unreadable, 'review')} could not be read, which is no miss; "
            "a run that kept no output must be made again."
        )
    if any(review.bot_skipped(plant) for side in sides for review in side for plant in review.plants):
        said.append("A bot skips the files of some plants: plan with --exclude to compare the rest.")
    if failed and with_precision:
        said.append(NO_PRECISION_BOUND)
    said.append("`run --resume RUN` tries failed reviews and the judge again.")
    return " ".join(said)


def _require_basis(old: Report, new: Report, basis: Basis) -> None:
    require_baseline(basis, old.baseline and new.baseline)
    if basis != "assessed":
        return
    for name, report in (("old", old), ("new", new)):
        if report.assessed_precision is None:
            how = (
                "Its assessor failed the controls: name a stronger one with `rescore RUN --assessor MODEL`."
                if report.assessor and report.assessor.trusted is False
                else "Make it with `rescore RUN --assess`."
            )
            raise CalibrationError("mismatch", f"The {name} run has no assessed precision. {how}")
    if assessors_differ([old, new]):
        raise CalibrationError(
            "mismatch", "These runs had different assessors. Assess both alike with `rescore RUN --assess`."
        )


def _precision_delta(old: Sequence[Scored], new: Sequence[Scored], basis: Basis, margin: float) -> Delta:
    """Unchecked findings are tried both ways, and the verdict must hold for both."""
    # Groups are paired, so one grouping serves both sides, as it does for recall.
    groups = groups_of([each.review for each in old])

    def delta(before: bool | None, after: bool | None) -> Delta:
        rates = precision(old, None, basis, before, groups), precision(new, None, basis, after, groups)
        if not all(rate.total for rate in rates):
            raise CalibrationError(
                "mismatch", "One run has no findings, so it has no precision. Drop --precision."
            )
        return paired.precision_delta(rates[0].groups, rates[1].groups, margin)

    seen, worst, best = delta(None, None), delta(True, False), delta(False, True)
    verdict = (
        "regressed"
        if best.verdict == "regressed"
        else "no-worse"
        if worst.verdict == "no-worse"
        else "inconclusive"
    )
    return seen.model_copy(update={"interval": (worst.interval[0], best.interval[1]), "verdict": verdict})


def _hangs_on_unchecked(scored: Sequence[Sequence[Scored]], seen: Deltas, margin: float) -> bool:
    """Whether only precision stands in the way, and the new run's unchecked findings could make up for it."""
    if seen.precision is None or seen.precision.verdict == "no-worse" or not unchecked_in(scored[1]):
        return False
    is_only = paired.joint_verdict([seen.recall], list(seen.categories.values())) != "regressed"
    low, high = precision(scored[0], None, "assessed", False), precision(scored[1], None, "assessed", True)
    return is_only and (high.value or 0) > (low.value or 0) - margin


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


def _side(report: Report, scored: Sequence[Scored]) -> Side:
    """The rates come from the reviews, as the verdict does, and not from the figures that the run printed."""
    seconds = round(sum(review.seconds for review in report.reviews), 3)
    caught = recall(scored)
    return part_of(
        report,
        Side,
        recall=caught.value,
        recall_interval=caught.interval(),
        precision=precision(scored).value,
        noise_per_review=RunNoise.of(scored, report.by_location).per_review,
        failed_reviews=sum(each.review.error is not None for each in scored),
        review_count=len(report.reviews),
        review_seconds=seconds,
        **dict(cost_figures(reviews_of(report), seconds, caught.hits)),
    )


def _summary(
    label: str | None,
    seen: Deltas,
    worst: Deltas,
    margin: float,
    more: int | None,
    noise: Sequence[RunNoise],
) -> str:
    def moved(name: str, change: Delta) -> str:
        return f"{name} went from {change.old:.0%} to {change.new:.0%}"

    overall = f"{moved('recall', seen.recall)} on {count(seen.recall.size, 'plant')}"
    noisier = f"noise a review was {amount(noise[0].per_review)} and is now {amount(noise[1].per_review)}"
    verdict, who = worst.verdict, f"new reviewer ({label})" if label else "new reviewer"
    is_open = seen.noise is not None and seen.noise.delta[0] < seen.noise.delta[1]
    settle_noise = _SETTLE_NOISE if is_open else "More reviews would settle that."
    if seen.precision and "precision" in worst.gains:
        return f"The {who} is better: {moved('precision', seen.precision)}, and {overall}."
    if "recall" in worst.gains:
        return (
            f"The {who} is better: {overall}, which is more than chance explains, and its noise is no worse."
        )
    if worst.gains:
        return f"The {who} is better: {noisier}, and {overall}."
    if verdict == "no-worse":
        said = (
            f"The {who} is no worse: {overall}, and a drop of {margin * 100:g} points or more is ruled out."
        )
        if worst.recall.interval[0] > 0:
            said += f" It catches more, but its noise is not shown to be no worse: {noisier}. {settle_noise}"
        return said
    if verdict == "inconclusive":
        early = f"It is too early to say whether the {who} is worse: {overall}"
        if worst.noise and worst.noise.is_suspect:
            return f"{early}, but {noisier}. {settle_noise}"
        return (
            f"{early}; {f'about {more:,} more plants would settle it' if more else 'more plants are needed'}."
        )
    named = {
        "precision": seen.precision,
        **{f"{name} recall": each for name, each in seen.categories.items()},
    }
    worse = [moved(name, each) for name, each in named.items() if each and each.verdict == "regressed"]
    louder = [noisier] if worst.noise and worst.noise.verdict == "regressed" else []
    if seen.recall.verdict == "regressed" or not (worse or louder):
        return f"The {who} is worse: {', and '.join([overall, *louder])}."
    return f"The {who} is worse: {' and '.join([*louder, *worse])}, while {overall}."
