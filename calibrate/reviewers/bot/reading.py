"""From a bot's posts to its findings, each once."""

from collections.abc import Callable, Sequence

from pydantic import ValidationError

from calibrate.findings import place
from calibrate.findings.files import FileIndex
from calibrate.findings.signals import stated_severity
from calibrate.records.finding import Finding, Reading
from calibrate.records.hosted import Collected, Post
from calibrate.reviewers.bot.bodies import without_asides
from calibrate.scoring.alike import words_of
from calibrate.scoring.assemble import total_usage
from calibrate.scoring.locate import gap, lines_of
from mutants.plant import NEAR_LINES

FORMAT = "bot"
# A summary repeats a finding in fewer words, so these are shares of the shorter text.
SAME_AT_ONE_PLACE, SAME_ANYWHERE = 0.5, 0.8


def collected_in(text: bytes) -> Collected | None:
    try:
        return Collected.model_validate_json(text) if b'"hostedReview"' in text[:40] else None
    except ValidationError:
        return None


def read_posts(collected: Collected, files: FileIndex, read_prose: Callable[[str], Reading]) -> Reading:
    texts = [(post, without_asides(post.body, collected.asides)) for post in collected.posts]
    findings = [_inline(post, text, files) for post, text in texts if post.kind == "inline"]
    is_review = collected.clean or bool(findings)
    bodies = [
        read_prose(text) for post, text in texts if post.kind in ("review", "comment", "check") and text
    ]
    for body in bodies:
        earlier = list(findings)
        # What has no line, in a body that is no review by itself or beside a clean verdict, is talk about the change.
        is_list = body.understood and not body.failure and not collected.clean
        findings += (f for f in body.findings if (is_list or f.line) and not _is_among(f, earlier))
    says_clean = any(body.understood and not body.failure for body in bodies)
    is_only_check = all(post.kind == "check" for post in collected.posts)
    failure = next((body.failure for body in bodies if body.failure), None)
    if is_only_check:
        failure = "the bot's check ended, but it wrote no review"
    return Reading(
        format=FORMAT,
        findings=tuple(findings),
        failure=None if is_review or findings else failure,
        understood=is_review or says_clean or bool(findings),
        reader=next((body.reader for body in bodies if body.reader), None),
        reader_usage=total_usage(body.reader_usage for body in bodies),
        warnings=tuple(warning for body in bodies for warning in body.warnings),
    )


def _inline(post: Post, text: str, files: FileIndex) -> Finding:
    severity = stated_severity(text.partition("\n")[0])
    return place(
        Finding(file=post.path, line=post.line, end_line=post.end_line, text=text, severity=severity), files
    )


def _is_among(finding: Finding, others: Sequence[Finding]) -> bool:
    def is_same(other: Finding) -> bool:
        if finding.file and other.file and finding.file != other.file:
            return False
        here, there = lines_of(finding), lines_of(other)
        if here and there and gap(here, there) > NEAR_LINES:
            return False
        own, theirs = words_of(finding.text), words_of(other.text)
        share = SAME_AT_ONE_PLACE if here and there else SAME_ANYWHERE
        return bool(own and theirs) and len(own & theirs) >= share * min(len(own), len(theirs))

    return any(map(is_same, others))
