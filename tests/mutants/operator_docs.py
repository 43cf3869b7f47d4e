"""Write the operator reference from the operators themselves: `python -m tests.mutants.operator_docs`."""

import html
import inspect
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from mutants.catalogue import CATEGORIES
from mutants.language import Language
from mutants.languages import LANGUAGES
from mutants.operator import Operator

PAGE = Path("docs/reference/operators.md")
_INTRODUCTION = """\
# Operators

An operator generates one kind of bug. Each row shows correct code, the bug (plant) made from it, and code that
the operator leaves alone. The examples are also its tests. `python -m tests.mutants.operator_docs` writes this page.

In Python, nothing is planted in logging, printing, message wording, annotations, `TYPE_CHECKING` blocks,
`__repr__`, tuning values such as timeouts, or lines marked `# calibrate: skip`.

A Python plant that would give itself away is excluded as `invalid`. That is one which adds a pyflakes message
(such as an unused import or an undefined name), a stray `pass` or odd layout, or which leaves a nearby comment
naming code that is gone.

In the other languages too, nothing is planted in logging, messages, tuning values, or lines marked
`// calibrate: skip`. The operators that they share are listed once, under [Shared](#shared).
"""


def reference() -> str:
    shared: dict[str, Operator] = {}
    for operator in (operator for each in LANGUAGES for operator in each.operators() if operator.is_shared):
        shared.setdefault(operator.name, operator)
    first, *others = LANGUAGES
    sections = (
        *_section(first),
        "## Shared\n\nEach is shown in the first language that has it.\n",
        *_tables(list(shared.values())),
        *(row for each in others for row in _section(each)),
    )
    return "\n".join((_INTRODUCTION, *sections))


def _section(language: Language) -> Iterator[str]:
    if operators := language.operators():
        yield f"## {' and '.join(language.names)}\n"
        if shared := ", ".join(f"`{each.name}`" for each in operators if each.is_shared):
            listed = f"[Shared operators](#shared): {shared}."
            yield textwrap.fill(listed, 110, break_on_hyphens=False) + "\n"
            # The docstring of the language's class says what else it spares.
            if notes := type(language).__doc__:
                yield inspect.cleandoc(notes) + "\n"
        yield from _tables([each for each in operators if not each.is_shared])


def _tables(operators: Sequence[Operator]) -> Iterator[str]:
    for category in CATEGORIES:
        if rows := [_row(operator) for operator in operators if operator.category == category]:
            yield f"### {category}\n"
            yield "| Operator | Mistake | Correct | Planted | Left alone |\n|---|---|---|---|---|"
            yield "\n".join(rows) + "\n"


def _row(operator: Operator) -> str:
    summary = " ".join(operator.summary.split()).replace("|", "\\|")
    examples = map(_code, (*operator.fires, operator.spares))
    return f"| `{operator.name}` | {summary} | {' | '.join(examples)} |"


def _code(source: str) -> str:
    """A table cell holds one line, and Markdown reads its own marks even inside `<pre>`."""
    marks = {ord(mark): f"&#{ord(mark)};" for mark in "|*_`[\\"}
    return "<pre>" + html.escape(source, quote=False).translate(marks).replace("\n", "<br>") + "</pre>"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
