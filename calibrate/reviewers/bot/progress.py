"""How far a bot has got, by what is on the pull request. Pure."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from calibrate.reviewers.bot.preset import Preset
from calibrate.schema.hosted import Post

# A check that ended so may have posted only some of its findings.
_CUT_SHORT = ("cancelled", "canceled", "timed_out", "stale", "error")
_ANY_REVIEW = ("review", "inline")


class Progress(NamedTuple):
    state: Literal["waiting", "reviewed", "clean", "checked", "skipped", "quota"]
    """`checked` is a finished check with no review beside it."""
    sign: str = ""


def own_posts(preset: Preset, posts: Iterable[Post]) -> tuple[Post, ...]:
    """The token may be the bot's own, and the trigger is still no word of the bot's."""
    logins = {_bare(login) for login in preset.logins}

    def is_own(post: Post) -> bool:
        if post.kind == "check":
            return post.author.casefold() == preset.check.casefold()
        return _bare(post.author) in logins and not is_trigger(preset, post)

    return tuple(filter(is_own, posts))


def is_trigger(preset: Preset, post: Post) -> bool:
    return bool(preset.trigger) and post.kind != "inline" and post.body.strip() == preset.trigger.strip()


def sign_among(posts: Sequence[Post], signs: Sequence[str]) -> str:
    return next((sign for sign in signs if any(shows(post, sign) for post in posts)), "")


def progress_of(preset: Preset, posts: Sequence[Post]) -> Progress:
    """For a bot with no `done` sign, `reviewed` means only that it has begun."""
    seen = partial(sign_among, posts)
    has_findings = any(post.kind == "inline" for post in posts)
    if seen(preset.working) or any(post.kind == "check" and post.state == "pending" for post in posts):
        return Progress("waiting")
    # Findings beside these are only those that it had got to.
    if cut := seen(preset.failed) or next((post.state for post in posts if post.state in _CUT_SHORT), None):
        is_refusal = seen(preset.quota) and not has_findings
        return Progress("quota", seen(preset.quota)) if is_refusal else Progress("skipped", cut)
    is_done = seen(preset.done or _ANY_REVIEW)
    # A notice may be left from the bot's own first look, before the trigger. Findings show that it went on.
    if is_done and has_findings:
        return Progress("reviewed")
    if sign := seen(preset.quota):
        return Progress("quota", sign)
    if sign := seen(preset.skipped):
        return Progress("skipped", sign)
    if not is_done:
        return Progress("waiting")
    if seen(preset.clean) or any(post.state == "approved" and not post.body.strip() for post in posts):
        return Progress("clean")
    return Progress("checked" if all(post.kind == "check" for post in posts) else "reviewed")


def _bare(login: str) -> str:
    return login.casefold().removeprefix("@").removesuffix("[bot]")


def shows(post: Post, sign: str) -> bool:
    """`any` leaves inline comments out: a finding may well speak of limits and skipping."""
    kind, _, phrase = sign.partition(":")
    is_of_kind = post.kind == kind or (kind == "any" and post.kind not in ("inline", "reaction"))
    return is_of_kind and plain(phrase) in plain(post.body)


def plain(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").replace("*", "").split())
