"""How far a bot has got, by what is on the pull request. Pure."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from calibrate.reviewers.bot.preset import Preset
from calibrate.schema.hosted import Post

# A check that ended so may have posted only some of its findings.
_CUT_SHORT = ("cancelled", "canceled", "timed_out")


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


def progress_of(preset: Preset, posts: Sequence[Post]) -> Progress:
    def seen(signs: Sequence[str]) -> str:
        return next((sign for sign in signs if any(_shows(post, sign) for post in posts)), "")

    if seen(preset.working) or any(post.kind == "check" and post.state == "pending" for post in posts):
        return Progress("waiting")
    if cut := next((post.state for post in posts if post.state in _CUT_SHORT), None):
        return Progress("skipped", cut)
    is_done = seen(preset.done)
    # A notice may be left from the bot's own first look, before the trigger. Findings show that it went on.
    if is_done and any(post.kind == "inline" for post in posts):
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


def _shows(post: Post, sign: str) -> bool:
    """`any` leaves inline comments out: a finding may well speak of limits and skipping."""
    kind, _, phrase = sign.partition(":")
    is_of_kind = post.kind == kind or (kind == "any" and post.kind not in ("inline", "reaction"))
    return is_of_kind and _plain(phrase) in _plain(post.body)


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").replace("*", "").split())
