"""A command line as the user typed it, made ready to run somewhere else with no shell."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.system.redaction import learn_secrets

# These point git at one repository. A hook passes them down; no scratch checkout may inherit them.
_GIT_LOCATION_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
FORGE_TOKEN = "REVIEW_CALIBRATION_FORGE_TOKEN"
"""The variable. No child process is given its value."""
_WORKSPACE_VARIABLES = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SHELL_OPERATOR = re.compile(r"(?<!\S)(?:\d?[<>]|[|&;])[|&<>]*|&&|\|\|")
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|(ba|z|da)?sh|node|ruby|perl")


def split_command(line: str, option: str) -> list[str]:
    learn_secrets(line)
    try:
        argv = shlex.split(line)
    except ValueError as error:
        raise CalibrationError("usage", f"{option} cannot be split: {error}. Check its quotes.") from None
    if not argv:
        raise CalibrationError("usage", f"{option} is empty. Give a command.")
    operator = _SHELL_OPERATOR.search(_QUOTED.sub("_", line))
    if operator or re.match(r"[A-Za-z_]\w*=", argv[0]):
        found = operator.group() if operator else argv[0].partition("=")[0] + "=…"
        suggested = "sh -c 'COMMAND'" if operator else "env COMMAND"
        raise CalibrationError(
            "usage",
            f'{option} runs with no shell, so `{found}` would not do what you mean. Use: {option} "{suggested}"',
        )
    return argv


def anchored(argv: Sequence[str], cwd: Path, *, script: bool) -> list[str]:
    """Pin the program, and with `script` an interpreter's script, to what they name from `cwd`.

    Links are left alone: a virtual environment's `python` is one.
    """
    pinned = list(argv)
    if "/" in pinned[0]:
        program = os.path.abspath(cwd / os.path.expanduser(pinned[0]))
        pinned[0] = program if os.path.exists(program) else pinned[0]
    index = script_position(pinned) if script else None
    if index is not None and os.path.isfile(cwd / pinned[index]):
        pinned[index] = os.path.abspath(cwd / pinned[index])
    return pinned


def is_interpreter(program: str) -> bool:
    return bool(_INTERPRETER.fullmatch(os.path.basename(program)))


def script_position(argv: Sequence[str]) -> int | None:
    """Where the script is in a command that starts an interpreter."""
    if is_interpreter(argv[0]):
        for index, argument in enumerate(argv[1:], 1):
            if argument in ("-c", "-m"):
                return None
            if not argument.startswith("-"):
                return index
    return None


def user_command(line: str, option: str, cwd: Path) -> list[str]:
    """A reviewer, judge or planter: it belongs to the user's present tree, not to the commit under test."""
    argv = anchored(split_command(line, option), cwd, script=True)
    if shutil.which(argv[0], path=child_environment(cwd)["PATH"]) is None:
        exists = "/" in argv[0] and os.path.isfile(argv[0])
        cause = (
            "is not executable; run `chmod +x` on it" if exists else "was not found; check its name and PATH"
        )
        raise CalibrationError("usage", f"{option} cannot start: `{argv[0]}` {cause}.")
    return argv


def fill_placeholders(argv: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Other braces are left alone, and a value is never scanned again."""
    return [re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), word) for word in argv]


def inherited_environment() -> dict[str, str]:
    """The user's environment, less the forge token and what points at their repository."""
    dropped = {*_GIT_LOCATION_VARIABLES, FORGE_TOKEN, "OLDPWD", "INIT_CWD", "_"}
    return {name: value for name, value in os.environ.items() if name not in dropped}


def child_environment(cwd: Path, workspace: Path | None = None) -> dict[str, str]:
    """For a command that the user gave in `cwd`, and that runs somewhere else."""
    env = inherited_environment()
    entries = env.get("PATH", os.defpath).split(os.pathsep)
    env["PATH"] = os.pathsep.join(os.path.abspath(cwd / entry) for entry in entries)
    if workspace is not None:
        env.update({name: str(workspace) for name in _WORKSPACE_VARIABLES if name in env})
    return env
