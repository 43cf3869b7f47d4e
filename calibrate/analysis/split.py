"""From a suite to a tuning part and a held-out part that have nothing in common. Pure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from calibrate.analysis.held_out import latest_part
from calibrate.analysis.overlap import HunkNames, bug_of, holders_of, ties_in
from calibrate.analysis.paired import smallest_drop
from calibrate.analysis.partition import Balance, Sides, Ties, divisions, ties_on
from calibrate.errors import CalibrationError
from calibrate.schema.parts import part_of
from calibrate.schema.suite import SplitPart, Suite
from calibrate.schema.tuning import LeftOutPlant, PartSummary, StoredSplit
from calibrate.scoring.clusters import group_sizes
from calibrate.system.text import clip, count, percent

MOST_LEFT_OUT = 1 / 3
_MORE = "Plan a suite of more commits, with --last or --source history."


@dataclass(frozen=True)
class Division:
    tune: Suite
    holdout: Suite
    left_out: tuple[LeftOutPlant, ...]
    held_back: frozenset[str]
    warnings: tuple[str, ...]

    def remembered(self, now: str) -> StoredSplit:
        tuning = {bug_of(case.commit, plant) for case in self.tune.cases for plant in case.plants}
        return StoredSplit(made_at=now, tuning=tuple(sorted(tuning)), held_back=tuple(sorted(self.held_back)))


def split_suite(
    suite: Suite, names: HunkNames, share: float, seed: int, earlier: Sequence[StoredSplit] = ()
) -> Division:
    """`earlier` splits change only the warnings."""
    if suite.part == "holdout":
        raise CalibrationError(
            "usage",
            "This suite is the held-out part of a split, and tuning on any of it would spoil the gate. "
            "Split the tuning part, or plan a new suite.",
        )
    if len({case.commit for case in suite.cases if case.plants}) < 2:
        raise CalibrationError(
            "no-plants", f"This suite cannot be split: it has plants in fewer than two commits. {_MORE}"
        )
    ties, balance = ties_in(suite, names), Balance([plant.category for plant in suite.plants], share)
    found = divisions(ties, balance, seed)
    sides = next((each for each in found if _is_usable(each, share)), None)
    if sides is None:
        raise _too_tied(found[0], ties)
    placed = [(case.commit, plant) for case in suite.cases for plant in case.plants]
    tuned, held = ties_on("tune", sides, ties), ties_on("holdout", sides, ties)
    out = [(*placed[index], ties[index]) for index, side in enumerate(sides) if side is None]
    tune, holdout = _part(suite, sides, "tune", share), _part(suite, sides, "holdout", share)
    warnings = [*_imbalance(tune, holdout, balance), *_changed_sides(tune, holdout, earlier)]
    if standing := sum(plant.in_commit for _, plant, _ in out):
        warnings.append(
            f"A past bug stays in its commit when it is left out ({standing} here). A finding about one is no "
            "catch, and counts against strict precision."
        )
    return Division(
        tune,
        holdout,
        tuple(
            part_of(
                plant, LeftOutPlant, commit=commit, with_tune=min(own & tuned), with_holdout=min(own & held)
            )
            for commit, plant, own in out
        ),
        frozenset(held | {bug_of(commit, plant) for commit, plant, _ in out}),
        tuple(warnings),
    )


def summary_of(part: Suite, path: str) -> PartSummary:
    return PartSummary(
        path=path,
        suite=part.fingerprint,
        plants=len(part.plants),
        reviews=len(part.cases),
        per_category=dict(sorted(Counter(plant.category for plant in part.plants).items())),
        smallest_drop=smallest_drop(group_sizes(part)),
    )


def _is_usable(sides: Sides, share: float) -> bool:
    """Each part has at least half of what was asked for it, and few plants are lost."""
    tune, held = sides.count("tune"), sides.count("holdout")
    least = min(held / share, tune / (1 - share))
    return sides.count(None) <= MOST_LEFT_OUT * len(sides) and 2 * least >= tune + held


def _too_tied(best: Sides, ties: Ties) -> CalibrationError:
    tie, holders = max(holders_of(ties).items(), key=lambda item: len(item[1]))
    tune, held, lost = best.count("tune"), best.count("holdout"), best.count(None)
    closest = f" The best division found has {tune} to tune on, {held} held out and {lost} in neither part."
    return CalibrationError(
        "no-plants",
        f"This suite cannot be split: too many of its {len(ties)} plants share a commit, bug or function "
        f"({len(holders)} share {clip(tie, 100)}).{closest if tune and held else ''} {_MORE} Or try another --share.",
    )


def _part(suite: Suite, sides: Sides, part: SplitPart, share: float) -> Suite:
    """Without what planning dropped or excluded: that names code of the other part too."""
    healthy = [case for case in suite.cases if case.view == "healthy"]
    held = [case for n, case in enumerate(healthy) if round((n + 1) * share) > round(n * share)]
    side = iter(sides)
    cases = [
        case.model_copy(update={"plants": plants})
        for case in suite.cases
        if (plants := tuple(plant for plant in case.plants if next(side) == part))
        or (case.view == "healthy" and (case in held) == (part == "holdout"))
    ]
    seen = len({case.commit for case in cases})
    return part_of(
        suite, Suite, cases=cases, part=part, commits_seen=seen, dropped=(), exclusions=(), skipped=()
    )


def _imbalance(tune: Suite, holdout: Suite, balance: Balance) -> Iterator[str]:
    held, kept = len(holdout.plants), len(holdout.plants) + len(tune.plants)
    if not balance.is_near(held, kept):
        yield (
            f"The held-out part has {percent(held / kept)} of the plants, not {percent(balance.share)}, since "
            "those that share a commit, bug or function stay together."
        )
    if unseen := sorted(set(balance.categories) - {plant.category for plant in holdout.plants}):
        yield f"The held-out part has no plant of {clip(', '.join(unseen), 300)}, so it can show no change there."


def _changed_sides(tune: Suite, holdout: Suite, earlier: Sequence[StoredSplit]) -> Iterator[str]:
    part_before = latest_part(earlier)

    def number(part: Suite, was: SplitPart) -> int:
        return sum(part_before(case.commit, plant) == was for case in part.cases for plant in case.plants)

    if opened := number(tune, "holdout"):
        yield (
            f"An earlier split held back {count(opened, 'plant')} of this tuning part. Once you tune on it, "
            "that split's held-out part is no fair gate."
        )
    if known := number(holdout, "tune"):
        yield (
            f"An earlier split gave {count(known, 'plant')} of this held-out part for tuning. If you tuned on "
            "that, this part flatters the prompt."
        )
