"""Reads AACR-Bench: accepted comments in one file, and rejected ones in the file beside it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, StrictBool

from calibrate.datasets.files import Line, Said, Text, line_range, revision_of, rows_of
from calibrate.datasets.records import About, Comment, DataSet, LabelledPull
from calibrate.errors import CalibrationError
from calibrate.schema.public import CommitId, PullRequest, RepositoryName

ACCEPTED, REJECTED = "positive_samples.json", "negative_samples.json"
# The first version is the whole set, and the second a selection from it.
_FOLDERS = (".", "dataset", "v1", "dataset/v1", "v2", "dataset/v2")
_STYLE = "Maintainability and Readability"

ABOUT = About(
    name="AACR-Bench",
    url="https://github.com/alibaba/aacr-bench",
    authors="Lei Zhang, Yongda Yu and others (arXiv:2601.19494)",
    licence="Apache-2.0",
    labels="People accepted or rejected each comment. Models wrote most of them. The rest are from the "
    "original reviews, by people or bots.",
    own_score="counts every accepted comment, style included, and takes any other finding for noise",
)


def _parts(url: object) -> tuple[str, str]:
    found = re.fullmatch(r"https://github\.com/([^/]+/[^/]+)/pull/([1-9][0-9]{0,8})/?", str(url))
    if not found:
        raise ValueError("it is not https://github.com/OWNER/NAME/pull/NUMBER")
    return found[1], found[2]


class _Comment(BaseModel):
    path: Text
    from_line: Line
    to_line: Line
    side: Literal["right", "left"]
    note: Said
    is_ai_comment: StrictBool
    source_model: Text | None = None
    category: Literal[
        "Code Defect", "Security Vulnerability", "Performance", "Maintainability and Readability"
    ]


class _Record(BaseModel):
    url: Annotated[tuple[RepositoryName, int], BeforeValidator(_parts)] = Field(alias="githubPrUrl")
    source_commit: CommitId
    """The base, for all its name."""
    target_commit: CommitId
    project_main_language: Text | None = None
    comments: list[_Comment]


def read_aacr(path: Path) -> DataSet:
    """`path` is a copy of the set's repository, one of its data folders, or a file of accepted comments."""
    accepted = _accepted_file(path)
    rejected = accepted.with_name(REJECTED)
    files = [accepted, rejected] if accepted.name == ACCEPTED and rejected.exists() else [accepted]
    pulls: dict[tuple[PullRequest, str], LabelledPull] = {}
    for file in files:
        for record in rows_of(_Record, file, "AACR-Bench file", "githubPrUrl"):
            repository, number = record.url
            request = PullRequest(repository=repository, number=number, base=record.source_commit)
            key = request, record.target_commit
            pull = pulls.get(key) or LabelledPull(*key, (), record.project_main_language)
            comments = (_comment(each, file == accepted) for each in record.comments)
            pulls[key] = replace(pull, comments=(*pull.comments, *comments))
    # One commit holds both versions.
    about = replace(ABOUT, name=f"{ABOUT.name} v2") if accepted.resolve().parent.name == "v2" else ABOUT
    return DataSet(about, tuple(files), revision_of(files), tuple(pulls.values()))


def _accepted_file(path: Path) -> Path:
    if path.name == REJECTED:
        raise CalibrationError(
            "usage", f"{path} holds rejected comments, which are no bugs. Name {ACCEPTED}, or its folder."
        )
    if not path.is_dir():
        return path
    if found := next((file for each in _FOLDERS if (file := path / each / ACCEPTED).exists()), None):
        return found
    raise CalibrationError("bad-input", f"{path} holds no {ACCEPTED}. Name a clone of {ABOUT.url}.")


def _comment(given: _Comment, accepted: bool) -> Comment:
    source = "models" if given.is_ai_comment else "the original reviews"
    return Comment(
        path=given.path,
        lines=line_range(given.from_line, given.to_line),
        text=given.note,
        accepted=accepted,
        category=given.category.lower().replace(" ", "-"),
        is_defect=given.category != _STYLE,
        source=source,
        author=given.source_model or source,
        in_base=given.side == "left",
    )
