"""Hands a result to the user: on stdout, in files, and as an exit code."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from rich.text import Text

from calibrate.cli.console import say, show, show_json, to_json
from calibrate.errors import CalibrationError, Exit
from calibrate.render.terminal import scorecard
from calibrate.report import Report
from calibrate.scoring.summary import cautions
from calibrate.system.atomic import save

Document = TypeVar("Document")
_EXITS = {"fail": Exit.GATE_FAILED, "inconclusive": Exit.INCONCLUSIVE}


def require_writable(*paths: Path | None) -> None:
    """Checked before anything is paid for."""
    for path in filter(None, paths):
        existing = next(each for each in (path, *path.absolute().parents) if each.exists())
        if existing.is_dir() == (existing == path) or not os.access(existing, os.W_OK):
            raise CalibrationError(
                "usage", f"Cannot write a file at {path}. Name one in a folder that you can write to."
            )


def emit(
    document: Document, lines: Callable[[Document], Iterable[Text]], as_json: bool, out: Path | None = None
) -> None:
    if out:
        save(out, to_json(document))
    if as_json:
        show_json(document)
    else:
        show(lines(document))


def deliver(report: Report, as_json: bool, out: Path | None) -> int:
    if as_json:  # The scorecard shows these itself.
        for caution in cautions(report):
            say(f"note: {caution}")
    emit(report, scorecard, as_json, out)
    return _EXITS.get(report.verdict, Exit.PASS)
