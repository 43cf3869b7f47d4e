"""Hands a result to the user: on stdout, in files, and as an exit code."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, Self, TypeVar

from rich.text import Text

from calibrate.cli.console import error_document, say, show, show_json, speaks_json, to_json
from calibrate.cli.protected_paths import Target, require_safe_outputs
from calibrate.errors import CalibrationError, Exit
from calibrate.render.checks import Result
from calibrate.render.compare import comparison_lines
from calibrate.render.formats import BY_SUFFIX, RENDERERS
from calibrate.render.scorecard import scorecard
from calibrate.schema.failure import Failure
from calibrate.schema.report import Report
from calibrate.schema.unfinished import UNFINISHED
from calibrate.scoring.cautions import cautions
from calibrate.settings.options import Options
from calibrate.system.atomic import save
from calibrate.system.failures import as_error
from calibrate.system.signals import uninterrupted

Document = TypeVar("Document")
EXITS = {"fail": Exit.GATE_FAILED, "regressed": Exit.GATE_FAILED, "inconclusive": Exit.INCONCLUSIVE}


class Outputs:
    """`--out` and `--report`. Making one checks the paths; the work goes in its `with` block.

    Earlier results are voided as the block starts, since a killed command could not do that later.
    """

    def __init__(
        self,
        options: Options,
        as_json: bool,
        out: Path | None,
        reports: Sequence[str] | None,
        *,
        reads: Sequence[str] = (),
        kind: Literal["report", "comparison", "ranking"] = "report",
    ) -> None:
        wanted = [(kind, out), *map(_rendering, reports or ())]
        targets = [Target(name, path) for name, path in wanted if path]
        require_safe_outputs(targets, options, reads)
        # Followed once: a link such as /dev/stdout leads elsewhere after its file has been replaced.
        self._targets = [Target(name, path.resolve() if path.is_file() else path) for name, path in targets]
        self._annotate = ("github", None) in wanted
        self._as_json = as_json
        self._earlier: dict[Path, bytes] = {}

    def __enter__(self) -> Self:
        with uninterrupted():
            for target in self._targets:
                if target.path.is_file() and (data := target.path.read_bytes()):
                    self._earlier[target.path] = data
                    _void(target, UNFINISHED)
        return self

    def __exit__(self, _kind: object, cause: BaseException | None, _trace: object) -> None:
        # A closed pipe says nothing about the result, which is in the files if there is one.
        if cause is None or isinstance(cause, BrokenPipeError):
            return
        failure = Failure(**error_document(as_error(cause))["error"])
        with uninterrupted():
            for target in self._targets:
                if failure.code == "usage" and target.path in self._earlier:
                    save(target.path, self._earlier[target.path])
                else:
                    _void(target, failure)
        self._log(failure)

    def write(self, result: Result) -> None:
        for kind, path in self._targets:
            save(path, _rendered(kind, result))
        self._log(result)

    def deliver(self, report: Report) -> int:
        self.write(report)
        if self._as_json:  # The scorecard shows these itself.
            for caution in cautions(report):
                say(f"note: {caution}")
        emit(report, _report_lines, self._as_json)
        return EXITS.get((report.comparison or report).verdict, Exit.PASS)

    def _log(self, result: Result) -> None:
        if self._annotate and self._as_json and speaks_json():
            say(_rendered("github", result))
        elif self._annotate:
            (sys.stderr if self._as_json else sys.stdout).write(_rendered("github", result))


def _report_lines(report: Report) -> Iterable[Text]:
    if report.comparison is None:
        return scorecard(report)
    own = [] if report.stopped_early else [*scorecard(report), Text()]
    return [*own, *comparison_lines(report.comparison)]


def _rendering(text: str) -> tuple[str, Path | None]:
    name, _, path = text.partition("=")
    if name in RENDERERS and (path or name == "github"):  # Annotations are read from the log.
        return name, Path(path) if path else None
    if Path(text).suffix in BY_SUFFIX and not path:
        return BY_SUFFIX[Path(text).suffix], Path(text)
    raise CalibrationError(
        "usage", f"--report {text}: write FORMAT=PATH, with one of {', '.join(RENDERERS)}."
    )


def page_path(text: str) -> Path:
    """`--report` of a command that has no other format than HTML."""
    if text.startswith("html=") or BY_SUFFIX.get(Path(text).suffix) == "html":
        kind, path = _rendering(text)
        if kind == "html" and path:
            return path
    raise CalibrationError("usage", f"--report {text}: this command writes only a page. Give FILE.html.")


def _rendered(kind: str, result: Result) -> str:
    if kind in RENDERERS:
        # These tell what the exit code does.
        return RENDERERS[kind]((result.comparison or result) if isinstance(result, Report) else result)
    return to_json({"error": result.model_dump()} if isinstance(result, Failure) else result)


def _void(target: Target, failure: Failure) -> None:
    try:
        save(target.path, _rendered(target.kind, failure))
    except OSError:
        if target.path.is_file():  # Removing a file needs no free space.
            target.path.resolve().unlink()


def emit(document: Document, lines: Callable[[Document], Iterable[Text]], as_json: bool) -> None:
    if as_json:
        show_json(document)
    else:
        show(lines(document))
