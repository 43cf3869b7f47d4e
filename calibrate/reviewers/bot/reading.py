"""From a bot's posts to its findings, each once."""

import re
from collections.abc import Callable, Sequence

from pathspec import GitIgnoreSpec
from pydantic import ValidationError

from calibrate.findings import PROSE_RULES, place
from calibrate.findings.files import FileIndex
from calibrate.findings.labels import stated_severity
from calibrate.findings.locations import Locator, Mention
from calibrate.findings.values import as_severity
from calibrate.reviewers.bot.bodies import files_listed, taken_apart, unread_count, without_asides
from calibrate.schema.finding import Finding, Reading
from calibrate.schema.hosted import Collected, Post
from calibrate.schema.review import BOT_FORMAT
from calibrate.scoring.figures import total_usage
from calibrate.scoring.locate import gap, lines_of
from calibrate.scoring.similarity import words_of
from calibrate.system.text import count
from mutants.plant import NEAR_LINES

# A summary repeats a finding in fewer words, so these are shares of the shorter text.
SAME_AT_ONE_PLACE, SAME_ANYWHERE = 0.5, 0.8
_FENCED = re.compile(r"(?s)```.*?(?:```|\Z)")
_SEVERITY_LABEL = re.compile(r"(?m)^\*\*(\w++) Severity\*\*$")


def collected_in(text: bytes) -> Collected | None:
    try:
        return Collected.model_validate_json(text) if b'"hostedReview"' in text[:40] else None
    except ValidationError:
        return None


def read_posts(collected: Collected, files: FileIndex, read_prose: Callable[[str], Reading]) -> Reading:
    posts, locator = collected.posts, Locator(files)
    # A bot that looked by itself, and again when called, may say the same twice.
    inline = list(dict.fromkeys(_inline(p, collected.asides, files) for p in posts if p.kind == "inline"))
    findings, bodies = list(inline), list[Reading]()
    is_review = collected.clean or bool(inline)
    asides, warnings = (*collected.asides, *collected.unreviewed), list(collected.warnings)
    left_out = set(filter(GitIgnoreSpec.from_lines(collected.ignores).match_file, files.changed))
    for post in (post for post in posts if post.kind in ("review", "comment", "check")):
        entries, rest = taken_apart(post.body, asides, locator)
        findings += _new([_placed(entry, files) for entry in entries], findings)
        if rest:
            bodies.append(read_prose(rest))
        left_out.update(files_listed(post.body, collected.unreviewed, locator))
        in_prose = sum(bool(finding.line) for finding in bodies[-1].findings) if rest else 0
        if (missing := unread_count(post.body, asides, locator) - in_prose) > 0:
            warnings.append(
                f"The bot's lists count {count(missing, 'more finding')} than could be read from them, so recall may "
                "be too low. `runs show --output` prints what it wrote."
            )
    for body in bodies:
        # Prose that gives no line is a finding only where it cannot be a recap of another.
        recapped = {None, *(finding.file for finding in findings)} if findings else set()
        findings += _new([f for f in body.findings if f.line or f.file not in recapped], findings)
    # A body that could not be read may hold a finding at any line that it names.
    unread = (body.prose or "" for body in bodies if not body.understood or _rules_failed(body))
    named = (
        m for text in unread for line in text.split("\n") for m in locator.mentions(line) if m.file and m.line
    )
    is_whole = all(any(_is_at(finding, mention) for finding in findings) for mention in named)
    says_clean = any(body.understood and not body.failure for body in bodies)
    is_only_check = all(post.kind == "check" for post in collected.posts)
    failure = next((body.failure for body in bodies if body.failure), None)
    if collected.has_clean_sign:
        failure = failure or "the bot wrote neither a finding nor its sign for having found none"
    if is_only_check:
        failure = "the bot's check ended, but it wrote no review"
    return Reading(
        format=BOT_FORMAT,
        findings=tuple(findings),
        failure=None if is_review or findings else failure,
        understood=is_whole and (is_review or says_clean or bool(findings)),
        reader=next((body.reader for body in bodies if body.reader), None),
        reader_usage=total_usage(body.reader_usage for body in bodies),
        warnings=(*warnings, *(warning for body in bodies for warning in body.warnings)),
        # A finding in a file shows that it was reviewed after all.
        not_reviewed=tuple(sorted(left_out - {finding.file for finding in findings})),
    )


def _rules_failed(body: Reading) -> bool:
    return bool(body.failure) and body.reader == PROSE_RULES


def _is_at(finding: Finding, mention: Mention) -> bool:
    first, last = finding.line or 0, finding.end_line or finding.line or 0
    return finding.file == mention.file and first - NEAR_LINES <= (mention.line or 0) <= last + NEAR_LINES


def _inline(post: Post, asides: Sequence[str], files: FileIndex) -> Finding:
    text = without_asides(post.body, asides)
    return _placed(Finding(file=post.path, line=post.line, end_line=post.end_line, text=text), files)


def _placed(finding: Finding, files: FileIndex) -> Finding:
    """With the severity in its first line, or in a label on a line of its own."""
    label = _SEVERITY_LABEL.search(finding.text)
    severity = stated_severity(finding.text.partition("\n")[0]) or (as_severity(label[1]) if label else None)
    return place(finding.model_copy(update={"severity": severity}), files)


def _new(found: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    """A post tells of a finding once, so each known one accounts for one of its findings at most: the likest."""
    pairs = (
        (_likeness(f, k), index, other) for index, f in enumerate(found) for other, k in enumerate(known)
    )
    repeats: dict[int, int] = {}
    for _, index, other in sorted((pair for pair in pairs if pair[0]), key=lambda pair: -pair[0]):
        if index not in repeats and other not in repeats.values():
            repeats[index] = other
    return [finding for index, finding in enumerate(found) if index not in repeats]


def _likeness(one: Finding, other: Finding) -> float:
    """0 for two different findings."""
    if one.file and other.file and one.file != other.file:
        return 0
    here, there = lines_of(one), lines_of(other)
    if here and there and gap(here, there) > NEAR_LINES:
        return 0
    # Two findings at one place quote the same code.
    own, theirs = (words_of(_FENCED.sub("", finding.text)) for finding in (one, other))
    share = len(own & theirs) / max(min(len(own), len(theirs)), 1)
    return share if share >= (SAME_AT_ONE_PLACE if here and there else SAME_ANYWHERE) else 0
