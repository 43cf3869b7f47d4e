"""Plants that operators make in one commit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from calibrate.git.change import Change
from calibrate.planning.commits import over_selection
from calibrate.planning.files import changed_sources, named_sources
from calibrate.planning.job import PlanJob
from calibrate.planning.plant_picker import from_candidates
from calibrate.schema.suite import Scope, Suite
from mutants.catalogue import Selection
from mutants.generate import SourceFile, find_candidates
from mutants.plant import Plant, Skip


def operator_plants(job: PlanJob) -> Suite:
    return over_selection(job, partial(_in_commit, job))


def _in_commit(job: PlanJob, change: Change, earlier: Sequence[Plant] = ()) -> Suite:
    options = job.options
    sources, skipped = changed_sources(job.options, change)
    scope: Scope = options.scope
    if not sources and options.files and not job.commits.many_commits:
        sources, scope = named_sources(change, options.files), "file"
    elif options.files and not job.commits.many_commits:
        job.listener.note("The commit has source files of its own, so --files has no effect.")
    suite = _from_operators(job, change, sources, scope, skipped, earlier)
    if not suite.cases and scope == "diff" and not job.commits.many_commits:
        wider = _from_operators(job, change, sources, "file", skipped, earlier)
        if wider.cases:
            job.listener.warn("The changed lines hold no plant, so the scope was widened to whole files.")
            return wider
    return suite


def _from_operators(
    job: PlanJob,
    change: Change,
    sources: Sequence[SourceFile],
    scope: Scope,
    skipped: list[Skip],
    earlier: Sequence[Plant],
) -> Suite:
    files = [replace(source, lines=None) if scope == "file" else source for source in sources]
    candidates, unread = find_candidates(files, Selection(job.options.categories, job.options.operators))
    suite = from_candidates(job, change, candidates, scope, earlier)
    return suite.model_copy(update={"skipped": (*skipped, *unread)})
