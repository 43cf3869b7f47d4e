"""Which of a commit's files can take generated plants."""

from collections.abc import Iterable
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.git.change import Change, Changes
from calibrate.git.path_filter import PathFilter
from calibrate.history.unnamed_tests import only_serves_tests
from calibrate.packages.shipped import Shipped
from calibrate.packages.tree import Tree
from calibrate.schema.suite import Case, Suite
from calibrate.settings.options import PlantOptions
from mutants.eligibility import content_skip_reason, path_skip_reason
from mutants.generate import SourceFile
from mutants.plant import Skip


def changed_sources(options: PlantOptions, change: Change) -> tuple[list[SourceFile], list[Skip]]:
    """The commit's source files with their changed lines, and why each other file is left out."""
    paths = PathFilter(options.include, options.exclude)
    shipped = Shipped(Tree.of(change), options.include)
    sources, skipped = [], []
    for path, changed in change.files.items():
        reason = _skip_reason(change, path) if paths.allows(path) else "left out by --include or --exclude"
        reason = reason or shipped.reason_against(path)
        if reason is None and changed.old_blob == change.entries[path].blob:
            reason = "only its name or mode changed"
        if reason:
            skipped.append(Skip(file=path.encode(errors="replace").decode(), reason=reason))
        else:
            sources.append(
                SourceFile(path, change.read(path), change.added_lines(path), change.read_parent(path))
            )
    return sources, skipped


def named_sources(change: Change, names: Iterable[str]) -> list[SourceFile]:
    """`--files`: whole files, named from where the user stands or from the top."""
    sources = {}
    for name in names:
        path = next((p for p in (change.repo.relative(Path(name)), name) if p in change.entries), None)
        reason = _skip_reason(change, path) if path else "not a file in the commit"
        if path is None or reason:
            raise CalibrationError("usage", f"--files {name}: {reason}. Name a source file of the commit.")
        sources[path] = SourceFile(path, change.read(path), None, None)
    return list(sources.values())


def with_packages(suite: Suite, changes: Changes) -> Suite:
    """Each plant names its package, since a report is made with no repository at hand."""

    def placed(case: Case) -> Case:
        tree = Tree.of(changes[case.commit])
        plants = (
            each.model_copy(update={"package": tree.package_of(each.file) or None}) for each in case.plants
        )
        return case.model_copy(update={"plants": tuple(plants)})

    return suite.model_copy(
        update={"cases": tuple(placed(each) if each.plants else each for each in suite.cases)}
    )


def _skip_reason(change: Change, path: str) -> str | None:
    return (
        change.unreadable_reason(path)
        or path_skip_reason(path)
        or content_skip_reason(path, change.read(path))
        or ("a test file" if only_serves_tests(change.repo, change.commit.id, path) else None)
    )
