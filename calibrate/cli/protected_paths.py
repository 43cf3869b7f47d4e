"""The one check of output paths, for every command. It reads, and writes nothing."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from calibrate.errors import CalibrationError
from calibrate.git.repository import Folder, Repository
from calibrate.schema.loader import kind_of
from calibrate.settings.config import config_places, named_files
from calibrate.settings.options import Options
from calibrate.store.decisions import decisions_path
from calibrate.store.runs import Store

# How each format starts, which tells an earlier result from a file that somebody wrote.
_STARTS = {
    "html": rb"(?s)<!doctype html>.{0,2000} review-calibration</title>",
    "markdown": rb"### Reviewer (calibration|comparison|ranking): ",
    "brief": rb"# Misses of ",
    "junit": rb'<\?xml [^>]*>\s*<testsuites [^>]*name="review-calibration"',
    "github": rb"::\w+ title=review-calibration",
}


class Target(NamedTuple):
    kind: str
    """A format, or for JSON the document: report, comparison, ranking or suite."""
    path: Path


def require_safe_outputs(targets: Sequence[Target], options: Options, runs: Sequence[str]) -> None:
    """`runs` are the reports and stored runs that the command reads."""
    if not targets:
        return
    repo = Repository.around(Path.cwd())
    store = Store.of(repo or Folder.of(Path.cwd()), options.store)
    taken = dict.fromkeys(_inputs(options, runs, repo, store), "is an input of this command")
    for kind, path in targets:
        _require_writable(path)
        if path.exists() and not path.is_file():
            continue  # A device or a pipe holds nothing that could be lost.
        clashes = (why for other, why in taken.items() if _same(path, other))
        if why := next(clashes, None) or _kept_for_another_use(Target(kind, path), options, repo, store):
            raise CalibrationError(
                "usage", f"{path} {why}, and what belongs there would be lost. Name another file."
            )
        taken[path] = "is named for two outputs"
    for _, path in targets:
        if any(_real(other) in _real(path).parents for _, other in targets):
            raise _unwritable(path)


def _inputs(
    options: Options, runs: Sequence[str], repo: Repository | None, store: Store | None
) -> Iterator[Path]:
    yield from map(Path, runs)
    yield from config_places(Path.cwd())
    yield from named_files(dict(options))
    yield decisions_path(repo or Folder.of(Path.cwd()), None)
    for name in filter(None, [*runs, options.resume]):
        with suppress(CalibrationError):  # The command itself says what is wrong with the name.
            plan = store.run(name).plan() if store else None
            for path in (*named_files(plan.options), *map(Path, plan.files)) if plan else ():
                yield from (path, repo.root / path) if repo else (path,)


def _kept_for_another_use(
    target: Target, options: Options, repo: Repository | None, store: Store | None
) -> str | None:
    kind, path = target
    if ".git" in _real(path).parts or (repo and _inside(path, repo.common_dir)):
        return "is in the git directory"
    if store and _inside(path, store.root):
        return "is in the store"
    if not path.exists() or (held := _kind_held(path)) == kind:
        return None
    if options.resume and held == "suite":  # Its stored path is relative to where that run was started.
        return "is a suite"
    if held == "error" and kind in ("report", "comparison", "ranking"):
        return None
    # The second differs for a file in a submodule, or in another repository.
    owners = filter(None, {repo, Repository.around(_real(path).parent)})
    if any(_tracks(owner, path) for owner in owners):
        return "is tracked by git and is no earlier result of this kind"
    return None


def _kind_held(path: Path) -> str | None:
    data = path.read_bytes()
    with suppress(ValueError, RecursionError):
        match json.loads(data):
            case {"error": {"code": _, "message": _}, **rest} if not rest:
                return "error"
            case document:
                return kind_of(document)
    return next((kind for kind, start in _STARTS.items() if re.match(start, data)), None)


def _tracks(repo: Repository, path: Path) -> bool:
    return _is_one_of(path, (f"{repo.root}/{name}" for name in repo.git.names("ls-files", "-z")))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_one_of(path: Path, others: Iterable[str | Path]) -> bool:
    """By the file itself, which also sees through hard links and a file system that ignores case."""
    own = path.stat()
    for other in others:
        with suppress(OSError):
            if os.path.samestat(own, os.stat(other)):
                return True
    return False


def _same(path: Path, other: Path) -> bool:
    return _real(path) == _real(other) or (path.exists() and _is_one_of(path, [other]))


def _inside(path: Path, folder: Path) -> bool:
    return any(_same(each, folder) for each in (_real(path), *_real(path).parents))


def _require_writable(path: Path) -> None:
    real = _real(path)
    if path.exists() and not path.is_file():
        writable = not path.is_dir() and os.access(path, os.W_OK)
    else:  # A file is replaced by a rename in its folder.
        folder = next(each for each in real.parents if os.path.lexists(each))
        free = not os.path.lexists(real) or (real.is_file() and os.access(real, os.W_OK))
        writable = free and folder.is_dir() and os.access(folder, os.W_OK)
    if not writable:
        raise _unwritable(path)


def _unwritable(path: Path) -> CalibrationError:
    return CalibrationError(
        "usage", f"Cannot write a file at {path}. Name one in a folder that you can write to."
    )
