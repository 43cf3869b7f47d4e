"""Makes typer flags from the option groups, so that each option is declared once."""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from calibrate.cli.console import speak_json
from calibrate.errors import CalibrationError
from calibrate.settings.config import find_config
from calibrate.settings.options import Options, flag_name
from calibrate.settings.values import OptionGroup

Flags = dict[str, Any]
"""The options that were given on the command line, still as text."""

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Out = Annotated[Path | None, typer.Option("--out", metavar="PATH", help="Write the JSON to this file.")]
Reports = Annotated[
    list[str] | None,
    typer.Option(
        "--report",
        metavar="FILE",
        help="Also write FILE.html, .md or .xml, or FORMAT=PATH for html, markdown, junit or github.",
    ),
]


# Any other single value may be overridden by a later one, as scripts do. A folder is no input.
_INPUT_FILES = [
    name
    for name, field in Options.model_fields.items()
    if field.annotation == Path | None and name not in ("store", "repos")
]


def one_file(flag: str, given: Sequence[str | Path]) -> str:
    """A second file reads as "use both", so dropping the first would measure less than was asked."""
    if len({os.path.realpath(path) for path in given}) > 1:
        raise CalibrationError(
            "usage", f"--{flag} takes one file, and was given {' and '.join(map(str, given))}. Name one."
        )
    return str(given[-1])


def with_flags(
    *sources: type[OptionGroup] | str, first: Sequence[str] = ()
) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Give a command the flags of whole groups and of single fields, gathered in its `flags` parameter.

    The `first` of them open the help, with the command's own options. The others follow in their groups' panels.
    """
    given = (
        name for source in sources for name in ([source] if isinstance(source, str) else _fields(source))
    )
    names = [*dict.fromkeys([*first, *given])]
    switches = [name for name in names if Options.model_fields[name].annotation is bool]

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        @wraps(command)
        def gathering(**given: Any) -> int:
            flags = {name: value for name in names if (value := given.pop(name)) not in (None, [])}
            flags |= {name: one_file(flag_name(name), flags[name]) for name in _INPUT_FILES if name in flags}
            flags |= {name: False for name in switches if given.pop(f"no_{name}", None)}
            if "progress" in names and "progress" not in flags:
                with suppress(CalibrationError):  # The command itself says what is wrong with its config.
                    if find_config(Path.cwd())[1].get("progress") == "json":
                        speak_json()
            return command(flags=flags, **given)

        own = inspect.signature(command).parameters.values()
        parameters = [
            *(_parameter(name, in_panel=False) for name in first),
            *(_parameter(name, in_panel=True) for name in names[len(first) :]),
            *(each.replace(kind=each.KEYWORD_ONLY) for each in own if each.name != "flags"),
            *map(_negation, switches),
        ]
        gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathering.__annotations__ = {each.name: each.annotation for each in parameters}
        return gathering

    return decorate


def _fields(group: type[OptionGroup]) -> list[str]:
    """Its own before those that it inherits."""
    return sorted(group.model_fields, key=lambda name: name not in group.__annotations__)


def _parameter(name: str, *, in_panel: bool) -> inspect.Parameter:
    field, flag = Options.model_fields[name], flag_name(name)
    group = next(base for base in Options.__mro__ if name in vars(base).get("__annotations__", ()))
    kind: Any = str | None
    declaration, metavar = f"--{flag}", _metavar(name, field)
    if field.annotation is bool:
        kind = bool | None
    elif get_origin(field.annotation) in (tuple, dict) or name in _INPUT_FILES:
        kind = list[str] | None
    default = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
    shown = f" Default: {default}." if default or (default == 0 and default is not False) else ""
    option = typer.Option(
        declaration,
        help=f"{field.description}{shown}",
        metavar=metavar,
        show_default=False,
        rich_help_panel=group.__doc__ if in_panel else None,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def _negation(name: str) -> inspect.Parameter:
    """`--no-…` switches off what a config file switches on. It is left out of the help, which it would crowd."""
    annotation = Annotated[bool, typer.Option(f"--no-{flag_name(name)}", hidden=True)]
    return inspect.Parameter(
        f"no_{name}", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=annotation
    )


def _leaves(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from _leaves(argument)


def _metavar(name: str, field: FieldInfo) -> str | None:
    leaves = list(_leaves(field.annotation))
    if choices := [value for leaf in leaves if get_origin(leaf) is Literal for value in get_args(leaf)]:
        return "|".join(choices)
    if get_origin(field.annotation) is dict:
        return "CAT=F"
    by_type = {bool: None, Path: "PATH", date: "DATE", int: "N", float: "F"}
    by_ending = next((word for word in ("CMD", "URL") if name.upper().endswith(word)), "TEXT")
    return next((word for kind, word in by_type.items() if kind in leaves), by_ending)
