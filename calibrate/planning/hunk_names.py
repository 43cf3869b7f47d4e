"""Reads from the repository what a suite does not record: the functions of a past bug's further hunks."""

from calibrate.analysis.overlap import HunkNames
from calibrate.git.blobs import Blobs
from calibrate.git.repository import Repository
from calibrate.history.file_versions import FileVersions
from calibrate.schema.suite import Suite


def hunk_names(suite: Suite, repo: Repository | None) -> tuple[HunkNames, int]:
    """Also the number that stay unnamed, for want of their commit or their language's extra."""
    hunks = {
        (case.commit, edit.file, edit.line): (edit.function_lines or [edit.line])[0]
        for case in suite.cases
        for plant in case.plants
        for edit in plant.also
    }
    names = {}
    if repo and hunks:
        with Blobs(repo) as blobs:
            versions = FileVersions(blobs)
            for (commit, file, line), start in hunks.items():
                outline = versions.outline(commit, file)
                for unit in outline.units if outline else ():
                    if unit.first <= start <= unit.last:
                        names[commit, file, line] = unit.name
    return names, len(hunks) - len(names)
