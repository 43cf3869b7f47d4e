"""A comparison, in words that every format shares and in the terminal."""

from collections.abc import Iterator

from rich.text import Text

from calibrate.render.figures import change, span, spending, unit_costs
from calibrate.render.plants import diff_legend, told
from calibrate.render.precision import precision_figure
from calibrate.render.terminal import MOST_SHOWN, heading, line, listed, more, plant_lines
from calibrate.schema.comparison import Comparison, Side
from calibrate.schema.naming import reviewer_name
from calibrate.schema.scores import CheckedPrecision
from calibrate.system.text import amount, clip, duration, percent

_BADGES = {"no-worse": "NO WORSE", "regressed": "REGRESSED", "inconclusive": "INCONCLUSIVE"}
_COLOURS = {"no-worse": "green", "regressed": "red", "inconclusive": "yellow"}


def badge(comparison: Comparison) -> str:
    return "IMPROVED" if comparison.improved else _BADGES[comparison.verdict]


def names(comparison: Comparison) -> list[str]:
    return [f"Old: {reviewer_name(comparison.old)}", f"New: {reviewer_name(comparison.new)}"]


def side_by_side(comparison: Comparison) -> list[tuple[str, str, str]]:
    any_elsewhere = comparison.old.caught_elsewhere or comparison.new.caught_elsewhere

    def cells(side: Side) -> dict[str, str]:
        return {
            "Recall": f"{percent(side.recall)} ({span(side.recall_interval)})",
            **({"Away from the bug": f"{side.caught_elsewhere} caught"} if any_elsewhere else {}),
            "Noise a review": amount(side.noise_per_review),
            **({"Quiet when healthy": _quiet(side)} if comparison.old.healthy else {}),
            "Precision": precision_figure(
                CheckedPrecision(
                    precision_range=side.precision_range, assessed_precision=side.assessed_precision
                )
            ),
            "Strict": percent(side.precision),
            **unit_costs(side),
            "Time a review": duration(side.review_seconds / max(side.review_count, 1)),
            "Spent": spending(side.review_usage) or "not reported",
            "Failed reviews": f"{side.failed_reviews} of {side.review_count}",
        }

    old, new = cells(comparison.old), cells(comparison.new)
    return [(name, old[name], new[name]) for name in old]


def _quiet(side: Side) -> str:
    return f"{side.healthy.quiet} of {side.healthy.reviews}" if side.healthy else "n/a"


def changes(comparison: Comparison) -> list[str]:
    said = [f"Change in recall: {change(comparison.recall_delta, comparison.recall_delta_interval)}"]
    if comparison.noise_delta:
        interval = f"{comparison.confidence * 100:g}% interval {amount(comparison.noise_delta_interval)}"
        moved = f"{amount(comparison.noise_delta)} a review ({interval})"
        said.append(f"Change in noise: {moved}, {comparison.noise_verdict}")
    if precision := comparison.precision:
        moved = change(precision.delta, precision.interval)
        said.append(f"Change in {comparison.precision_basis} precision: {moved}, {precision.verdict}")
    return said


def comparison_lines(comparison: Comparison) -> Iterator[Text]:
    yield line((comparison.summary, f"bold {_COLOURS[comparison.verdict]}"))
    yield line()
    yield from map(line, names(comparison))
    yield line(f"Verdict: {comparison.verdict}{', and improved' if comparison.improved else ''}")
    yield from map(line, changes(comparison))
    yield from heading(f"{'':<21}{'Old':<28}New")
    yield from (line(f"  {name:<19}{old:<27} {new}") for name, old, new in side_by_side(comparison))
    yield from heading("By category")
    for name, each in comparison.per_category.items():
        yield line(
            f"  {clip(name, 20):<20}{percent(each.old_recall):>5} → {percent(each.new_recall):>4} of {each.plants:<4}",
            f" {change(each.recall_delta, each.recall_delta_interval)}",
            ("  regressed", "red") if each.verdict == "regressed" else "",
        )
    for title, plants in (
        ("Newly missed", told(comparison.newly_missed)),
        ("Newly caught", told(comparison.newly_caught)),
    ):
        if plants:
            yield from heading(f"{title} ({len(plants)})")
            yield line((f"  {diff_legend(plants)}", "dim"))
        yield from (row for plant in plants[:MOST_SHOWN] for row in plant_lines(plant, plant.not_reviewed))
        yield from more(len(plants))
    # All of them, or the old run's could crowd out the new run's.
    yield from listed("Warnings", comparison.warnings, cut=False)
