"""The table of hosts, and how the options and the token pick one."""

import os
import re
from collections.abc import Callable

from calibrate.errors import CalibrationError
from calibrate.forge.gitea import Gitea
from calibrate.forge.github import GitHub
from calibrate.forge.gitlab import GitLab
from calibrate.forge.host import Host
from calibrate.schema.hosted import ForgeName
from calibrate.system.commands import FORGE_TOKEN

HOSTS: dict[ForgeName, type[Host]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}


def connect(
    forge: ForgeName, url: str | None, name: str, write_pause: float | None, note: Callable[[str], None]
) -> Host:
    """`url` is the site's address or its API's."""
    if not (url := url or HOSTS[forge].home):
        raise CalibrationError(
            "usage", f"--forge {forge} needs --forge-url, such as https://git.example.com."
        )
    if not (token := os.environ.get(FORGE_TOKEN, "").strip()):
        raise CalibrationError(
            "usage", f"Set {FORGE_TOKEN} to a token that may push to {name} and open pull requests there."
        )
    site = re.sub(r"/api/v\d$|(?<=^https://)api\.(?=github\.com$|[\w-]+\.ghe\.com$)", "", url.rstrip("/"))
    return HOSTS[forge](site, name, token, write_pause, note)
