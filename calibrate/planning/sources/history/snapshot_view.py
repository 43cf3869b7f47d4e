"""`--view snapshot`: many bugs at once, in files of an earlier commit that are shown as new."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from calibrate.history.bugs import Bug
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.giveaways import Giveaways
from calibrate.history.proofs import Proofs
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.packing import BugGroup, lines_in, outermost, pack
from calibrate.planning.sources.history.snapshots import LocatedBug, Snapshot, SnapshotChooser
from calibrate.schema.suite import Added, Case
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.pool import parallel
from mutants.fixes.earlier import blocks_around
from mutants.languages import has_inline_tests

BLOCKS_PER_REVIEW = 10


def in_snapshots(
    job: PlanJob, bugs: Sequence[Bug], versions: FileVersions, cache_file: CacheFile, proofs: Proofs | None
) -> tuple[list[Case], dict[str, str]]:
    """The cases, and why each other bug is left out."""
    planner = _Planner(job, {bug.fix.commit: bug for bug in bugs}, versions, cache_file, proofs)
    snapshots, flaky = planner.choose_snapshots()
    groups = pack(snapshots, job.options.case_lines, job.options.plants)
    return list(map(planner.case_of, groups)), dict.fromkeys(flaky, "its test is flaky")


class _Planner:
    def __init__(
        self,
        job: PlanJob,
        bugs: dict[str, Bug],
        versions: FileVersions,
        cache_file: CacheFile,
        proofs: Proofs | None,
    ) -> None:
        self._job, self._bugs, self._versions, self._proofs = job, bugs, versions, proofs
        self._most_lines, self._giveaways = job.options.case_lines, Giveaways(versions, cache_file)
        depends_on = (code_version("calibrate.planning"), self._most_lines, proofs is None)
        self._located = ResultCache[LocatedBug | None](
            cache_file, TypeAdapter(LocatedBug | None), "located", *depends_on
        )

    def choose_snapshots(self) -> tuple[list[Snapshot], list[str]]:
        """The snapshots, and the fixes whose tests did not show their bug a second time."""
        chooser = SnapshotChooser(self._locate, self._is_shown)
        fixes, flaky, jobs = [bug.fix for bug in self._bugs.values()], [], self._job.proof.jobs
        with self._job.listener.progress("Finding snapshots", len(fixes)) as advance:
            for start in range(0, len(fixes), 2 * jobs):
                batch = fixes[start : start + 2 * jobs]
                # Proofs are cached, so the likely ones can be run ahead, side by side.
                if self._proofs and jobs > 1:
                    parallel(chooser.place, batch, jobs)
                flaky += [fix.commit for fix in batch if not chooser.add(fix)]
                advance(start + len(batch))
        return chooser.snapshots, flaky

    def case_of(self, group: BugGroup) -> Case:
        bugs = [self._bugs[fix] for fix in group.bugs]
        edits = [group.bugs[bug.fix.commit].edits for bug in bugs]
        hints = [self._giveaways.of(bug.fix, group.commit, own) for bug, own in zip(bugs, edits, strict=True)]
        plants = [
            bug.plant(own).model_copy(update={"hinted": hint.in_comment})
            for bug, own, hint in zip(bugs, edits, hints, strict=True)
        ]
        # A fix's test or changelog entry may have been begun before it.
        hidden = {path for bug in bugs for path in (*bug.fix.tests, *bug.fix.changelogs)}
        blocks = outermost(group.blocks & group.possible_blocks)
        names = [PurePosixPath(file).stem for file, _, _ in blocks]
        if is_cramped := lines_in(blocks) > self._most_lines:
            blocks = sorted(
                {(edit.file, *edit.function_lines) for p in plants for edit in p.edits if edit.function_lines}
            )
            names = [hunk.unit.name for bug in bugs for hunk in bug.fix.hunks]
        with_tests = {file for file, _, _ in blocks} | {path for bug in bugs for path in bug.fix.inline_tests}
        return Case(
            commit=group.commit,
            subject=f"Add {', '.join(dict.fromkeys(names))}",
            view="function" if is_cramped else "snapshot",
            hidden=tuple(sorted(hidden.union(*(each.files for each in hints)))),
            hidden_lines=tuple(
                Added(file=path, first=block.first, last=block.last)
                for path in sorted(filter(has_inline_tests, with_tests))
                if (outline := self._versions.outline(group.commit, path))
                for block in outline.test_blocks
            ),
            added=tuple(Added(file=file, first=first, last=last) for file, first, last in blocks),
            plants=tuple(sorted(plants, key=lambda plant: (plant.file, plant.line))),
        )

    def _locate(self, fix: Fix, commit: str) -> LocatedBug | None:
        return self._located.get_or_compute(
            f"{fix.commit} {[hunk.edit.line for hunk in fix.hunks]} {commit}",
            lambda: self._look_for(fix, commit),
        )

    def _look_for(self, fix: Fix, commit: str) -> LocatedBug | None:
        """With no test to ask, nothing short of the same function shows that the bug is there."""
        if not (edits := self._versions.locate(fix, commit, whole_function=not self._proofs)):
            return None
        blocks = []
        for edit in edits:
            outline = self._versions.outline(commit, edit.file)
            assert outline is not None
            line = (edit.function_lines or [edit.line])[0]
            spans = blocks_around(outline, line, self._most_lines // BLOCKS_PER_REVIEW)
            blocks.append(tuple((edit.file, *span) for span in spans))
        return LocatedBug(tuple(edits), tuple(blocks))

    def _is_shown(self, fix: Fix, commit: str) -> bool:
        known = self._bugs[fix.commit].witness
        return self._proofs.shows_at(fix, known, commit) if self._proofs and known else True
