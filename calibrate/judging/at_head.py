"""Whether the code that a finding is about is still in the team's repository."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from calibrate.git.blobs import Blobs
from calibrate.git.repository import Repository
from calibrate.schema.review import JudgedFinding, Review
from calibrate.scoring.score import in_commit_lines
from mutants.languages import outline_of
from mutants.outline import Unreadable
from mutants.text import decode

# Outside a function, this many lines on either side stand for it.
SAME_LINES = 5


def marked_at_head(reviews: Sequence[Review], repo: Repository) -> list[Review]:
    """A fix seldom touches the very line that a finding names, so its whole function must be unchanged."""
    open_ones = [dict(in_commit_lines(review)) for review in reviews]
    if not any(open_ones):
        return list(reviews)
    with Blobs(repo) as blobs:

        @cache
        def source(commit: str, path: str) -> bytes | None:
            return blobs(f"{commit}:{path}")

        spans = cache(lambda commit, path: _function_spans(path, source(commit, path) or b""))
        lines = cache(
            lambda commit, path: [line.strip() for line in decode(source(commit, path) or b"").lines]
        )

        def stands(commit: str, finding: JudgedFinding) -> bool | None:
            if finding.assessment and finding.assessment.fixed_by:
                return False
            if not finding.file or source(commit, finding.file) is None:
                return None
            then, now = (lines(each, finding.file) for each in (commit, "HEAD"))
            return then == now or _is_unchanged(finding.line or 1, spans(commit, finding.file), then, now)

        return [_marked(review, own, stands) for review, own in zip(reviews, open_ones, strict=True)]


def _marked(
    review: Review, open_ones: dict[int, JudgedFinding], stands: Callable[[str, JudgedFinding], bool | None]
) -> Review:
    findings = (
        each.model_copy(update={"at_head": stands(review.commit, open_ones[i])}) if i in open_ones else each
        for i, each in enumerate(review.findings)
    )
    return review.model_copy(update={"findings": tuple(findings)})


def _function_spans(path: str, data: bytes) -> list[tuple[int, int]]:
    with suppress(Unreadable):
        return [(unit.first, unit.last) for unit in outline_of(path, data).units]
    return []


def _is_unchanged(line: int, spans: Sequence[tuple[int, int]], then: list[str], now: list[str]) -> bool:
    around = (line - SAME_LINES, line + SAME_LINES)
    first, last = next((span for span in spans if span[0] <= line <= span[1]), around)
    code = [each for each in then[max(0, first - 1) : last] if each]
    return bool(code) and "\n".join(["", *code, ""]) in "\n".join(["", *filter(None, now), ""])
