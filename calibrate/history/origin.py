"""Walks back through the changes to a bug's functions, and says how much of the fault each one wrote.

This is blame, by token and by pull request. It also sees code that was taken away, which blame cannot.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from pydantic import TypeAdapter

from calibrate.git.blobs import Blobs
from calibrate.git.change import differences
from calibrate.git.history import FileVersion, added_and_removed, versions_of
from calibrate.git.repository import Repository
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.listener import Listener
from calibrate.system.pool import on_all_cores
from mutants.eligibility import is_test
from mutants.fixes.hunks import Hunk, changed_units
from mutants.fixes.trace import Trace, Version, change_of
from mutants.languages import has_outline
from mutants.outline import Outline
from mutants.plant import Edit

MOST_STEPS, MOST_FILES_SEARCHED, MOST_FILES_COUNTED, BATCH = 80, 6, 500, 6
# A hunk with less of its fault left than this is not there.
PRESENT = 0.5
MOST_REWRITES = 2
# In tokens: a few lines.
SMALL_DRIFT = 30


@dataclass(frozen=True)
class Step:
    """A change to the bug's functions."""

    commit: str
    parent: str | None
    share: float
    """How much of the fault is there after it; `share_before`, before it."""
    share_before: float
    edits: tuple[Edit, ...]
    """The hunks that are there after it, in its lines. Those that it wrote come first."""
    function: str
    renamed: dict[str, str]
    after: str
    """The text of those functions."""
    before: str
    """The same before it; empty where they are new."""
    was_correct: bool
    """It replaced the very code that the fix puts back."""
    was_replaced: bool
    lacks_names: bool
    """The fix needs names that the function did not have yet."""
    has_drifted: bool
    """Its functions changed too much before the fix for the diff alone to show that the bug began here."""
    is_earlier_form: bool = False
    """The faulty lines came later, in a rewrite. These are the ones that they replaced."""

    @property
    def wrote(self) -> float:
        return self.share - self.share_before


Trail = list[Step] | str
"""Newest first; or why the history cannot be followed."""


class _Lost(Exception):
    pass


def trails_of(
    repo: Repository, fixes: Sequence[Fix], merged: Set[str], cache_file: CacheFile, listener: Listener
) -> list[Trail]:
    """`merged` holds the merges of pull requests, which are not looked into."""
    is_shallow = repo.git.text("rev-parse", "--is-shallow-repository") == "true"
    cache = ResultCache[Trail](cache_file, TypeAdapter(Trail), "trail", code_version(), is_shallow)
    trails = {_key(fix): known[0] for fix in fixes if not is_shallow and (known := cache.get(_key(fix)))}
    # Bugs of one file share its versions, and so the work of parsing them.
    waiting = sorted((fix for fix in fixes if _key(fix) not in trails), key=lambda fix: fix.files)
    batches = [waiting[start : start + BATCH] for start in range(0, len(waiting), BATCH)]
    with (
        on_all_cores(partial(_follow_all, repo, merged), batches) as results,
        listener.progress("Tracing bugs to their pull requests", len(waiting)) as advance,
    ):
        for found in results:
            cache.put(found)
            trails |= found
            advance(len(trails) - len(fixes) + len(waiting))
    return [trails[_key(fix)] for fix in fixes]


def _key(fix: Fix) -> str:
    return repr([fix.commit, fix.parent, [(each.edit.file, each.edit.line) for each in fix.hunks]])


def _follow_all(repo: Repository, merged: Set[str], fixes: Sequence[Fix]) -> dict[str, Trail]:
    with Blobs(repo) as blobs:
        walker = _Walker(FileVersions(blobs), merged)
        return {_key(fix): walker.follow(fix) for fix in fixes}


