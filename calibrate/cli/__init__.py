"""The `review-calibration` command."""

import gc
import io
import os
import sys
import traceback
from importlib import import_module
from importlib.metadata import version

import typer

from calibrate.cli.console import error_document, say, show_json
from calibrate.errors import CalibrationError, Exit
from calibrate.system.signals import interruptible
from calibrate.system.text import redact

NAME = "review-calibration"
# By module and name, so that a command imports only what it needs.
COMMANDS = {
    "run": "measure:run",
    "demo": "measure:demo",
    "plan": "measure:plan",
    "compare": "stored:compare",
    "review": "review:review",
    "merge": "stored:merge",
    "rescore": "stored:rescore",
    "report": "publishing:report",
    "comment": "publishing:comment",
    "parse": "examine:parse",
    "check-judge": "examine:check_judge",
    "recover": "measure:recover",
    "schema": "publishing:schema",
}
GROUPS = {"triage": "triage:app", "runs": "runs:app"}


def build_app(only: str | None = None) -> typer.Typer:
    """With all commands, unless `only` names one."""
    app = typer.Typer(
        help="Reviews the code reviewer: plants known bugs in a real commit and measures what it catches. "
        f"Start with `{NAME} demo`. Options with no command mean `run`; --version prints the version.",
        add_completion=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        callback=lambda: None,  # Without one, typer would take a lone command for the whole program.
    )
    known = {**COMMANDS, **GROUPS}
    for name in [only] if only in known else known:
        module, _, attribute = known[name].partition(":")
        target = getattr(import_module(f"{__name__}.{module}"), attribute)
        if name in GROUPS:
            app.add_typer(target, name=name)
        else:
            app.command(name)(target)
    return app


def main() -> int:
    gc.set_threshold(20_000)  # Imports and syntax trees make many objects and little garbage.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    code = dispatch(sys.argv[1:])
    gc.freeze()  # The process is about to end, and collecting all that it imported would only delay that.
    return code


def dispatch(args: list[str]) -> int:
    if args == ["--version"]:
        print(f"{NAME} {version(NAME)}")
        return Exit.PASS
    if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h")):
        args = ["run", *args]
    try:
        return _invoke(args)
    except CalibrationError as error:
        say(f"error: {redact(error.message)}")
        if "--json" in args:
            show_json(error_document(error))
        return Exit.COULD_NOT_MEASURE


def _sentence(message: str) -> str:
    text = " ".join(message.replace("Value error, ", "").split())
    return text if text.endswith((".", "?")) else f"{text}."


def _invoke(args: list[str]) -> int:
    """Every failure leaves here as a `CalibrationError`: typer's own exit 2 would read as a failed gate."""
    command = typer.main.get_command(build_app(args[0]))
    try:
        with interruptible(), command.make_context(NAME, list(args)) as context:
            return int(command.invoke(context) or 0)
    except typer.Exit as stop:
        return stop.exit_code
    except (KeyboardInterrupt, typer.Abort):
        raise CalibrationError("interrupted", "Interrupted before a result was reached.") from None
    except typer.TyperException as error:
        depth = (
            2
            if args[0] in GROUPS and args[1:2] and args[1].isalpha()
            else int(args[0] in {*COMMANDS, *GROUPS})
        )
        topic = " ".join([NAME, *args[:depth]])
        raise CalibrationError(
            "usage", f"{_sentence(error.format_message())} See `{topic} --help`."
        ) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.COULD_NOT_MEASURE
    except OSError as error:
        raise CalibrationError(
            "system", f"{error}. Check that path, its permissions and the free space."
        ) from None
    except CalibrationError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise CalibrationError(
            "internal",
            f"A fault in {NAME}; please report it. {type(error).__name__}: {error} ({place.filename}:{place.lineno})",
        ) from error
