"""Releases up to 50bc189 kept commands whole. A document of theirs is opened with names in their place."""

import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from calibrate.schema.naming import command_name, is_abridged, shortened
from calibrate.system.redaction import secrets_of, without

_BOT = re.compile(r"bot \S+ on \w+")
_READER = re.compile(r"command:(.*) \[[^\[\]]*\]", re.DOTALL)
_WITNESS = re.compile(
    r"(.*) (?:exited with code \d+|timed out|ran out of memory|was ended by signal .*|printed more than \d+ MB)",
    re.DOTALL,
)
# A suite's fingerprint must stay as it is. A plan needs its options to resume, and is never shared.
_UNTOUCHED = {"options", "file", "original", "mutated", "defect", "description"}


def name_commands(document: dict[str, Any]) -> None:
    commands = {each for each in _commands(document) if not is_abridged(each)}
    names = {command: name for command in commands if (name := command_name(command)) != command}
    if not names:
        return
    secrets = frozenset(secret for command in names for secret in secrets_of(command))
    # Rankings and warnings spell a long command with its middle left out.
    names = {shortened(command): shortened(name) for command, name in names.items()} | names
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    document.update(
        _rewritten(document, lambda text: without(pattern.sub(lambda found: names[found[0]], text), secrets))
    )


def _commands(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        said = {key: each for key, each in value.items() if isinstance(each, str)}
        if "reviewCmd" in said and not _BOT.fullmatch(said["reviewCmd"]):
            yield said["reviewCmd"]
        if said.get("name") == "command" and "model" in said:
            yield said["model"]
        if " " in said.get("planter", ""):
            yield said["planter"]
        if line := _own_witness(value):
            yield line
        for key, pattern in (("reader", _READER), ("witnessedBy", _WITNESS)):
            if found := pattern.fullmatch(said.get(key, "")):
                yield found[1]
        value = [each for key, each in value.items() if key != "findings"]
    for each in value if isinstance(value, list) else ():
        if isinstance(each, dict | list):
            yield from _commands(each)


def _own_witness(plant: dict[str, Any]) -> str | None:
    match plant.get("witness"):
        case {"cmd": str(program), "args": [*arguments]} if arguments:
            return shlex.join([program, *map(str, arguments)])
        case {"cmd": str(line)}:
            return line
    return None


def _rewritten(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        if (line := _own_witness(value)) and change(line) != line:
            value = value | {"witness": {"cmd": line}}
        return {key: each if key in _UNTOUCHED else _rewritten(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_rewritten(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
