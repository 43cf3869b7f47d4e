"""The clones of the repositories that a public benchmark reviews: finding them, and fetching what they lack."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from calibrate.errors import CalibrationError
from calibrate.git.client import Git
from calibrate.git.remote import NO_PROMPT
from calibrate.git.repository import Repository
from calibrate.schema.public import PullRequest
from calibrate.system import process
from calibrate.system.commands import inherited_environment
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.text import clip, tail

JOBS, CONTACT_SECONDS, TRANSFER_SECONDS = 4, 60, 3600

NO_REPOSITORY = "its repository is gone or cannot be reached"
NO_COMMIT = "one of its commits is gone or cannot be fetched"
NO_FILES = "the clone lacks some of its files"

_MARK = "review-calibration.clone"
# Commits alone give the merge base. Trees and files are fetched for that and for the head.
_OUR_SETTINGS = {
    _MARK: "true",
    "remote.origin.promisor": "true",
    "remote.origin.partialclonefilter": "tree:0",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")


class Wanted(NamedTuple):
    pull_request: PullRequest
    head: str


class Missing(NamedTuple):
    """Why a pull request cannot be shown."""

    reason: str
    said: str = ""
    """git's own words."""


Found = str | Missing
"""A pull request's merge base, or why it cannot be shown."""


@dataclass(frozen=True)
class Clones:
    root: Path
    """It holds them as OWNER/NAME, bare or not."""
    _opened: dict[str, Repository] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, cwd: Path, chosen: Path | None) -> "Clones":
        """`chosen` is `--repos`."""
        if chosen:
            return cls((cwd / chosen).resolve())
        cache = os.environ.get("XDG_CACHE_HOME", "")
        return cls(
            Path(
                cache if os.path.isabs(cache) else os.path.expanduser("~/.cache"), "review-calibration/repos"
            )
        )

    def find(self, pull_request: PullRequest) -> Repository | None:
        """None where there is no clone yet. Nothing is fetched."""
        name = pull_request.repository
        if name not in self._opened:
            places = (self.root / name, self.root / f"{name}.git")
            place = next((each for each in places if each.is_file() or any(each.glob("*"))), None)
            if place is None:
                return None
            self._opened[name] = Repository.at(place)
        return self._opened[name]

    def look_up(self, wanted: Wanted) -> Found:
        """From what is here. Nothing is fetched."""
        repo = self.find(wanted.pull_request)
        return _look_up(repo, wanted) if repo else Missing(NO_REPOSITORY)

    def fetch(self, wanted: Sequence[Wanted], listener: Listener) -> dict[Wanted, Found]:
        """Only a repository that lacks something is contacted."""
        groups = defaultdict(list)
        for each in dict.fromkeys(wanted):
            groups[each.pull_request.repository].append(each)
        with listener.progress("Fetching repositories", len(groups)) as advance:
            parts = parallel(self._completed, list(groups.values()), JOBS, advance)
        return {each: found for part in parts for each, found in part.items()}

    def _completed(self, wanted: Sequence[Wanted]) -> dict[Wanted, Found]:
        """They are all of one repository."""
        found, request = {each: self.look_up(each) for each in wanted}, wanted[0].pull_request
        for name in filter(None, [request.mirror, request.repository]):
            if lacking := [each for each in wanted if isinstance(found[each], Missing)]:
                said = self._fetch_from(f"https://github.com/{name}", lacking)
                for each in lacking:
                    now = self.look_up(each)
                    found[each] = now._replace(said=said) if isinstance(now, Missing) else now
        return found

    def _fetch_from(self, address: str, wanted: Sequence[Wanted]) -> str:
        """Returns git's last complaint."""
        request = wanted[0].pull_request
        if repo := self.find(request):
            return _contact(repo.root, address) or _fetch_into(repo, address, wanted)
        place = self.root / request.repository
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            # Made aside and then moved, so that a failure leaves nothing, and two runs can start at once.
            with tempfile.TemporaryDirectory(prefix=".fetching-", dir=self.root) as aside:
                repo = _new_clone(Path(aside, "clone"))
                if said := _contact(repo.root, address):
                    return said
                said = _fetch_into(repo, address, wanted)
                place.parent.mkdir(exist_ok=True)
                try:
                    repo.root.rename(place)
                except OSError:
                    if not self.find(request):
                        raise
                    return self._fetch_from(address, wanted)
                return said
        except OSError as error:
            raise CalibrationError(
                "system",
                f"Cannot make the clone {place}: {error.strerror}. Name another folder with --repos.",
            ) from None


