"""Turns the repository's fixed bugs into few reviews."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from calibrate.errors import CalibrationError
from calibrate.git.blobs import Blobs
from calibrate.history.bugs import Bug, bugs_of
from calibrate.history.cache_key import READING, code_version
from calibrate.history.fix import Fix
from calibrate.history.mining import mine
from calibrate.history.origin import Origin, first_written
from calibrate.history.proofs import Proofs
from calibrate.history.versions import FileVersions
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.packing import Bundle, lines_in, most_reviews, outermost, pack
from calibrate.planning.sources.history.snapshots import Snapshot, SnapshotChooser, Standing
from calibrate.schema.suite import Added, Case, Dropped, Suite
from calibrate.store.result_cache import CacheFile, ResultCache, open_cache_file
from calibrate.system.pool import parallel
from mutants.fixes.earlier import blocks_around, find_hunk
from mutants.languages import has_inline_tests

RUNS_A_REVIEW = 10


def past_bugs(job: PlanJob) -> Suite:
    witnessed = bool(job.proof.options.witness_cmd)
    if job.proof.options.require_proof and not witnessed:
        raise CalibrationError("usage", "Only your tests can prove a past bug: add --witness-cmd pytest.")
    with open_cache_file(job.store.history, fresh=job.options.fresh) as cache_file, ExitStack() as stack:
        mined = mine(job, cache_file)
        versions = FileVersions(stack.enter_context(Blobs(job.repo)))
        proofs = stack.enter_context(Proofs(job.proof, versions, cache_file)) if witnessed else None
        bugs, dropped = bugs_of(job, mined.fixes, proofs, versions)
        planner = _Planner(job, {bug.fix.commit: bug for bug in bugs}, versions, cache_file, proofs)
        snapshots, flaky = planner.choose_snapshots()
        bundles = pack(snapshots, job.options.case_lines, job.options.plants)
        introducing = planner.take_out_introduced(bundles)
        cases = [*introducing, *(planner.case_of(each) for each in bundles if each.bugs)]
    return Suite(
        seed=job.options.seed,
        cases=tuple(cases),
        commits_seen=len(mined.fixes) + len(mined.dropped),
        dropped=(
            *mined.dropped,
            *dropped,
            *(Dropped(commit=each, reason="its test is flaky") for each in flaky),
        ),
    )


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
        self._most_lines = job.options.case_lines
        standing, origin = (
            TypeAdapter[Standing | None](Standing | None),
            TypeAdapter[Origin | None](Origin | None),
        )
        self._standings = ResultCache(
            cache_file, standing, "standing", code_version(*READING), self._most_lines, proofs is None
        )
        self._origins = ResultCache(cache_file, origin, "origin", code_version(*READING))

    def choose_snapshots(self) -> tuple[list[Snapshot], list[str]]:
        """The snapshots, and the fixes whose tests did not show their bug a second time."""
        chooser = SnapshotChooser(self._standing, self._is_shown)
        fixes, flaky, jobs = [bug.fix for bug in self._bugs.values()], [], self._job.proof.jobs
        with self._job.listener.progress("Finding snapshots", len(fixes)) as advance:
            for start in range(0, len(fixes), 2 * jobs):
                batch = fixes[start : start + 2 * jobs]
                if (
                    self._proofs and jobs > 1
                ):  # Proofs are kept, so the likely ones can be run ahead, side by side.
                    parallel(chooser.place, batch, jobs)
                flaky += [fix.commit for fix in batch if not chooser.add(fix)]
                advance(start + len(batch))
        return chooser.snapshots, flaky

    def take_out_introduced(self, bundles: Sequence[Bundle]) -> list[Case]:
        """The commit that wrote a bug is the truest view, and is used while there are reviews to spare."""
        homes = {fix: bundle for bundle in bundles for fix in bundle.bugs}
        spare = most_reviews(len(homes)) - len(bundles)
        cases: dict[str, Case] = {}

        def is_wanted(fix: str) -> bool:
            return spare > 0 or len(homes[fix].bugs) == 1

        # Newest first, since the list of a file's versions then serves its older bugs too.
        fixes, jobs = [fix for fix in reversed(self._bugs) if fix in homes], self._job.proof.jobs
        with self._job.listener.progress("Tracing bugs to their commits", len(fixes)) as advance:
            for done, fix in enumerate(fixes):
                if done % (4 * jobs) == 0:
                    parallel(self._origin, [*filter(is_wanted, fixes[done : done + 4 * jobs])], jobs)
                    advance(done)
                if not is_wanted(fix) or (origin := self._origin(fix)) is None:
                    continue
                bug, case = self._bugs[fix], cases.get(origin.commit)
                plant, others = bug.plant(origin.edits), case.plants if case else ()
                if len(others) == self._job.options.plants or any(plant.id == each.id for each in others):
                    continue
                if not (
                    self._proofs
                    and bug.witness
                    and self._proofs.passes_at(bug.fix, bug.witness, origin.commit)
                ):
                    del homes[fix].bugs[fix]
                    spare += (not homes[fix].bugs) - (case is None)
                    cases[origin.commit] = Case(
                        commit=origin.commit,
                        subject=origin.subject,
                        view="introducing",
                        plants=(plant, *others),
                    )
        return list(reversed(cases.values()))

    def case_of(self, bundle: Bundle) -> Case:
        bugs = [self._bugs[fix] for fix in bundle.bugs]
        plants = [bug.plant(bundle.bugs[bug.fix.commit].edits) for bug in bugs]
        blocks = outermost(
            bundle.blocks & {b for bug in bundle.bugs.values() for nested in bug.blocks for b in nested}
        )
        names = [PurePosixPath(file).stem for file, _, _ in blocks]
        if is_cramped := lines_in(blocks) > self._most_lines:
            blocks = sorted(
                {(edit.file, *edit.function_lines) for p in plants for edit in p.edits if edit.function_lines}
            )
            names = [hunk.unit.name for bug in bugs for hunk in bug.fix.hunks]
        with_tests = {file for file, _, _ in blocks} | {path for bug in bugs for path in bug.fix.inline_tests}
        return Case(
            commit=bundle.commit,
            subject=f"Add {', '.join(dict.fromkeys(names))}",
            view="function" if is_cramped else "snapshot",
            # A fix's test or changelog entry may have been begun before it.
            hidden=tuple(sorted({path for bug in bugs for path in (*bug.fix.tests, *bug.fix.changelogs)})),
            hidden_lines=tuple(
                Added(file=path, first=block.first, last=block.last)
                for path in sorted(filter(has_inline_tests, with_tests))
                if (outline := self._versions.outline(bundle.commit, path))
                for block in outline.test_blocks
            ),
            added=tuple(Added(file=file, first=first, last=last) for file, first, last in blocks),
            plants=tuple(sorted(plants, key=lambda plant: (plant.file, plant.line))),
        )

    def _standing(self, fix: Fix, commit: str) -> Standing | None:
        return self._standings.get_or_compute(f"{fix.commit} {commit}", lambda: self._look_for(fix, commit))

    def _look_for(self, fix: Fix, commit: str) -> Standing | None:
        """With no test to ask, nothing short of the same function shows that the bug is there."""
        edits, blocks = [], []
        for hunk in fix.hunks:
            outline = self._versions.outline(commit, hunk.edit.file)
            edit = find_hunk(hunk, outline, whole_function=not self._proofs) if outline else None
            if outline is None or edit is None:
                return None
            edits.append(edit)
            spans = blocks_around(
                outline, (edit.function_lines or [edit.line])[0], self._most_lines // RUNS_A_REVIEW
            )
            blocks.append(tuple((edit.file, *span) for span in spans))
        return Standing(tuple(edits), tuple(blocks))

    def _is_shown(self, fix: Fix, commit: str) -> bool:
        known = self._bugs[fix.commit].witness
        return self._proofs.shows_at(fix, known, commit) if self._proofs and known else True

    def _origin(self, fix: str) -> Origin | None:
        return self._origins.get_or_compute(fix, lambda: first_written(self._versions, self._bugs[fix].fix))