class _Walker:
    def __init__(self, versions: FileVersions, merged: Set[str]) -> None:
        self._versions, self._merged = versions, merged
        self._differences = lru_cache(maxsize=32)(lambda *sides: list(differences(versions.repo, *sides)))
        self._histories: dict[tuple[str, tuple[str, ...]], list[FileVersion]] = {}

    def follow(self, fix: Fix) -> Trail:
        traces = [
            Trace.of(hunk, Version.of(hunk.edit.file, outline, hunk.unit))
            for hunk in fix.hunks
            if (outline := self._versions.outline(fix.parent, hunk.edit.file))
        ]
        steps: list[Step] = []
        try:
            for step in self._steps(fix, traces):
                steps.append(step)
        except _Lost as reason:
            if not any(step.share_before == 0 for step in steps):
                return str(reason)
        return steps

    def _steps(self, fix: Fix, traces: list[Trace]) -> Iterator[Step]:
        tip, latest, rewrites = fix.parent, {each.hunk: each.version for each in traces}, 0
        for _ in range(MOST_STEPS):
            change = self._last_change(tip, traces)
            here = [self._in_place(each, change.commit) for each in traces]
            parents = change.parents or self._real_parents(change.commit)
            sides = [self._before(here, change.commit, parent) for parent in parents[:1]]
            shares = [_share(fix, side) for side in sides] or [0.0]
            if parents[1:] and change.commit not in self._merged and shares[0] < _share(fix, here):
                inner = self._before(here, change.commit, parents[1])
                if _share(fix, inner) > shares[0]:
                    tip, traces = parents[1], [each for each in inner if each.fault]
                    continue
            earlier = sides[0] if sides else []
            first = parents[0] if parents else None
            is_new = not earlier and self._mostly_adds(first, change.commit)
            if step := _step(fix, change.commit, first, here, earlier, latest, is_new):
                yield replace(step, is_earlier_form=rewrites > 0)
            if not shares[0]:
                earlier, rewrites = (
                    [each.through_rewrite() for each in earlier if each.replaced],
                    rewrites + 1,
                )
                if not earlier or rewrites > MOST_REWRITES:
                    return
            tip, traces = parents[0], [each for each in earlier if each.fault]
        raise _Lost("its function changed too often to be followed")

    def _mostly_adds(self, parent: str | None, commit: str) -> bool:
        """A function that looks new may restate one that the same change took away."""
        if parent is None:
            return True
        paths = {path for row in self._differences(parent, commit) for path in (row.path, row.old_path)}
        source = sorted(path for path in paths if has_outline(path) and not is_test(path))
        if len(source) > MOST_FILES_COUNTED:
            return False
        added, removed = added_and_removed(self._versions.repo, parent, commit, source)
        return 5 * removed <= added

    def _real_parents(self, commit: str) -> tuple[str, ...]:
        if self._versions.repo.commit(commit).parent:
            raise _Lost("its code is older than this shallow clone")
        return ()

    def _last_change(self, tip: str, traces: Sequence[Trace]) -> FileVersion:
        """By first parents, the oldest commit since which the text of these functions has been the same."""
        paths = tuple(sorted({each.version.path for each in traces}))
        if (tip, paths) not in self._histories:
            self._histories[tip, paths] = versions_of(self._versions.repo, tip, paths)
        history = self._histories[tip, paths]
        if not history:
            raise _Lost("its files are missing from this clone")

        def differs(version: FileVersion) -> bool:
            return not all(
                self._versions.holds(version.commit, t.version.path, t.version.text) for t in traces
            )

        # Code can go and come back, so the search gallops from the newest version and does not halve the whole.
        stop = 1
        while stop < len(history) and not differs(history[stop]):
            stop *= 2
        at = (
            bisect_left(history, True, stop // 2 + 1 if stop > 1 else 1, min(stop, len(history)), key=differs)
            - 1
        )
        if history[at].parents:
            self._histories[history[at].parents[0], paths] = history[at + 1 :]
        return history[at]

    def _outline(self, commit: str, path: str) -> Outline | None:
        outline = self._versions.outline(commit, path)
        if outline is None and self._versions.read(commit, path) is not None:
            raise _Lost("an earlier version of its file cannot be parsed")
        return outline

    def _in_place(self, trace: Trace, commit: str) -> Trace:
        """The same text, at that commit's lines."""
        return self._by_name(trace, commit) or trace

    def _by_name(self, trace: Trace, commit: str) -> Trace | None:
        path, name = trace.version.path, trace.version.unit.name
        outline = self._outline(commit, path)
        named = (
            [Version.of(path, outline, unit) for unit in outline.units if unit.name == name]
            if outline
            else []
        )
        same = [each for each in named if each.words == trace.version.words]
        return max(map(trace.into, same or named), key=lambda each: (each.share, each.overlap), default=None)

    def _before(self, traces: Sequence[Trace], commit: str, parent: str) -> list[Trace]:
        found = []
        for trace in traces:
            named = self._by_name(trace, parent)
            is_settled = named and (named.share > PRESENT * trace.share or named.was_correct)
            moved = [] if is_settled else list(self._moved(trace, commit, parent))
            holding = [each for each in moved if each.was_correct or each.share > PRESENT * trace.share]
            # A function that was moved and rewritten at once no longer holds the fault, but was there before.
            if like := holding or ([named] if named else [each for each in moved if each.overlap >= 0.6]):
                found.append(max(like, key=lambda each: (each.share, each.overlap)))
        return found

    def _moved(self, trace: Trace, commit: str, parent: str) -> Iterator[Trace]:
        """From code that this commit changed or removed. A copy of code that stays is a new mistake."""
        near = trace.version.words[max(min(trace.fault) - 12, 0) : max(trace.fault) + 12]
        names = {word for word in near if word[0].isalnum() or word[0] == "_"}

        def shared(text: str) -> int:
            return len(names.intersection(re.findall(r"\w+", text)))

        sources = {
            row: shared((self._versions.blob(row.old_blob) or b"").decode(errors="replace"))
            for row in self._differences(parent, commit)
            if row.status != "A" and has_outline(row.old_path) and not is_test(row.old_path)
        }
        likeliest = sorted(sources, key=lambda row: (row.path != trace.version.path, -sources[row]))
        for row in [each for each in likeliest if 2 * sources[each] >= len(names)][:MOST_FILES_SEARCHED]:
            read = self._outline if row.path == trace.version.path else self._versions.outline
            if (old := read(parent, row.old_path)) is None:
                continue
            new = self._versions.outline(commit, row.path)
            is_renamed = new is None or row.path != row.old_path
            for unit, twin in (
                ((each, None) for each in old.units) if new is None or is_renamed else changed_units(old, new)
            ):
                if unit and 2 * shared(old.text(unit.first, unit.last)) >= len(names):
                    found = trace.into(Version.of(row.old_path, old, unit))
                    stays = (
                        new and twin and found.into(Version.of(row.path, new, twin)).share >= found.share > 0
                    )
                    if found.overlap >= 0.5 and not stays:
                        yield found


def _share(fix: Fix, traces: Sequence[Trace]) -> float:
    """The mean over the fix's distinct changes. One mistake in several places is there if it is in any."""
    shares = dict.fromkeys(map(change_of, fix.hunks), 0.0)
    for trace in traces:
        change = change_of(trace.hunk)
        shares[change] = max(shares[change], trace.share)
    # Where some code is wrong, the place of other, missing code says less.
    weights = [1.0 if change[0] else 0.5 for change in shares]
    return sum(w * share for w, share in zip(weights, shares.values(), strict=True)) / sum(weights)


def _text(traces: Sequence[Trace]) -> str:
    return "\n\n".join(dict.fromkeys("\n".join(each.version.text) for each in traces))


def _step(
    fix: Fix,
    commit: str,
    parent: str | None,
    here: Sequence[Trace],
    earlier: Sequence[Trace],
    latest: Mapping[Hunk, Version],
    is_new: bool,
) -> Step | None:
    was = {each.hunk: each.share for each in earlier}
    there = sorted(
        (each for each in here if each.share >= PRESENT), key=lambda each: was.get(each.hunk, 0) - each.share
    )
    if not there:
        return None
    drifts = (each.drift_from(latest[each.hunk]) for each in there)
    # An edit often restates a bug that was there already, most of all in a function that is edited again.
    is_edit = not (is_new or any(each.was_correct for each in earlier))
    return Step(
        commit,
        parent,
        _share(fix, here),
        _share(fix, earlier),
        tuple(dict.fromkeys(each.edit() for each in there)),
        there[0].version.unit.name,
        {
            **{late: name for each in there for late, name in each.renamed.items()},
            **{each.hunk.unit.name: each.version.unit.name for each in there},
        },
        _text(sorted(here, key=lambda each: fix.hunks.index(each.hunk))),
        _text(earlier),
        any(each.was_correct for each in earlier),
        any(each.replaced for each in earlier),
        any(each.lacks for each in there),
        any(changed > (0 if is_edit else max(SMALL_DRIFT, size / 5)) for changed, size in drifts),
    )