def merge_base(repo: Repository, wanted: Wanted) -> Found:
    """Also where the clone lacks some files."""
    base, git = wanted.pull_request.base, repo.git
    if not all(_has_commit(repo, each) for each in (base, wanted.head)):
        return Missing(NO_COMMIT)
    found = git.attempt("merge-base", base, wanted.head).out.decode().strip()
    # Where history is cut off, git may find an older ancestor than the real one, or none.
    if found != base and git.text("rev-parse", "--is-shallow-repository") == "true":
        return Missing("its merge base is unknown in a shallow clone")
    return found or Missing("its base and head have no common history")


def _look_up(repo: Repository, wanted: Wanted) -> Found:
    base = merge_base(repo, wanted)
    if isinstance(base, Missing):
        return base
    listing = ("rev-list", "--objects", "--no-walk", "--no-object-names", "--missing=print")
    code, out, _ = repo.git.attempt(*listing, base, wanted.head, "--")
    return Missing(NO_FILES) if code or b"?" in out else base


def _has_commit(repo: Repository, commit: str) -> bool:
    """With `--missing`, a partial clone does not go and fetch it."""
    out = repo.git.attempt("rev-list", "--no-walk", "--missing=allow-any", commit, "--").out
    return out.decode().startswith(commit)


def _new_clone(place: Path) -> Repository:
    Git(place.parent)("init", "--quiet", "--bare", "--template=", "--object-format=sha1", place.name)
    repo = Repository.at(place)
    for key, value in _OUR_SETTINGS.items():
        repo.git("config", key, value)
    return repo


def _fetch_into(repo: Repository, address: str, wanted: Sequence[Wanted]) -> str:
    """A clone of the user's gains objects, and no ref or setting. Ours keep refs, which make the next fetch small."""
    is_ours, said = repo.git.attempt("config", "--local", _MARK).code == 0, ""
    if not os.access(repo.common_dir, os.W_OK):
        return f"{repo.root} cannot be written to"
    with FileLock(repo.common_dir / "review-calibration.lock") if is_ours else nullcontext():
        if is_ours:
            repo.git("config", "remote.origin.url", address)
        for each in wanted:
            commits = [each.head, each.pull_request.base]
            # A server that gives no commit by its id may still give the refs that lead to it.
            for source in (*commits, f"refs/pull/{each.pull_request.number}/head", "HEAD"):
                if not all(_has_commit(repo, one) for one in ([source] if source in commits else commits)):
                    remote = ("origin", f"+{source}:refs/kept/{source}") if is_ours else (address, source)
                    said = _call(repo.root, TRANSFER_SECONDS, *_FETCH, "--", *remote) or said
            if isinstance(base := merge_base(repo, each), str):
                try:
                    repo.download(base, each.head)
                except CalibrationError as error:
                    said = clip(error.message, 300)
    return said


def _contact(folder: Path, address: str) -> str:
    """One short call, so that a host that is down does not cost a wait for every commit."""
    return _call(folder, CONTACT_SECONDS, "ls-remote", "--", address, "HEAD")


def _call(folder: Path, seconds: float, *args: str) -> str:
    """git's complaint, if it fails. GitHub answers a repository that is gone by asking for a password."""
    env = inherited_environment() | NO_PROMPT | {"GIT_ASKPASS": ""}
    done = process.run(["git", *args], cwd=folder, env=env, timeout=seconds)
    return (
        "" if done.passed else clip(tail(done.stderr, 3).replace("  | ", "") or f"git {done.describe()}", 300)
    )
