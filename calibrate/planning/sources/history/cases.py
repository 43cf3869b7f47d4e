"""Turns one fix commit into a case."""

import re
from collections.abc import Sequence
from functools import partial

from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.planning.commits import over_commits
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.fix import Fix, NoCase, read_fix
from calibrate.planning.sources.history.origin import first_written
from calibrate.proving.fixes import Unproven, failing_test
from calibrate.proving.runners.runner import FailedTest
from calibrate.records.suite import Added, Case, Dropped, Suite
from calibrate.system.text import clip
from mutants.catalogue import Selection
from mutants.fixes.shape import category_of
from mutants.languages import is_source
from mutants.plant import Edit, Plant, plant_id
from mutants.wording import describe_edit

DEFAULT_COMMITS = 300

_CHANGELOG = re.compile(r"(^|/)(change|news|history|release)[^/]*$", re.IGNORECASE)
_TRAILER = re.compile(r"^[\w-]+-by:.*$", re.MULTILINE | re.IGNORECASE)


def past_bugs(job: PlanJob) -> Suite:
    if job.proof.options.require_proof and not job.proof.options.witness_cmd:
        raise CalibrationError("usage", "Only your tests can prove a past bug: add --witness-cmd pytest.")
    return over_commits(job, partial(_from_commit, job), DEFAULT_COMMITS)


def _from_commit(job: PlanJob, change: Change, earlier: Sequence[Plant]) -> Suite:
    try:
        return Suite(cases=(_case(job, change, earlier),))
    except (NoCase, Unproven) as reason:
        return Suite(cases=(), dropped=(Dropped(commit=change.commit.id, reason=str(reason)),))


def _case(job: PlanJob, change: Change, earlier: Sequence[Plant]) -> Case:
    options = job.options
    fix = read_fix(change, options)
    category, first = category_of(fix.hunks), fix.hunks[0].edit
    if not Selection(options.categories).allows(category, "history"):
        raise NoCase("left out by --categories")
    if any(
        (each.file, each.original, each.mutated) == (first.file, first.original, first.mutated)
        for each in earlier
    ):
        raise NoCase("repeats another fix")
    test = None
    if job.proof.options.witness_cmd:
        test = failing_test(job.proof, change, fix.buggy_files, fix.tests, fix.new_names)
    if origin := first_written(job.changes, fix):
        commit, edits = origin[0].commit, origin[1]
        return Case(commit=commit.id, subject=commit.subject, plants=(_plant(fix, edits, category, test),))
    units = dict.fromkeys((hunk.edit.file, hunk.unit) for hunk in fix.hunks)
    return Case(
        commit=fix.parent,
        subject=f"Add {', '.join(dict.fromkeys(unit.name for _, unit in units))}",
        # The fix's test or changelog entry may have been begun a commit before it.
        hidden=tuple(
            path
            for path in change.files
            if path in fix.tests or (_CHANGELOG.search(path) and not is_source(path))
        ),
        added=tuple(Added(file=file, first=unit.first, last=unit.last) for file, unit in units),
        plants=(_plant(fix, [hunk.edit for hunk in fix.hunks], category, test),),
    )


def _plant(fix: Fix, edits: Sequence[Edit], category: str, test: FailedTest | None) -> Plant:
    first, *others = edits
    message = _TRAILER.sub("", fix.change.commit.message.decode(errors="replace"))
    sentences = [f'The commit that fixed this bug says: "{clip(message, 500)}"']
    sentences += [describe_edit(edit.original, edit.mutated) for edit in edits]
    if test:
        sentences.append(f"With the bug, {clip(test.test, 150)} fails ({test.summary}).")
    return Plant(
        **dict(first),
        id=plant_id(first.file, first.line, first.original, first.mutated),
        also=tuple(others),
        source="history",
        fixed_by=fix.change.commit.id,
        category=category,
        operator="history",
        defect=" ".join(sentences),
        function=fix.hunks[0].unit.name,
        proof="witnessed" if test else "unproven",
        witnessed_by=test.test if test else None,
    )
