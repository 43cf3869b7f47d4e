"""Hands a result to the user: on stdout, in files, and as an exit code."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from rich.text import Text

from calibrate.cli.console import error_document, say, show, show_json, to_json
from calibrate.errors import CalibrationError, Exit
from calibrate.records.failure import Failure
from calibrate.records.report import Report
from calibrate.render.checks import Result
from calibrate.render.formats import BY_SUFFIX, RENDERERS
from calibrate.render.terminal import scorecard
from calibrate.scoring.summary import cautions
from calibrate.settings.options import Options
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


def require_spared(options: Options, *outputs: Path | None) -> None:
    inputs = [
        path for path in (options.plants_file, options.suite, options.judge_pairs, options.decisions) if path
    ]
    for output in filter(None, outputs):
        if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
            raise CalibrationError(
                "usage", f"{output} is an input of this command, and would be lost. Name another file."
            )


@contextmanager
def voided_on_failure(out: Path | None) -> Iterator[None]:
    """An earlier run's pass must not stand at `--out` for one that could not measure."""
    try:
        yield
    except CalibrationError as error:
        if out:
            save(out, to_json(error_document(error)))
        raise


class Renderings:
    """`--report`: other formats, written as the command ends. Checked before anything is paid for."""

    def __init__(self, wanted: list[str] | None, as_json: bool) -> None:
        self._targets = [self._target(text) for text in wanted or ()]
        self.paths = [path for _, path in self._targets]
        require_writable(*self.paths)
        self._stream = sys.stderr if as_json else sys.stdout

    @staticmethod
    def _target(text: str) -> tuple[str, Path | None]:
        name, _, path = text.partition("=")
        if name in RENDERERS and (path or name == "github"):  # Annotations are read from the log.
            return name, Path(path) if path else None
        if Path(text).suffix in BY_SUFFIX and not path:
            return BY_SUFFIX[Path(text).suffix], Path(text)
        raise CalibrationError(
            "usage", f"--report {text}: write FORMAT=PATH, with one of {', '.join(RENDERERS)}."
        )

    def write(self, result: Result) -> None:
        for name, path in self._targets:
            if path:
                save(path, RENDERERS[name](result))
            else:
                self._stream.write(RENDERERS[name](result))

    def __enter__(self) -> "Renderings":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        # An earlier run's green report must not be left standing for one that could not measure.
        if isinstance(error, CalibrationError):
            self.write(Failure(**error_document(error)["error"]))


def emit(
    document: Document, lines: Callable[[Document], Iterable[Text]], as_json: bool, out: Path | None = None
) -> None:
    if out:
        save(out, to_json(document))
    if as_json:
        show_json(document)
    else:
        show(lines(document))


def deliver(report: Report, as_json: bool, out: Path | None, renderings: Renderings) -> int:
    if as_json:  # The scorecard shows these itself.
        for caution in cautions(report):
            say(f"note: {caution}")
    emit(report, scorecard, as_json, out)
    renderings.write(report)
    return _EXITS.get(report.verdict, Exit.PASS)
