"""What two plants can have in common, so that the answer to one helps with the other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from calibrate.schema.suite import Suite
from mutants.plant import Plant

HunkNames = Mapping[tuple[str, str, int], str]
"""The function at a commit, file and line. A plant names only that of its first hunk."""

# The shortest id that a suite may give for a commit.
_SHORT = 7


def commit_tie(commit: str) -> str:
    return f"commit {commit[:_SHORT]}"


def bug_of(commit: str, plant: Plant) -> str:
    """A past bug is known by its fix, which is the same in whichever snapshot it is shown."""
    return (
        f"bug fixed by {plant.fixed_by[:_SHORT]}"
        if plant.fixed_by
        else f"plant {plant.id} of {commit[:_SHORT]}"
    )


def own_ties(commit: str, plant: Plant) -> set[str]:
    """Those that the plant tells by itself. A fix is a commit too: whoever reviews that sees the answer."""
    commits = map(commit_tie, filter(None, (commit, plant.fixed_by)))
    return {*commits, f"plant {plant.id}", _function_tie(plant.file, plant.function)}


def enclosing_ties(file: str, function: str | None) -> Iterator[str]:
    """`a` and `a.b` for `a.b.c`. Each is a function or a class; only a function is ever a plant's own tie."""
    steps = (function or "").split(".")
    return (_function_tie(file, ".".join(steps[:end])) for end in range(1, len(steps)))


def _function_tie(file: str, function: str | None) -> str:
    """Lines shift and files move, so a method is known by its class, and a function by its file's last name."""
    name = PurePosixPath(file).name
    if function is None:
        return f"the top level of {name}"
    return f"function {function}" if "." in function else f"function {function} in {name}"


def ties_in(suite: Suite, names: HunkNames) -> list[frozenset[str]]:
    """For each of `suite.plants`. A hunk whose function is not known is tied to every plant of its file."""
    placed = [(case.commit, plant) for case in suite.cases for plant in case.plants]
    ties = [own_ties(commit, plant) for commit, plant in placed]
    known: list[tuple[int, str, str | None]] = []
    unknown: list[tuple[int, str]] = []
    for index, (commit, plant) in enumerate(placed):
        known.append((index, plant.file, plant.function))
        for edit in plant.also:
            if name := names.get((commit, edit.file, edit.line)):
                known.append((index, edit.file, name))
            else:
                unknown.append((index, edit.file))
    in_file: dict[str, set[str]] = defaultdict(set)
    for index, file, function in known:
        ties[index].add(_function_tie(file, function))
        in_file[PurePosixPath(file).name].add(_function_tie(file, function))
    functions = set[str]().union(*in_file.values())
    for index, file, function in known:
        ties[index] |= functions.intersection(enclosing_ties(file, function))
    for index, file in unknown:
        ties[index] |= {_function_tie(file, None), *in_file[PurePosixPath(file).name]}
    return list(map(frozenset, ties))


def holders_of(ties: Sequence[frozenset[str]]) -> dict[str, list[int]]:
    """The plants that have each tie, in an order that no hash decides."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, own in enumerate(ties):
        for tie in sorted(own):
            holders[tie].append(index)
    return holders
