"""The terminal view of `classify`."""

from collections.abc import Iterator

from rich.text import Text

from calibrate.render.terminal import line
from calibrate.schema.classification import Classification
from calibrate.system.text import clip, count, percent

_COLOURS = {"holds": "green", "broken": "red", None: "yellow"}


def classification_lines(result: Classification) -> Iterator[Text]:
    width = max(len(row.rule) for row in result.rows)
    for row in result.rows:
        yield line(
            (f"{row.rule:<{width}}  ", "bold"),
            (f"{row.verdict or 'no verdict':<10}", _COLOURS[row.verdict]),
            (f"{percent(row.certainty):>6}", "dim"),
            f"  {clip(row.reason, 500)}",
        )
    verdicts = [row.verdict for row in result.rows]
    answered = count(len(verdicts) - verdicts.count(None), "rule")
    rest = f" {count(verdicts.count(None), 'rule')} got no verdict." if None in verdicts else ""
    yield line()
    yield line(
        (f" {result.verdict.upper()} ", f"bold reverse {_COLOURS[result.verdict]}"),
        f" The change breaks {verdicts.count('broken') or 'none'} of {answered}.{rest}",
    )
