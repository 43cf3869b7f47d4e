"""Turns the repository's fixed bugs into few reviews."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from calibrate.errors import CalibrationError
from calibrate.git.blobs import Blobs
from calibrate.git.history import Logged, log
from calibrate.history.bugs import Bug, bugs_of
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.mining import candidates_in, fixes_among
from calibrate.history.origin import Origin, Origins
from calibrate.history.proofs import Proofs
from calibrate.planning.commits import commit_range, selected_commits
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.packing import BugGroup, lines_in, most_reviews, outermost, pack
from calibrate.planning.sources.history.snapshots import LocatedBug, Snapshot, SnapshotChooser
from calibrate.schema.suite import Added, Case, Dropped, Suite
from calibrate.store.result_cache import CacheFile, ResultCache, open_cache_file
from calibrate.system.pool import parallel
from mutants.catalogue import Selection
from mutants.fixes.earlier import blocks_around
from mutants.languages import has_inline_tests

DEFAULT_COMMITS = 1000
BLOCKS_PER_REVIEW = 10


def past_bugs(job: PlanJob) -> Suite:
    options, witnessed = job.options, bool(job.proof.options.witness_cmd)
    if job.proof.options.require_proof and not witnessed:
        raise CalibrationError("usage", "Only your tests can prove a past bug: add --witness-cmd pytest.")
    with open_cache_file(job.store.history, fresh=options.fresh) as cache_file, ExitStack() as stack:
        candidates = candidates_in(_logged(job))
        fixes, not_fixes = fixes_among(job.repo, candidates, job.paths, witnessed, cache_file, job.listener)
        versions = FileVersions(stack.enter_context(Blobs(job.repo)))
        proofs = stack.enter_context(Proofs(job.proof, versions, cache_file)) if witnessed else None
        bugs, not_bugs = bugs_of(fixes, proofs, versions, Selection(options.categories), job.labeller)
        planner = _Planner(job, {bug.fix.commit: bug for bug in bugs}, versions, cache_file, proofs)
        snapshots, flaky = planner.choose_snapshots()
        groups = pack(snapshots, options.case_lines, options.plants)
        introducing = planner.take_out_introduced(groups)
        cases = [*introducing, *(planner.case_of(each) for each in groups if each.bugs)]
    reasons = not_fixes | not_bugs | dict.fromkeys(flaky, "its test is flaky")
    return Suite(
        seed=options.seed,
        cases=tuple(cases),
        commits_seen=len(fixes) + len(not_fixes),
        dropped=tuple(Dropped(commit=commit, reason=reason) for commit, reason in reasons.items()),
    )


def _logged(job: PlanJob) -> list[Logged]:
    """Oldest first. Merges come along, and do not count towards --last."""
    since = job.commits.since
    limit = job.commits.last or (None if since or job.commits.commits else DEFAULT_COMMITS)
    bounds = commit_range(job)
    wanted = selected_commits(job, limit)
    logged = log(job.repo, bounds, [f"--max-count={3 * len(wanted)}"] if limit else [])
    plain = [index for index, each in enumerate(logged) if len(each.parents) < 2][: len(wanted)]
    start = datetime.combine(since, datetime.min.time(), UTC).timestamp() if since else 0
    return [each for each in reversed(logged[: plain[-1] + 1] if plain else logged) if each.time >= start]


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
        self._most_lines, self._origins = job.options.case_lines, Origins(versions, cache_file)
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

    def take_out_introduced(self, groups: Sequence[BugGroup]) -> list[Case]:
        """The commit that wrote a bug is the truest view, and is used while there are reviews to spare."""
        homes = {fix: group for group in groups for fix in group.bugs}
        spare = most_reviews(len(homes)) - len(groups)
        cases: dict[str, Case] = {}
        proofs = self._proofs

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
                if not (proofs and bug.witness and proofs.passes_at(bug.fix, bug.witness, origin.commit)):
                    del homes[fix].bugs[fix]
                    spare += (not homes[fix].bugs) - (case is None)
                    cases[origin.commit] = Case(
                        commit=origin.commit,
                        subject=origin.subject,
                        view="introducing",
                        plants=(plant, *others),
                    )
        return list(reversed(cases.values()))

    def case_of(self, group: BugGroup) -> Case:
        bugs = [self._bugs[fix] for fix in group.bugs]
        plants = [bug.plant(group.bugs[bug.fix.commit].edits) for bug in bugs]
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
            # A fix's test or changelog entry may have been begun before it.
            hidden=tuple(sorted({path for bug in bugs for path in (*bug.fix.tests, *bug.fix.changelogs)})),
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
        return self._located.get_or_compute(f"{fix.commit} {commit}", lambda: self._look_for(fix, commit))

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

    def _origin(self, fix: str) -> Origin | None:
        return self._origins.of(self._bugs[fix].fix)
