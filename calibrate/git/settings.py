"""The user's git settings as a reviewer gets them: without those that change what a diff shows."""

import os
from pathlib import Path

from calibrate.git.client import Git

# Included files are listed with the rest, so the lines that name them are not needed.
_WITHHELD = ("diff.", "color.", "pager.", "core.pager", "include.", "includeif.")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def plain_diff_environment(root: Path, file: Path) -> dict[str, str]:
    """Copy the settings that hold at `root` to `file`, and return the variables that make git use it.

    A repository's own config cannot unset `diff.external`, and the rest, such as a proxy, is still needed.
    """
    fields = Git(root).names("config", "--list", "--show-scope", "-z")
    kept = (
        config_entry(setting)
        for scope, setting in zip(fields[::2], fields[1::2], strict=True)
        if scope != "local" and not setting.startswith(_WITHHELD)
    )
    file.write_bytes(os.fsencode("".join(kept)))
    return {
        "GIT_CONFIG_GLOBAL": str(file),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": "0",
        "GIT_PAGER": "cat",
    }


def config_entry(setting: str) -> str:
    key, has_value, value = setting.partition("\n")
    group, _, name = key.rpartition(".")
    section, has_subsection, subsection = group.partition(".")
    header = f'{section} "{subsection.translate(_ESCAPES)}"' if has_subsection else section
    return f"[{header}]\n\t{name}" + (f' = "{value.translate(_ESCAPES)}"\n' if has_value else "\n")
