"""List the places in a change where a bug can be planted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from mutants.candidate import Candidate, SourceFile
from mutants.catalogue import Selection
from mutants.eligibility import content_skip_reason
from mutants.languages import NOT_SOURCE, is_source, language_of
from mutants.plant import Exclusion, Plant, Skip

__all__ = ["Candidate", "SourceFile", "find_candidates"]


def find_candidates(
    files: Iterable[SourceFile], selection: Selection | None = None
) -> tuple[list[Candidate], list[Skip]]:
    """Every candidate, and what could not be read.

    `path_skip_reason` is the caller's to apply, before it reads a file.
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
    result = candidate.render()
    return language_of(result.file).examine(data, result) if isinstance(result, Plant) else result


def _found_in(file: SourceFile, selection: Selection) -> Iterator[Candidate | Skip]:
    if reason := content_skip_reason(file.path, file.data):
        yield Skip(file=file.path, reason=reason)
    elif is_source(file.path):
        yield from language_of(file.path).candidates(file, selection)
    else:
        yield Skip(file=file.path, reason=NOT_SOURCE)
