"""Where CI can get the very code that is running. The tool is on no index, so its name alone is never installed."""

import json
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from calibrate.errors import CalibrationError
from calibrate.git.remote import without_credentials
from calibrate.git.repository import Repository

_PACKAGES = ("calibrate", "mutants", "judges")
# A runner has no ssh key and none of this machine's files. No character here means anything to a CI.
_REACHABLE = re.compile(r"(git\+)?https?://[\w.~:/@%+=#-]+", re.ASCII)


def own_source() -> str | None:
    try:
        origin = json.loads(metadata.distribution("review-calibration").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    return pinned_source(origin, Path(__file__).parents[2])


def pinned_source(origin: dict[str, Any], installed: Path) -> str | None:
    """An address for pip, from the installer's record (PEP 610). `installed` holds the running packages."""
    url, vcs, source = origin.get("url", ""), origin.get("vcs_info", {}), None
    if url.startswith("file:") and "archive_info" not in origin:
        with suppress(CalibrationError, OSError):  # The clone may be gone.
            source = _pushed(Path(url2pathname(urlsplit(url).path)), vcs.get("commit_id", "HEAD"), installed)
    elif vcs.get("vcs") == "git":
        source = f"git+{without_credentials(url)}@{vcs['commit_id']}"
        source += f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    elif digest := origin.get("archive_info", {}).get("hashes", {}).get("sha256"):
        source = f"{without_credentials(url)}#sha256={digest}"
    return source if source and _REACHABLE.fullmatch(source) else None


def _pushed(folder: Path, ref: str, installed: Path) -> str | None:
    """The clone may have been edited or pulled since, so its commit counts only if it holds what is installed."""
    clone = Repository.find(folder)
    commit = clone.commit(ref).id
    files = {
        path: each.blob for path, each in clone.entries(commit).items() if path.split("/")[0] in _PACKAGES
    }
    paths = [str(installed / path) for path in files]
    if not files or clone.git.text("hash-object", "--no-filters", "--", *paths).split() != [*files.values()]:
        return None
    for remote in clone.git.text("remote").split():
        address = f"git+{without_credentials(clone.git.text('remote', 'get-url', '--', remote))}@{commit}"
        if _REACHABLE.fullmatch(address) and clone.git(
            "for-each-ref", "--contains", commit, f"refs/remotes/{remote}"
        ):
            return address
    return None
