"""How every format spells intervals, changes, costs and places."""

from collections.abc import Callable
from string import ascii_uppercase

from calibrate.schema.finding import Finding, Usage
from calibrate.schema.scores import Interval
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


def spending(usage: Usage) -> str:
    """Empty when nothing was reported."""
    tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
    return comma_list(
        "" if usage.cost_usd is None else dollars(usage.cost_usd), count(tokens, "token") if tokens else ""
    )


def letter_for(index: int) -> str:
    """A to Z, then A2. It fits a column's head and a point of a plot, and unlike a number does not read as a rank."""
    return f"{ascii_uppercase[index % 26]}{index // 26 + 1 if index >= 26 else ''}"


def place_of(finding: Finding) -> str:
    if finding.file is None:
        return "unlocated"
    end = f"-{finding.end_line}" if finding.end_line and finding.end_line != finding.line else ""
    return f"{finding.file}:{finding.line}{end}" if finding.line else finding.file
