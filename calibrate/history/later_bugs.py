"""The bugs that a reviewed commit held, as the fixes since have shown."""

import re
from collections.abc import Sequence, Set

from calibrate.checkout.planting import place_plants
from calibrate.git.blobs import Blobs
from calibrate.git.change import Changes
from calibrate.git.client import literal
from calibrate.git.history import log
from calibrate.git.path_filter import PathFilter
from calibrate.git.repository import Repository
from calibrate.history.bugs import Bug
from calibrate.history.commit_message import reads_as_fix
from calibrate.history.description import Description, describe
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix, FixCandidate
from calibrate.history.mining import candidates_in, fixes_among
from calibrate.schema.finding import Finding
from calibrate.schema.review import PlacedPlant, Review
from calibrate.schema.suite import Case
from calibrate.scoring.score import in_commit_lines
from calibrate.store.result_cache import open_cache_file
from calibrate.store.runs import Store
from calibrate.system.listener import Listener
from mutants.languages import has_outline
from mutants.plant import Edit, Plant

MOST_COMMITS = 3000

_COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")


def later_bugs(
    changes: Changes, reviews: Sequence[Review], known: Sequence[Plant], store: Store, listener: Listener
) -> list[list[PlacedPlant]] | None:
    """For each review, those in the files of its unmatched findings. `known` holds the plants of the run's suite."""
    repo = changes.repo
    unmatched = [[each for _, each in in_commit_lines(review)] for review in reviews]
    files = [{each.file for each in own if each.file and has_outline(each.file)} for own in unmatched]
    commits = sorted({review.commit for review, paths in zip(reviews, files, strict=True) if paths})
    if not all(map(repo.resolve, commits)):
        return None
    described = {
        plant.fixed_by: Description(plant.category, plant.defect)
        for plant in known
        if _COMMIT_ID.fullmatch(plant.fixed_by or "")
    }
    candidates = _touching(repo, commits, [*filter(None, described)], set().union(*files)) if commits else []
    if not candidates:
        return [[] for _ in reviews]
    with open_cache_file(store.history) as cache_file:
        # A suite's fixes were proven by their tests, whatever their messages say. The others must say so.
        mined, _ = fixes_among(repo, candidates, PathFilter(), True, cache_file, listener)
    fixes = [f for f in mined if f.commit in described or reads_as_fix(f.subject, f.message, witnessed=False)]
    with Blobs(repo) as blobs:
        versions, found = FileVersions(blobs), []
        for review, paths, findings in zip(reviews, files, unmatched, strict=True):
            own = {plant.fixed_by for plant in review.plants}
            near = (fix for fix in fixes if fix.commit not in own and not paths.isdisjoint(fix.files))
            plants = {
                plant.id: plant
                for fix in near
                if (edits := _edits_near(versions, fix, review.commit, findings))
                for plant in [Bug(fix, described.get(fix.commit) or describe(fix, None)).plant(edits)]
            }
            case = Case(commit=review.commit, plants=tuple(plants.values())) if plants else None
            found.append(list(place_plants(changes[review.commit], case).plants) if case else [])
    return found


def _touching(
    repo: Repository, commits: Sequence[str], tips: Sequence[str], paths: Set[str]
) -> list[FixCandidate]:
    """The changes to these files since the commits, oldest first."""
    _, base, _ = repo.git.attempt("merge-base", "--octopus", *commits)
    since = [
        "--ignore-missing",
        f"--max-count={MOST_COMMITS}",
        *tips,
        *(f"^{each}" for each in base.decode().split()),
    ]
    touched = set(
        repo.git.text(
            "rev-list", "--full-history", *since, "HEAD", "--", *map(literal, sorted(paths))
        ).split()
    )
    candidates = candidates_in(log(repo, "HEAD", since)[::-1]) if touched else []
    return [
        each for each in candidates if any(commit.id in touched for commit in (each.branch or [each.commit]))
    ]


def _edits_near(versions: FileVersions, fix: Fix, commit: str, findings: Sequence[Finding]) -> list[Edit]:
    """The fix's hunks in the reviewed commit, if that holds them all, and a finding points at one's function."""
    edits = versions.locate(fix, commit, whole_function=False)
    is_near = any(
        finding.file == edit.file
        and edit.function_lines
        and edit.function_lines[0] <= (finding.line or 0) <= edit.function_lines[1]
        for finding in findings
        for edit in edits
    )
    is_later = (
        is_near and versions.repo.git.attempt("merge-base", "--is-ancestor", fix.commit, commit)[0] == 1
    )
    return edits if is_later else []
