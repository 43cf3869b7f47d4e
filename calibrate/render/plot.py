"""The geometry of the pages' plots, in shares of their area, so that text keeps its size at any width."""

from collections.abc import Callable
from dataclasses import dataclass
from math import floor, log10

from calibrate.render.rank import figures, letters
from calibrate.schema.ranking import RankedReviewer, Ranking
from calibrate.schema.scores import Interval
from calibrate.system.text import dollars


@dataclass(frozen=True)
class Mark:
    text: str
    title: str
    x: float
    across: Interval | None
    recall: float
    recall_interval: Interval
    stands_out: bool = False
    series: int | None = None
    """Its colour. A mark with no text is drawn small."""


@dataclass(frozen=True)
class Plot:
    """Recall, from 0 to 100%, against something else."""

    against: str
    ticks: list[tuple[float, str]]
    marks: list[Mark]
    note: str = ""
    joins: tuple[tuple[Mark, Mark], ...] = ()


def recall_against_noise(ranking: Ranking) -> Plot:
    """A mark stands at the high end of its range, which is what a reviewer is held to."""
    letter = letters(ranking)
    shown = [(row, noise) for row in ranking.reviewers if (noise := row.noise_per_review)]
    end, ticks = _axis(max([4.0, *(high for _, (_, high) in shown)]), lambda value: f"{value:g}")
    marks = [
        Mark(
            letter[row.label],
            f"{row.label}: recall {figures(row)['Recall']}, noise {figures(row)['Noise a review']}",
            high / end,
            (low / end, high / end),
            row.recall,
            row.recall_interval,
            row.label == ranking.recommended,
        )
        for row, (low, high) in shown
    ]
    note = (
        "A mark stands at the most noise that its reviewer may make, and its level line reaches to the least."
    )
    return Plot("Noise a review", ticks, marks, note)


def recall_against_cost(ranking: Ranking) -> Plot:
    """Against time, where too few report a cost to compare any."""
    rows, letter = ranking.reviewers, letters(ranking)
    priced = [row for row in rows if row.cost_per_review is not None]
    by_cost = len(priced) >= min(2, len(rows))
    shown, against = (priced, "Cost a review") if by_cost else (list(rows), "Time a review")

    def amount(row: RankedReviewer) -> tuple[float, Interval | None]:
        if by_cost:
            return row.cost_per_review or 0, row.cost_interval
        return row.seconds_per_review, row.seconds_interval

    most = max(interval[1] if interval else value for value, interval in map(amount, shown))
    # In seconds throughout, so that the ticks are round numbers.
    end, ticks = _axis(
        max(most, 0.004 if by_cost else 0.4), dollars if by_cost else lambda tick: f"{tick:,g} s"
    )

    def mark(row: RankedReviewer) -> Mark:
        value, interval = amount(row)
        said = figures(row)
        return Mark(
            letter[row.label],
            f"{row.label}: recall {said['Recall']}, {said[against]}",
            value / end,
            interval and (interval[0] / end, interval[1] / end),
            row.recall,
            row.recall_interval,
            row.label == ranking.recommended,
        )

    absent = ", ".join(letter[row.label] for row in rows if row not in priced)
    note = (
        f"No cost was reported by {absent}{'' if by_cost else ', so this is against time'}." if absent else ""
    )
    return Plot(against, ticks, list(map(mark, shown)), note)


def _axis(most: float, spell: Callable[[float], str]) -> tuple[float, list[tuple[float, str]]]:
    """From zero, in four round steps."""
    unit = 10.0 ** floor(log10(most / 4))
    step = next(unit * factor for factor in (1, 2, 3, 4, 5, 6, 8, 10) if unit * factor * 4 >= most * 0.999)
    return step * 4, [(number / 4, spell(step * number)) for number in range(5)]
