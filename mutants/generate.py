"""List the places in a change where a bug can be planted."""

from collections.abc import Iterable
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
    found = [each for file in files for each in _found_in(file, selection or Selection())]
    return [each for each in found if isinstance(each, Candidate)], [
        each for each in found if isinstance(each, Skip)
    ]


def _found_in(file: SourceFile, selection: Selection) -> Iterable[Candidate | Skip]:
    if reason := content_skip_reason(file.path, file.data) or (None if is_source(file.path) else NOT_SOURCE):
        return [Skip(file=file.path, reason=reason)]
    language = language_of(file.path)
    operators = (*language.operators(), *language.added_operators())
    return language.candidates(
        file, [each for each in operators if selection.allows(each.category, each.name)]
    )


def examined(candidate: Candidate, data: bytes) -> Candidate:
    """The candidate, with the check for an equivalent mutant added to its rendering."""
    return replace(candidate, render=partial(_render_and_examine, candidate, data))


def _render_and_examine(candidate: Candidate, data: bytes) -> Plant | Exclusion:
    result = candidate.render()
    return language_of(result.file).examine(data, result) if isinstance(result, Plant) else result
