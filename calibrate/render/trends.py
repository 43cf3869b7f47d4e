"""Recall over time: a plot for each set of runs whose recall can be compared."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from calibrate.render.figures import letter_for, span
from calibrate.render.plot import Mark, Plot
from calibrate.schema.listings import RunSummary
from calibrate.schema.naming import reviewer_name
from calibrate.system.text import percent

_COLOURS = 5
Dated = tuple[datetime, RunSummary]


@dataclass(frozen=True)
class Series:
    """One reviewer's runs, oldest first."""

    name: str
    key: str
    colour: int
    runs: list[Dated]


@dataclass(frozen=True)
class Panel:
    latest: RunSummary
    series: list[Series]
    plot: Plot


def panels(runs: Sequence[RunSummary]) -> list[Panel]:
    """Each recall is on the bugs that its trend shares. The latest comes first. A reviewer has one key in all."""
    alike_runs = (
        run.model_copy(update=run.shared.model_dump(by_alias=False, exclude={"since", "plants"}))
        for run in runs
        if run.shared
    )
    dated = [(at, run) for run in alike_runs if run.recall is not None and (at := _started(run))]
    dated.sort(key=lambda each: each[0])
    numbers = {name: n for n, name in enumerate(dict.fromkeys(reviewer_name(run) for _, run in dated))}
    alike: dict[object, list[Dated]] = defaultdict(list)
    for at, run in dated:
        alike[run.shared and run.shared.since].append((at, run))
    return [_panel(own, numbers) for own in sorted(alike.values(), key=lambda own: own[-1][0], reverse=True)]


def left_out(runs: Sequence[RunSummary], shown: Sequence[Panel]) -> int:
    return len(runs) - sum(len(panel.plot.marks) for panel in shown)


def _started(run: RunSummary) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(run.started_at or "").astimezone(UTC)
    return None


def _panel(dated: Sequence[Dated], numbers: dict[str, int]) -> Panel:
    first, length = dated[0][0], dated[-1][0] - dated[0][0]
    by_reviewer: dict[str, list[Dated]] = defaultdict(list)
    for at, run in dated:
        by_reviewer[reviewer_name(run)].append((at, run))
    series = [
        Series(name, letter_for(numbers[name]), numbers[name] % _COLOURS, own)
        for name, own in sorted(by_reviewer.items(), key=lambda each: numbers[each[0]])
    ]

    def mark(own: Series, at: datetime, run: RunSummary) -> Mark:
        recall = run.recall or 0
        return Mark(
            own.key if run is own.runs[-1][1] else "",
            f"{own.name}, {at:%Y-%m-%d %H:%M}: recall {percent(recall)} ({span(run.recall_interval)}), {run.run_id}",
            _inset((at - first) / length if length else 0.5),
            None,
            recall,
            run.recall_interval or (recall, recall),
            series=own.colour,
        )

    lines = [[mark(own, *each) for each in own.runs] for own in series]
    ticks = [
        (_inset(share), f"{first + length * share:{_date_format(length)}}")
        for share in ((0, 0.5, 1) if length else (0.5,))
    ]
    joins = tuple(pair for line in lines for pair in pairwise(line))
    plot = Plot("Start of the run (UTC)", ticks, [each for line in lines for each in line], joins=joins)
    return Panel(dated[-1][1], series, plot)


def _date_format(length: timedelta) -> str:
    if length >= timedelta(days=14):
        return "%Y-%m-%d"
    return "%b %d %H:%M" if length >= timedelta(minutes=10) else "%H:%M:%S"


def _inset(share: float) -> float:
    """Leaves room for the first and the last date."""
    return 0.06 + share * 0.88
