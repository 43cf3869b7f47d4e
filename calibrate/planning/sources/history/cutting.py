"""Cuts a very large change down to some files and their neighbours. Pure."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from mutants.eligibility import path_skip_reason

Sizes = Mapping[str, int]
"""By file, the lines that a change added or removed."""

# With fewer others beside it, a file that was kept would point at the bug.
LEAST_NEIGHBOURS = 2
# In multiples of the limit on source lines: all files of a change that is shown whole, and the bug's own files.
MOST_IN_ALL, MOST_NEEDED = 4, 3


def source_lines(sizes: Sizes, paths: Collection[str] | None = None) -> int:
    return sum(
        sizes.get(path, 0) for path in (sizes if paths is None else paths) if not path_skip_reason(path)
    )


def is_large(sizes: Sizes, most_lines: int) -> bool:
    return source_lines(sizes) > most_lines or sum(sizes.values()) > MOST_IN_ALL * most_lines


def steps_between(start: str, path: str) -> int:
    """0 for the same file, 1 for its folder, 2 for the folder above, and so on."""
    origin = PurePosixPath(start)
    return next(
        steps
        for steps, each in enumerate((origin, *origin.parents))
        if PurePosixPath(path).is_relative_to(each)
    )


def cut(sizes: Sizes, needed: Collection[str], most_lines: int) -> tuple[str, ...]:
    """The files to show; none where that is all of them."""
    if not is_large(sizes, most_lines):
        return ()

    def remoteness(path: str) -> tuple[int, bytes]:
        return min(steps_between(each, path) for each in needed), hashlib.sha256(
            path.encode(errors="replace")
        ).digest()

    kept = set(needed)
    others = sorted(
        (path for path in sizes if path not in kept and sizes[path] and path.isprintable()), key=remoteness
    )
    for path in (each for each in others if not path_skip_reason(each)):
        is_wanted = len(kept) < len(needed) + LEAST_NEIGHBOURS and sizes[path] <= most_lines // 2
        kept |= {path} if is_wanted or source_lines(sizes, {*kept, path}) <= most_lines else set()
    for path in filter(path_skip_reason, others):
        kept |= {path} if sum(sizes.get(each, 0) for each in (*kept, path)) <= 1.5 * most_lines else set()
    return () if kept.issuperset(others) else tuple(sorted(kept))
