"""Write the operator reference from the operators themselves: `python -m mutants.reference`."""

import html
from collections.abc import Iterator, Sequence
from pathlib import Path

from mutants.catalogue import CATEGORIES
from mutants.language import Documented
from mutants.languages import LANGUAGES

PAGE = Path("docs/operators.md")
_INTRODUCTION = """\
# Operators

An operator plants one kind of mistake. Each row shows correct code, the plant made of it, and code that the
operator leaves alone. The examples are also its tests. `python -m mutants.reference` writes this page.

In Python, nothing is planted in logging, printing, message wording, annotations, `TYPE_CHECKING` blocks,
`__repr__`, tuning values such as timeouts, or lines marked `# calibrate: skip`.

A Python plant that would give itself away is excluded as `invalid`. That is one which adds a pyflakes message
(such as an unused import or an undefined name), a stray `pass` or odd layout, or which leaves a nearby comment
naming code that is gone.
"""


def reference() -> str:
    sections = (row for each in LANGUAGES for row in _section(" and ".join(each.names), each.operators()))
    return "\n".join((_INTRODUCTION, *sections))


def _section(language: str, operators: Sequence[Documented]) -> Iterator[str]:
    yield f"## {language}\n"
    for category in CATEGORIES:
        if rows := [_row(operator) for operator in operators if operator.category == category]:
            yield f"### {category}\n"
            yield "| Operator | Mistake | Correct | Planted | Left alone |\n|---|---|---|---|---|"
            yield "\n".join(rows) + "\n"


def _row(operator: Documented) -> str:
    summary = " ".join(operator.summary.split()).replace("|", "\\|")
    examples = map(_code, (*operator.fires, operator.spares))
    return f"| `{operator.name}` | {summary} | {' | '.join(examples)} |"


def _code(source: str) -> str:
    """A table cell holds one line, and Markdown reads its own marks even inside `<pre>`."""
    marks = {ord(mark): f"&#{ord(mark)};" for mark in "|*_`[\\"}
    return "<pre>" + html.escape(source, quote=False).translate(marks).replace("\n", "<br>") + "</pre>"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
