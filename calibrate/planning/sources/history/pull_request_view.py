"""`--view pull-request`: each bug in the change that wrote it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from calibrate.git.history import sizes_of
from calibrate.history.bugs import Bug
from calibrate.history.file_versions import FileVersions
from calibrate.history.giveaways import Giveaways
from calibrate.history.origin import Step, trails_of
from calibrate.history.origin_checks import UNCLEAR, Origin, by_diff, by_model, by_test
from calibrate.history.proofs import Proofs
from calibrate.history.pull_requests import PullRequests
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.cutting import MOST_NEEDED, Sizes, cut, is_large, source_lines
from calibrate.schema.suite import NO_ORIGIN, Case
from calibrate.store.result_cache import CacheFile
from calibrate.system.pool import parallel
from mutants.plant import Plant

CANNOT_RUN = "its test does not run where its lines were written, and the diff leaves doubt"


def in_pull_requests(
    job: PlanJob,
    bugs: Sequence[Bug],
    history: PullRequests,
    versions: FileVersions,
    cache_file: CacheFile,
    proofs: Proofs | None,
) -> tuple[list[Case], dict[str, str]]:
    """The cases, oldest first, and why each other bug is left out."""
    reasons: dict[str, str] = {}
    giveaways = Giveaways(versions, cache_file)
    by_change: dict[str, list[tuple[Bug, Plant]]] = defaultdict(list)
    for bug, origin in zip(bugs, _origins(job, bugs, history, cache_file, proofs), strict=True):
        placed = origin if isinstance(origin, str) else _placed(bug, origin, history, versions)
        if isinstance(placed, str):
            reasons[bug.fix.commit] = f"{NO_ORIGIN}: {placed}"
        elif any(_is_same(placed[1], other) for _, other in by_change[placed[0]]):
            reasons[bug.fix.commit] = "repeats another fix"
        else:
            by_change[placed[0]].append((bug, placed[1]))
    commits = sorted(by_change, key=history.position.__getitem__)
    sizes, cases = sizes_of(job.repo, [history.commits[each] for each in commits]), []
    for commit in commits:
        for group in _reviews(by_change[commit], sizes[commit], job.options.case_lines, job.options.plants):
            files = _files(group)
            if source_lines(sizes[commit], files) > MOST_NEEDED * job.options.case_lines:
                reasons |= {
                    bug.fix.commit: f"{NO_ORIGIN}: its own files are too large to show" for bug, _ in group
                }
                continue
            title, hints = history.title(commit), [giveaways.of(bug.fix, commit, p.edits) for bug, p in group]
            plants = [
                p.model_copy(update={"hinted": own.in_comment})
                for (_, p), own in zip(group, hints, strict=True)
            ]
            cases.append(
                Case(
                    commit=commit,
                    subject=title.subject,
                    description=title.description,
                    view="introducing",
                    shown=cut(sizes[commit], files, job.options.case_lines),
                    hidden=tuple(sorted({path for each in hints for path in each.files})),
                    plants=tuple(plants),
                )
            )
    return cases, reasons


def _origins(
    job: PlanJob, bugs: Sequence[Bug], history: PullRequests, cache_file: CacheFile, proofs: Proofs | None
) -> list[Origin | str]:
    trails = trails_of(job.repo, [bug.fix for bug in bugs], set(history.branches), cache_file, job.listener)
    traced: dict[int, list[Step]] = {
        n: trail for n, trail in enumerate(trails) if trail and isinstance(trail, list)
    }
    found: dict[int, Origin | str | None] = {}
    if proofs:
        with job.listener.progress("Running the tests at those pull requests", len(traced)) as advance:
            tested = parallel(
                lambda n: by_test(bugs[n], traced[n], proofs), [*traced], job.proof.jobs, advance
            )
        found = dict(zip(traced, tested, strict=True))
    unrun = [n for n, origin in found.items() if origin is None]
    if job.labeller and (untested := [n for n in traced if not found.get(n)]):
        found |= zip(untested, by_model(job.labeller, [(bugs[n], traced[n]) for n in untested]), strict=True)
    origins = [
        found.get(n) or (by_diff(traced[n]) if n in traced else trail if isinstance(trail, str) else UNCLEAR)
        for n, trail in enumerate(trails)
    ]
    return [CANNOT_RUN if n in unrun and each == UNCLEAR else each for n, each in enumerate(origins)]


def _placed(
    bug: Bug, origin: Origin, history: PullRequests, versions: FileVersions
) -> tuple[str, Plant] | str:
    """The change to show, and the bug in its lines and names."""
    step, commit = origin.step, history.holding(origin.step.commit)
    if commit not in history.position:
        return "it is older than the history that was read"
    if commit == history.holding(bug.fix.commit):
        return "it was written and fixed in one pull request"
    # The trail ran through the branch of a pull request, and not by its merge. The lines may differ there.
    edits = step.edits if commit == step.commit else versions.locate(bug.fix, commit, whole_function=False)
    if not edits:
        return UNCLEAR
    defect = origin.defect or _in_names(bug.description.defect, step.renamed)
    plant = replace(bug, description=replace(bug.description, defect=defect)).plant(edits)
    facts = {"function": step.function, "origin_evidence": origin.evidence, "fix_in_diff": step.was_correct}
    return commit, plant.model_copy(update=facts)


def _in_names(defect: str, renamed: Mapping[str, str]) -> str:
    """A plain word such as `value` is changed only where it is quoted as code."""

    def renaming(name: re.Match[str]) -> str:
        is_code = name[1] or not name[2].isalpha() or not name[2].islower()
        return f"{name[1]}{renamed.get(name[2], name[2]) if is_code else name[2]}"

    return re.sub(r"(`?)(\w+(?:\.\w+)*)", renaming, defect)


def _is_same(one: Plant, other: Plant) -> bool:
    """A fix that was tried twice leaves two bugs on the very same lines."""
    is_alike = one.category == other.category or one.original == other.original
    return is_alike and (one.file, one.line, one.mutated) == (other.file, other.line, other.mutated)


def _files(group: Sequence[tuple[Bug, Plant]]) -> set[str]:
    return {edit.file for _, plant in group for edit in plant.edits}


def _reviews(
    bugs: Sequence[tuple[Bug, Plant]], sizes: Sizes, most_lines: int, most_bugs: int | None
) -> Iterator[list[tuple[Bug, Plant]]]:
    """One, unless the change must be cut and its bugs' files do not fit together."""
    group: list[tuple[Bug, Plant]] = []
    for each in sorted(bugs, key=lambda each: (each[1].file, each[1].line)):
        files = _files([*group, each])
        is_over = (
            is_large(sizes, most_lines) and files != _files(group) and source_lines(sizes, files) > most_lines
        )
        if group and (len(group) == most_bugs or is_over):
            yield group
            group = []
        group.append(each)
    yield group
