"""The `review-calibration` command. Nothing slow is imported before signals are handled."""

import gc
import io
import sys
from typing import TYPE_CHECKING

from calibrate.system.failures import as_error
from calibrate.system.signals import interruptible, uninterrupted

if TYPE_CHECKING:
    import typer


def main() -> int:
    gc.set_threshold(20_000)  # Imports and syntax trees make many objects and little garbage.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    code = dispatch(sys.argv[1:])
    gc.freeze()  # The process is about to end, and collecting all that it imported would only delay that.
    return code


def dispatch(args: list[str]) -> int:
    with interruptible():
        try:
            # An import that is cut short can swallow the signal, or fail with another error.
            with uninterrupted():
                from calibrate.cli import app
            return app.dispatch(args)
        except KeyboardInterrupt as cause:
            from calibrate.cli.app import complain

            return complain(as_error(cause), args)


def build_app() -> "typer.Typer":
    from calibrate.cli import app

    return app.build_app()
