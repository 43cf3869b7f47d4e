"""GitHub Actions workflow commands, such as `::warning file=...::`."""

import re

from calibrate.findings.files import FileIndex
from calibrate.findings.limits import check_count
from calibrate.findings.values import Records

_COMMAND = re.compile(r"^[ \t]*+::(error|warning|notice)(?:[ \xa0]|(?=::))((?:[^:\n]|:(?!:))*+)::(.*)", re.M)
_COMMAND_ESCAPE = re.compile("%(0A|0D|3A|2C|25)")


def commands(text: str) -> Records:
    def decoded(value: str) -> str:
        return _COMMAND_ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)

    found: Records = []
    for command in _COMMAND.finditer(text) if "::" in text else ():
        pairs = (pair.partition("=") for pair in command[2].split(","))
        properties = {name.strip(): decoded(value) for name, _, value in pairs}
        # A notice with no file reports progress.
        if "file" in properties or command[1] != "notice":
            found.append({**properties, "severity": command[1], "message": decoded(command[3])})
            check_count(len(found))
    return found


def records(text: str, tree: FileIndex) -> Records | None:
    """Commands that name no file may be a log beside a review in another format."""
    found = commands(text)
    return found if any("file" in record for record in found) else None


def is_about_a_whole_file(command: dict[str, object]) -> bool:
    """A step that has something to say about the run pins it to the top of a file."""
    return command.get("line") in (None, "0", "1") and not command.keys() & {"col", "endLine"}
