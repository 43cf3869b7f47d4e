"""List the places in a change where a bug can be planted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from mutants.candidate import Candidate, SourceFile
from mutants.catalogue import Selection, python_operators
from mutants.eligibility import content_skip_reason
from mutants.plant import Exclusion, Plant, Skip

__all__ = ["Candidate", "SourceFile", "find_candidates"]


def find_candidates(
    files: Iterable[SourceFile], selection: Selection | None = None
) -> tuple[list[Candidate], list[Skip]]:
    """Every candidate, and what could not be read.

    `path_skip_reason` is the caller's to apply, since a user may name a file that it would skip.
    """
    selection = selection or Selection()
    candidates: list[Candidate] = []
    skips: list[Skip] = []
    for file in files:
        for found in _found_in(file, selection):
            if isinstance(found, Skip):
                skips.append(found)
            elif selection.allows(found.category, found.operator):
                candidates.append(found)
    return candidates, skips


def examined(candidate: Candidate, data: bytes) -> Candidate:
    """The candidate, with the small-worlds proof added to its rendering."""
    return replace(candidate, render=partial(_render_and_examine, candidate, data))


def _render_and_examine(candidate: Candidate, data: bytes) -> Plant | Exclusion:
    from mutants.worlds import examine

    result = candidate.render()
    return examine(data, result) if isinstance(result, Plant) else result


def _found_in(file: SourceFile, selection: Selection) -> Iterator[Candidate | Skip]:
    # The front ends are slow to import, and most runs need only one.
    if reason := content_skip_reason(file.path, file.data):
        yield Skip(file=file.path, reason=reason)
    elif file.path.endswith(".py"):
        from mutants.python.front_end import python_candidates

        wanted = [each for each in python_operators() if selection.allows(each.category, each.name)]
        yield from python_candidates(file, wanted)
    else:
        from mutants.javascript.front_end import SUFFIXES, javascript_candidates

        if file.path.endswith(tuple(SUFFIXES)):
            yield from javascript_candidates(file)
        else:
            yield Skip(file=file.path, reason="not Python, JavaScript or TypeScript source")
