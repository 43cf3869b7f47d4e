"""The `review-calibration` command."""

import io
import os
import sys
import traceback
from collections.abc import Callable
from importlib.metadata import version

import typer

from calibrate.cli import examine, measure, publishing, review, runs, stored, triage
from calibrate.cli.console import say, show_json
from calibrate.errors import CalibrationError, Exit
from calibrate.system.signals import interruptible
from calibrate.text import redact

NAME = "review-calibration"
COMMANDS: dict[str, Callable[..., int]] = {
    "run": measure.run,
    "demo": measure.demo,
    "plan": measure.plan,
    "recover": measure.recover,
    "compare": stored.compare,
    "merge": stored.merge,
    "rescore": stored.rescore,
    "report": publishing.report,
    "comment": publishing.comment,
    "schema": publishing.schema,
    "review": review.review,
    "parse": examine.parse,
    "check-judge": examine.check_judge,
}
GROUPS = {"triage": triage.app, "runs": runs.app}


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Reviews the code reviewer: plants known bugs in a real commit and measures what it catches. "
        f"Start with `{NAME} demo`. Options with no command mean `run`; --version prints the version.",
        add_completion=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for name, command in COMMANDS.items():
        app.command(name)(command)
    for name, group in GROUPS.items():
        app.add_typer(group, name=name)
    return app


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    return dispatch(sys.argv[1:])


def dispatch(args: list[str]) -> int:
    if args == ["--version"]:
        print(f"{NAME} {version(NAME)}")
        return Exit.PASS
    if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h")):
        args = ["run", *args]
    try:
        return _invoke(args)
    except CalibrationError as error:
        message = redact(error.message)
        say(f"error: {message}")
        if "--json" in args:
            show_json({"error": {"code": error.code, "message": message}})
        return Exit.COULD_NOT_MEASURE


def _sentence(message: str) -> str:
    text = " ".join(message.replace("Value error, ", "").split())
    return text if text.endswith((".", "?")) else f"{text}."


def _invoke(args: list[str]) -> int:
    """Every failure leaves here as a `CalibrationError`: typer's own exit 2 would read as a failed gate."""
    command = typer.main.get_command(build_app())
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
