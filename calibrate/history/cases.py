"""Turns one fix commit into a case."""

import re
from collections.abc import Sequence

from calibrate.context import Context
from calibrate.git.change import Change
from calibrate.history.fix import Fix, NoCase, read_fix
from calibrate.history.origin import first_written
from calibrate.history.witness import FailingTest, failing_test
from calibrate.suite import Added, Case, Dropped, Suite
from calibrate.text import clip
from mutants.catalogue import Selection
from mutants.fixes.shape import category_of
from mutants.plant import Edit, Plant, plant_id
from mutants.wording import describe_edit

_CHANGELOG = re.compile(r"(^|/)(change|news|history|release)(?![^/]*\.py$)[^/]*$", re.IGNORECASE)
_TRAILER = re.compile(r"^[\w-]+-by:.*$", re.MULTILINE | re.IGNORECASE)


def from_history(context: Context, change: Change, earlier: Sequence[Plant]) -> Suite:
    try:
        return Suite(cases=(_case(context, change, earlier),))
    except NoCase as reason:
        return Suite(cases=(), dropped=(Dropped(commit=change.commit.id, reason=str(reason)),))


def _case(context: Context, change: Change, earlier: Sequence[Plant]) -> Case:
    options = context.options
    fix = read_fix(change, options)
    category, first = category_of(fix.hunks), fix.hunks[0].edit
    if not Selection(options.categories).allows(category, "history"):
        raise NoCase("left out by --categories")
    if any(
        (each.file, each.original, each.mutated) == (first.file, first.original, first.mutated)
        for each in earlier
    ):
        raise NoCase("repeats another fix")
    test = failing_test(context, fix, options.witness_cmd) if options.witness_cmd else None
    if origin := first_written(context, fix):
        commit, edits = origin[0].commit, origin[1]
        return Case(commit=commit.id, subject=commit.subject, plants=(_plant(fix, edits, category, test),))
    units = dict.fromkeys((hunk.edit.file, hunk.unit) for hunk in fix.hunks)
    return Case(
        commit=fix.parent,
        subject=f"Add {', '.join(dict.fromkeys(unit.name for _, unit in units))}",
        # The fix's test or changelog entry may have been begun a commit before it.
        hidden=tuple(path for path in change.files if path in fix.tests or _CHANGELOG.search(path)),
        added=tuple(Added(file=file, first=unit.first, last=unit.last) for file, unit in units),
        plants=(_plant(fix, [hunk.edit for hunk in fix.hunks], category, test),),
    )


def _plant(fix: Fix, edits: Sequence[Edit], category: str, test: FailingTest | None) -> Plant:
    first, *others = edits
    message = _TRAILER.sub("", fix.change.commit.message.decode(errors="replace"))
    sentences = [f'The commit that fixed this bug says: "{clip(message, 500)}"']
    sentences += [describe_edit(edit.original, edit.mutated) for edit in edits]
    if test:
        sentences.append(f"With the bug, {clip(test.name, 150)} fails ({test.failure}).")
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
        witnessed_by=test.name if test else None,
    )
