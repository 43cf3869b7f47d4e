"""Questions about many commits at once, each in one call."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from calibrate.git.client import PLAIN_DIFF, literal
from calibrate.git.repository import REGULAR_MODES, Repository


@dataclass(frozen=True, slots=True)
class Logged:
    id: str
    parents: tuple[str, ...]
    time: int
    """When it was committed, in seconds."""
    author: str
    message: str


@dataclass(frozen=True, slots=True)
class Touched:
    """A file that a commit changed. A blob is None on a side that has no regular file."""

    path: str
    old: str | None
    new: str | None


@dataclass(frozen=True, slots=True)
class FileVersion:
    commit: str
    parents: tuple[str, ...]


def log(repo: Repository, bounds: str, limits: Sequence[str]) -> list[Logged]:
    """Children before their parents."""
    shape = "--format=%x00%P%x00%ct%x00%an <%ae>%x00%B%x00"
    out = repo.git(
        "rev-list", "--date-order", "--encoding=UTF-8", shape, *limits, "--end-of-options", bounds, "--"
    )
    fields = out.decode(errors="replace").split("\0")
    return [
        Logged(
            fields[at].split()[-1],
            tuple(fields[at + 1].split()),
            int(fields[at + 2] or 0),
            *fields[at + 3 : at + 5],
        )
        for at in range(0, len(fields) - 1, 5)
    ]


def touched_by(repo: Repository, commits: Sequence[Logged]) -> dict[str, list[Touched]]:
    """Against the first parent. A renamed file is one that goes and one that comes."""
    asked = "".join(f"{each.id} {each.parents[0]}\n" for each in commits if each.parents)
    out = repo.git(
        "diff-tree", "--stdin", "-r", "--raw", "-z", "--no-abbrev", "--no-renames", stdin=asked.encode()
    )
    found: dict[str, list[Touched]] = {each.id: [] for each in commits}
    fields, commit = iter(out.decode(errors="surrogateescape").split("\0")), ""
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split()
            blobs = (old if old_mode in REGULAR_MODES else None, new if new_mode in REGULAR_MODES else None)
            found[commit].append(Touched(next(fields), *blobs))
        else:
            commit = field
    return found


def _against_first_parents(repo: Repository, commits: Sequence[Logged], *shape: str) -> str:
    asked = "".join(f"{' '.join([each.id, *each.parents[:1]])}\n" for each in commits)
    out = repo.git("diff-tree", "--stdin", "--root", "-r", "-M", *PLAIN_DIFF, *shape, stdin=asked.encode())
    return out.decode(errors="surrogateescape")


def patches_of(repo: Repository, commits: Sequence[Logged]) -> Iterator[tuple[str, str]]:
    """Each commit's id and its patch, with one line of context. A few at a time, since patches can be huge."""
    for start in range(0, len(commits), 200):
        out = _against_first_parents(repo, commits[start : start + 200], "-p", "-U1")
        parts = re.split(r"^([0-9a-f]{40,64})$", out, flags=re.MULTILINE)
        yield from zip(parts[1::2], parts[2::2], strict=True)


def sizes_of(repo: Repository, commits: Sequence[Logged]) -> dict[str, dict[str, int]]:
    """For each commit, the lines that it added or removed in each file."""
    found: dict[str, dict[str, int]] = {each.id: {} for each in commits}
    fields, commit = iter(_against_first_parents(repo, commits, "--numstat", "-z").split("\0")), ""
    for field in fields:
        if "\t" not in field:
            commit = field
            continue
        path, lines = _numstat_row(field, fields)
        found[commit][path] = lines
    return found


def size_of(repo: Repository, parent: str | None, commit: str) -> dict[str, int]:
    """The lines added or removed in each file."""
    sides = (parent, commit) if parent else ("--root", "--no-commit-id", commit)
    fields = iter(repo.git.names("diff-tree", "-r", "-M", *PLAIN_DIFF, "--numstat", "-z", *sides))
    return dict(_numstat_row(field, fields) for field in fields)


def _numstat_row(field: str, following: Iterator[str]) -> tuple[str, int]:
    added, removed, path = field.split("\t", 2)
    # A renamed file has its old and its new name in the next two fields.
    path = path or [next(following), next(following)][1]
    return path, int(added) + int(removed) if added != "-" else 0


def added_and_removed(repo: Repository, parent: str, commit: str, paths: Sequence[str]) -> tuple[int, int]:
    """Lines of these files. One that moved is removed and added."""
    rows = repo.git.text(
        "diff-tree", "-r", "--no-renames", "--numstat", parent, commit, "--", *map(literal, paths)
    )
    counts = [row.split("\t") for row in rows.split("\n") if row[:1].isdigit()]
    return sum(int(each[0]) for each in counts), sum(int(each[1]) for each in counts)


def versions_of(repo: Repository, commit: str, paths: Sequence[str]) -> list[FileVersion]:
    """The commits that changed these files up to `commit`, by first parents, newest first."""
    shape = ("--first-parent", "--full-history", "--format=%P")
    rows = repo.git.text("rev-list", *shape, commit, "--", *map(literal, paths)).split("commit ")[1:]
    return [FileVersion(ids[0], tuple(ids[1:])) for ids in map(str.split, rows)]


def files_naming(repo: Repository, commit: str, words: Sequence[str], among: Sequence[str] = ()) -> list[str]:
    """The commit's files that hold any of these whole words. `among` are pathspecs."""
    patterns = (part for word in words for part in ("-e", word))
    _, out, _ = repo.git.attempt("grep", "--no-color", "-lzwF", *patterns, commit, "--", *among)
    return [name.partition(":")[2] for name in out.decode(errors="replace").split("\0") if name]


def carried_over(
    repo: Repository, onto: bytes, old: bytes, new: bytes, conflicts: Literal["ours", "theirs"]
) -> bytes:
    """`onto`, with the change from `old` to `new` made in it."""
    if onto == old:
        return new
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("onto", "old", "new")]
        for path, data in zip(paths, (onto, old, new), strict=True):
            path.write_bytes(data)
        code, out, _ = repo.git.attempt("merge-file", "--stdout", f"--{conflicts}", *map(str, paths))
    return out if code == 0 else onto if conflicts == "ours" else new
