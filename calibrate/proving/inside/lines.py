"""Which tests reach which lines."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


def start_tracer(paths: Iterable[str]) -> Any:
    """None where `coverage` cannot be loaded. Then every test runs for every plant."""
    sys.path.append(os.path.join(os.path.dirname(os.path.dirname(__file__)), "libraries"))
    try:
        import coverage

        tracer = coverage.Coverage(data_file=None, config_file=False, include=list(paths))
        tracer.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer", "already-imported"])
        # The `sysmon` core, the default from Python 3.14, credits a line to its first test only.
        os.environ["COVERAGE_CORE"] = "ctrace"
        with suppress(coverage.CoverageException):  # Older versions have only the variable.
            tracer.set_option("run:core", "ctrace")
        tracer.start()
    except Exception:
        return None
    return tracer


def tests_by_line(tracer: Any, path: str, tests: Iterable[str]) -> dict[int, list[int]]:
    """As indexes into `tests`. -1 stands for a line that ran outside any test, as at import."""
    index = {test: number for number, test in enumerate(tests)}
    contexts = tracer.get_data().contexts_by_lineno(path)
    return {line: [index.get(test, -1) for test in names] for line, names in contexts.items()}
