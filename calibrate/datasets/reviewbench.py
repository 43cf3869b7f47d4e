"""Reads ReviewBench: a golden file of findings for each pull request, and a manifest with their titles."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from calibrate.datasets.files import LIMIT_MB, Line, Said, Text, checked, line_range, revision_of, rows_of
from calibrate.datasets.records import About, Comment, DataSet, LabelledPull
from calibrate.errors import CalibrationError
from calibrate.schema.documents import read_json
from calibrate.schema.public import CommitId, PullRequest, RepositoryName
from mutants.plant import BugSeverity

_GOLDEN, _MANIFEST = "golden", "corpus/manifest.json"
_DEFECTS = ("correctness", "security", "reliability", "performance", "accessibility")

ABOUT = About(
    name="ReviewBench",
    url="https://github.com/review-bench/ReviewBench",
    authors="the ReviewBench maintainers",
    licence="MIT",
    labels="A model labelled each comment and its severity, and people audited and corrected those labels. "
    "Models wrote most of the comments (llm_review, ccr). Others are from people and linters.",
    own_score="has its own judge, counts true comments of every kind and severity, and scores precision",
)


def _name_in(url: object) -> str:
    if not str(url).startswith("https://github.com/"):
        raise ValueError("it is not https://github.com/OWNER/NAME")
    return str(url).removeprefix("https://github.com/").removesuffix("/").removesuffix(".git")


class _Pull(BaseModel):
    repo: Annotated[RepositoryName, BeforeValidator(_name_in)]
    pr_number: int = Field(strict=True, ge=1)
    base: CommitId
    head: CommitId

    @property
    def key(self) -> tuple[str, int, str]:
        return self.repo.casefold(), self.pr_number, self.head


class _Entry(_Pull):
    title: Text | None = None
    body: Text | None = None
    language: Text | None = None


class _Source(BaseModel):
    type: Text | None = None


class _Finding(BaseModel):
    file: Text
    start_line: Line
    end_line: Line
    message: Said
    tp_fp: Literal["tp", "fp"]
    severity: BugSeverity
    category: Literal[
        "correctness",
        "security",
        "reliability",
        "performance",
        "accessibility",
        "maintainability",
        "testing",
        "documentation",
        "api-architecture",
        "other",
    ]
    scope: Literal["introduced-by-pr", "exacerbated-by-pr", "pre-existing", "unrelated"]
    severity_justification: Text | None = None
    producer: Text | None = None
    source: _Source | None = None


class _Golden(BaseModel):
    pr: _Pull
    findings: list[_Finding]


def read_reviewbench(path: Path) -> DataSet:
    """`path` is a copy of the set's repository, its `golden` folder, or a manifest in it such as the test set's."""
    top = _top(path)
    manifest = path if path.is_file() else top / _MANIFEST
    files = sorted((top / _GOLDEN).glob("*.json"))
    golden: dict[tuple[str, int, str], _Golden] = {}
    for file in files:
        read = checked(_Golden, read_json(file, "golden file", LIMIT_MB), f"The golden file {file}")
        if golden.setdefault(read.pr.key, read) is not read:
            raise CalibrationError(
                "bad-input", f"{file} is the second golden file of its pull request. Remove one of them."
            )
    if not manifest.exists():
        return _data_set(files, [_pull(each.pr, each) for each in golden.values()])
    entries = {each.key: each for each in rows_of(_Entry, manifest, "ReviewBench manifest", "repo")}
    pulls = [
        replace(
            _pull(entry, golden.get(key)),
            language=entry.language,
            title=entry.title or "",
            description=entry.body or "",
        )
        for key, entry in entries.items()
    ]
    unlisted = (each for key, each in golden.items() if key not in entries)
    pulls += [replace(_pull(each.pr, each), unusable="the manifest does not list it") for each in unlisted]
    return _data_set([manifest, *files], pulls)


def _data_set(files: list[Path], pulls: list[LabelledPull]) -> DataSet:
    return DataSet(ABOUT, tuple(files), revision_of(files), tuple(pulls))


def _top(path: Path) -> Path:
    here = path.resolve()
    places = here.parents[:3] if here.is_file() else [here.parent if here.name == _GOLDEN else here]
    if found := next((each for each in places if any((each / _GOLDEN).glob("*.json"))), None):
        return found
    raise CalibrationError(
        "bad-input", f"There are no {_GOLDEN}/*.json files at {path}. Name a clone of {ABOUT.url}."
    )


def _pull(listed: _Pull, golden: _Golden | None) -> LabelledPull:
    # A name on GitHub has at most 100 characters.
    mirror = f"review-bench/{listed.repo.replace('/', '_')}" if len(listed.repo) <= 100 else None
    request = PullRequest(repository=listed.repo, number=listed.pr_number, base=listed.base, mirror=mirror)
    if golden is None:
        return LabelledPull(request, listed.head, (), unusable="it has no golden file")
    return LabelledPull(request, listed.head, tuple(map(_comment, golden.findings)))


def _comment(given: _Finding) -> Comment:
    source = (given.source and given.source.type) or "unknown"
    return Comment(
        path=given.file,
        lines=line_range(given.start_line, given.end_line),
        text=given.message,
        accepted=given.tp_fp == "tp",
        category=given.category,
        is_defect=given.category in _DEFECTS,
        source=source,
        author=given.producer or source,
        introduced=given.scope == "introduced-by-pr",
        severity=given.severity,
        severity_reason=given.severity_justification,
    )
