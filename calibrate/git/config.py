"""Config files that take the place of the user's, for a reviewer's git or for one call to a remote."""

import os
from collections.abc import Iterable
from pathlib import Path

from calibrate.git.client import NO_USER_CONFIG, Git

# Included files are listed with the rest, so the lines that name them are not needed.
_WITHHELD = ("diff.", "color.", "pager.", "core.pager", "include.", "includeif.")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def plain_diff_environment(root: Path, file: Path) -> dict[str, str]:
    """Copy the settings that hold at `root` to `file`, and return the variables that make git use it.

    A repository's own config cannot unset `diff.external`, and the rest, such as a proxy, is still needed.
    """
    fields = Git(root).names("config", "--list", "--show-scope", "-z")
    kept = (
        setting
        for scope, setting in zip(fields[::2], fields[1::2], strict=True)
        if scope != "local" and not setting.startswith(_WITHHELD)
    )
    return {**use_config(file, kept), "GIT_PAGER": "cat"}


def use_config(file: Path, settings: Iterable[str]) -> dict[str, str]:
    """Write the settings, each a key, a line feed and a value. Returns the variables that make git use only them."""
    file.write_bytes(os.fsencode("".join(map(_entry, settings))))
    return {**NO_USER_CONFIG, "GIT_CONFIG_GLOBAL": str(file)}


def _entry(setting: str) -> str:
    key, has_value, value = setting.partition("\n")
    group, _, name = key.rpartition(".")
    section, has_subsection, subsection = group.partition(".")
    header = f'{section} "{subsection.translate(_ESCAPES)}"' if has_subsection else section
    return f"[{header}]\n\t{name}" + (f' = "{value.translate(_ESCAPES)}"\n' if has_value else "\n")
