"""The table of commands, and the way into one."""

import keyword
import os
import sys
from importlib import import_module
from importlib.metadata import version
from itertools import pairwise

import typer

from calibrate.cli.console import error_document, say_error, show_json, speak_json
from calibrate.errors import CalibrationError, Exit
from calibrate.system.failures import as_error
from calibrate.system.signals import uninterrupted

NAME = "review-calibration"
# Each is the function, or for a group the `app`, of its file in `commands/`. Only the one that runs is imported.
PANELS = {
    "Set up and measure": ("demo", "init", "plan", "import", "run"),
    "Choose a reviewer": ("compare", "rank", "pool"),
    "Improve a reviewer": ("misses", "split", "triage"),
    "Use in CI": ("report", "comment", "merge", "classify"),
    "Work with stored runs": ("runs", "rescore", "serve", "recover"),
    "Try one part": ("review", "parse", "check-judge", "schema"),
}
COMMANDS = {name: panel for panel, names in PANELS.items() for name in names}
GROUPS = ("triage", "runs")


def build_app(only: str | None = None) -> typer.Typer:
    """With all commands, unless `only` names one."""
    app = typer.Typer(
        help="Reviews the code reviewer: plants known bugs in a real commit and measures what it catches. "
        f"Start with `{NAME} demo`. Options with no command mean `run`; --version prints the version.",
        add_completion=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        callback=lambda: None,  # Without one, typer would take a lone command for the whole program.
    )
    for name in [only] if only in COMMANDS else COMMANDS:
        function = name.replace("-", "_") + "_" * keyword.iskeyword(name)
        module = import_module(f"calibrate.cli.commands.{function}")
        if name in GROUPS:
            app.add_typer(module.app, name=name, rich_help_panel=COMMANDS[name])
        else:
            app.command(name, rich_help_panel=COMMANDS[name])(getattr(module, function))
    return app


def dispatch(args: list[str]) -> int:
    if args == ["--version"]:
        print(f"{NAME} {version(NAME)}")
        return Exit.PASS
    if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h")):
        args = ["run", *args]
    # Before the arguments are parsed, so that a mistake in them is an event too.
    if "--progress=json" in args or ("--progress", "json") in pairwise(args):
        speak_json()
    try:
        return _invoke(args)
    except CalibrationError as error:
        return complain(error, args)


def complain(error: CalibrationError, args: list[str]) -> int:
    say_error(error)
    if "--json" in args:
        show_json(error_document(error))
    return Exit.COULD_NOT_MEASURE


def _sentence(message: str) -> str:
    text = " ".join(message.replace("Value error, ", "").split())
    return text if text.endswith((".", "?")) else f"{text}."


def _unlabel_switches(command: object) -> None:
    """typer shows `<bool>` beside a switch, as if it took a value."""
    for option in getattr(command, "params", ()):
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _unlabel_switches(each)


def _invoke(args: list[str]) -> int:
    """Every failure leaves here as a `CalibrationError`: typer's own exit 2 would read as a failed gate."""
    with uninterrupted():  # It imports the command.
        command = typer.main.get_command(build_app(args[0]))
    _unlabel_switches(command)
    try:
        with command.make_context(NAME, list(args)) as context:
            return int(command.invoke(context) or 0)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.Abort:
        raise as_error(KeyboardInterrupt()) from None
    except typer.TyperException as error:
        depth = 2 if args[0] in GROUPS and args[1:2] and args[1].isalpha() else int(args[0] in COMMANDS)
        topic = " ".join([NAME, *args[:depth]])
        raise CalibrationError(
            "usage", f"{_sentence(error.format_message())} See `{topic} --help`."
        ) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.COULD_NOT_MEASURE
    except (KeyboardInterrupt, Exception) as cause:
        raise as_error(cause) from None
