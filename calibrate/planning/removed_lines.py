"""Where a commit moves or re-indents code, its diff shows the correct text of a planted line as removed."""

from dataclasses import replace
from functools import cache, cached_property

from calibrate.git.change import Change
from calibrate.git.client import PLAIN_DIFF
from mutants.apply import lies_within, mutated_lines
from mutants.candidate import Candidate
from mutants.plant import Exclusion, Plant
from mutants.text import decode, split_lines


class RemovedLines:
    """Of every file of one change, since code moves between files. Spacing is ignored."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._lines_of = cache(lambda path: [_bare(line) for line in decode(change.read(path)).raw])
        self._added = cache(change.added_lines)

    def has_line(self, path: str, line: int) -> bool:
        """Whether the text of this line of the commit is among them."""
        return self._lines_of(path)[line - 1] in self._removed

    def marked(self, plant: Plant) -> Plant:
        old, new = split_lines(plant.original), {line.strip() for line in mutated_lines(plant)}
        filled = {number: line.strip() for number, line in enumerate(old, plant.line) if line.strip()}
        # A plant that only adds or reorders lines loses none, and then all of them are its correct text.
        lost = [number for number, line in filled.items() if line not in new] or list(filled)
        shown = (
            bool(lost)
            and all(self.has_line(plant.file, number) for number in lost)
            # The file of a plant outside the change is shown as new, without its removed lines.
            and lies_within(plant, self._added(plant.file))
        )
        return plant.model_copy(update={"fix_in_diff": True}) if shown else plant

    def marking(self, candidate: Candidate) -> Candidate:
        def render() -> Plant | Exclusion:
            result = candidate.render()
            return self.marked(result) if isinstance(result, Plant) else result

        return replace(candidate, render=render)

    @cached_property
    def _removed(self) -> set[bytes]:
        commit = self._change.commit
        if commit.parent is None:
            return set()
        patch = self._change.repo.git(
            "diff-tree", "-p", "-U0", "-M", "-l1000", *PLAIN_DIFF, commit.parent, commit.id
        )
        # git ends a line at LF alone; plants end one at a lone CR too.
        removed = (line[1:].splitlines() for line in patch.split(b"\n") if line.startswith(b"-"))
        return {_bare(line) for lines in removed for line in lines} - {b""}


def _bare(line: bytes) -> bytes:
    return b"".join(line.split())
