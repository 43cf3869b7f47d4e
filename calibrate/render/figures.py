"""How every format spells intervals, changes, costs and places."""

from collections.abc import Callable
from string import ascii_uppercase

from calibrate.schema.finding import Finding, Usage
from calibrate.schema.judging import ModelUsage
from calibrate.schema.parts import part_of
from calibrate.schema.scores import Interval, UnitCost
from calibrate.system.text import count, dollars, percent


def comma_list(*parts: str | None) -> str:
    """Empty parts are left out."""
    return ", ".join(filter(None, parts))


def span(interval: tuple[float, float] | None) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}" if interval else "n/a"


def between(interval: Interval | None, spell: Callable[[float], str]) -> str:
    """Empty where it would say nothing."""
    ends = dict.fromkeys(map(spell, interval or ()))
    return " to ".join(ends) if len(ends) == 2 else ""


def with_interval(
    value: float | None, interval: Interval | None, spell: Callable[[float | None], str]
) -> str:
    return f"{spell(value)} ({ends})" if (ends := between(interval, spell)) else spell(value)


def change(delta: float, interval: tuple[float, float]) -> str:
    return f"{delta * 100:+.0f} points ({interval[0] * 100:+.0f} to {interval[1] * 100:+.0f})"


def price(value: float | None, is_estimate: bool) -> str:
    return "unknown" if value is None else f"{dollars(value)}{' (estimated)' if is_estimate else ''}"


def unit_costs(cost: UnitCost) -> dict[str, str]:
    a_catch = price(cost.cost_per_catch, cost.cost_estimated)
    return {
        "Cost a review": price(cost.cost_per_review, cost.cost_estimated),
        "Cost a bug caught": "n/a"
        if cost.cost_per_catch is None and cost.cost_per_review is not None
        else a_catch,
    }


def own_spending(usage: ModelUsage) -> str:
    return comma_list(
        count(usage.calls, "call"),
        "price unknown" if usage.calls and usage.cost_usd is None else "",
        spending(part_of(usage, Usage, estimated=True)) if usage.calls else "",
        f"{usage.cached} cached" if usage.cached else "",
    )


def spending(usage: Usage) -> str:
    """Empty when nothing was reported."""
    tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
    return comma_list(
        "" if usage.cost_usd is None else price(usage.cost_usd, usage.estimated),
        count(tokens, "token") if tokens else "",
    )


def letter_for(index: int) -> str:
    """A to Z, then A2. It fits a column's head and a point of a plot, and unlike a number does not read as a rank."""
    return f"{ascii_uppercase[index % 26]}{index // 26 + 1 if index >= 26 else ''}"


def place_of(finding: Finding) -> str:
    if finding.file is None:
        return "unlocated"
    end = f"-{finding.end_line}" if finding.end_line and finding.end_line != finding.line else ""
    return f"{finding.file}:{finding.line}{end}" if finding.line else finding.file
