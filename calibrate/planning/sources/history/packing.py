"""Divides each snapshot's bugs among reviews of a bounded size. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from calibrate.planning.sources.history.snapshots import LineRange, LocatedBug, Snapshot

# A suite should keep this many bugs to a review, unless it is small anyway.
BUGS_PER_REVIEW, FEW_REVIEWS = 4, 12
# How many bugs a full review's worth of code must hold to be shown whole. The first that keeps the suite small is used.
_DENSITIES = (0, 2, 3, 4, 6, 10)


@dataclass(eq=False)
class BugGroup:
    """The bugs of one review, and the code that it shows."""

    commit: str
    bugs: dict[str, LocatedBug] = field(default_factory=dict)
    blocks: set[LineRange] = field(default_factory=set)

    @property
    def possible_blocks(self) -> set[LineRange]:
        return {block for bug in self.bugs.values() for nested in bug.blocks for block in nested}


def most_reviews(bugs: int) -> int:
    return max(FEW_REVIEWS, bugs // BUGS_PER_REVIEW)


def outermost(blocks: Iterable[LineRange]) -> list[LineRange]:
    """In order, less those that lie within another."""
    kept: list[LineRange] = []
    for file, first, last in sorted(blocks, key=lambda block: (block[0], block[1], -block[2])):
        if not (kept and kept[-1][0] == file and last <= kept[-1][2]):
            kept.append((file, first, last))
    return kept


def lines_in(blocks: Iterable[LineRange]) -> int:
    return sum(last - first + 1 for _, first, last in outermost(blocks))


def pack(snapshots: Sequence[Snapshot], most_lines: int, most_bugs: int | None) -> list[BugGroup]:
    """Whole files, or classes of longer ones. If that takes too many reviews, code with few bugs is cut closer."""
    tries = []
    for density in _DENSITIES:
        tries.append(
            [each for snapshot in snapshots for each in _groups(snapshot, most_lines, most_bugs, density)]
        )
        if len(tries[-1]) <= most_reviews(sum(len(snapshot.bugs) for snapshot in snapshots)):
            break
    groups = min(tries, key=len)
    for group in groups:
        _widen(group, most_lines)
    return groups


def _groups(snapshot: Snapshot, most_lines: int, most_bugs: int | None, density: int) -> list[BugGroup]:
    held = Counter(
        block for bug in snapshot.bugs.values() for block in {b for nested in bug.blocks for b in nested}
    )

    def shown_with(bug: LocatedBug) -> set[LineRange]:
        def is_worth_it(block: LineRange) -> bool:
            return lines_in([block]) <= most_lines and lines_in([block]) * density <= held[block] * most_lines

        widest = {next(filter(is_worth_it, nested), nested[-1]) for nested in bug.blocks}
        return widest if lines_in(widest) <= most_lines else {nested[-1] for nested in bug.blocks}

    wanted = {fix: shown_with(bug) for fix, bug in snapshot.bugs.items()}
    groups: list[BugGroup] = []
    for fix in sorted(wanted, key=lambda fix: (-lines_in(wanted[fix]), sorted(wanted[fix]))):
        blocks = wanted[fix]
        roomy = [b for b in groups if len(b.bugs) != most_bugs and lines_in(b.blocks | blocks) <= most_lines]
        home = min(roomy, key=lambda b: lines_in(b.blocks | blocks) - lines_in(b.blocks), default=None)
        if home is None:
            groups.append(home := BugGroup(snapshot.commit))
        home.bugs[fix] = snapshot.bugs[fix]
        home.blocks |= blocks
    return groups


def _widen(group: BugGroup, most_lines: int) -> None:
    """Room that is left goes to whole classes and files, the smallest first."""
    for block in sorted(group.possible_blocks, key=lambda block: (lines_in([block]), block)):
        if lines_in(group.blocks | {block}) <= most_lines:
            group.blocks.add(block)
