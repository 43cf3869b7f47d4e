"""List the places in a change where a bug can be planted."""

from collections.abc import Iterable

from mutants.candidate import Candidate, SourceFile
from mutants.eligibility import content_skip_reason
from mutants.plant import Skip

__all__ = ["Candidate", "SourceFile", "find_candidates", "known_categories"]

_CATEGORIES = (
    "off-by-one",
    "logic-inversion",
    "null-handling",
    "wrong-operator",
    "wrong-variable",
    "wrong-argument",
    "missing-call",
    "error-handling",
    "control-flow",
    "resource-leak",
    "concurrency",
    "security",
)


def known_categories() -> tuple[str, ...]:
    return _CATEGORIES


def find_candidates(files: Iterable[SourceFile]) -> tuple[list[Candidate], list[Skip]]:
    """Every candidate, and what could not be read.

    `path_skip_reason` is the caller's to apply, since a user may name a file that it would skip.
    """
    from mutants.python.front_end import python_candidates  # libcst is slow to import

    candidates: list[Candidate] = []
    skips: list[Skip] = []
    for file in files:
        reason = content_skip_reason(file.path, file.data)
        if reason or not file.path.endswith(".py"):
            skips.append(Skip(file=file.path, reason=reason or "not Python source"))
            continue
        for found in python_candidates(file):
            if isinstance(found, Skip):
                skips.append(found)
            else:
                candidates.append(found)
    return candidates, skips
