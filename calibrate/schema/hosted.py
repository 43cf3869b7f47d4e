"""What a bot wrote on a pull request, and what we opened for it."""

from typing import Literal

from mutants.record import Record

ForgeName = Literal["github", "gitlab", "gitea"]
PostKind = Literal["inline", "review", "comment", "check", "reaction"]


class Post(Record):
    """One thing on a pull request, in the same terms for every host."""

    kind: PostKind
    author: str
    """For a check, its name."""
    body: str
    """For a reaction, its name."""
    at: str | None = None
    """When it was last changed, by the host's clock."""
    state: str | None = None
    """`approved` for such a review; `pending` or the conclusion for a check."""
    path: str | None = None
    line: int | None = None
    """The first line; null for a whole file."""
    end_line: int | None = None
    on_base: bool = False
    """Its lines are those of the base."""


class Collected(Record):
    """A bot's review, as it is stored for `runs show --output` and `rescore --reread`."""

    hosted_review: Literal[1] = 1
    clean: bool
    """The bot gave its sign for having found nothing."""
    has_clean_sign: bool = False
    """The bot has such a sign, so a summary without it is no verdict, however calm."""
    asides: tuple[str, ...]
    """Titles of the parts that hold no findings."""
    unreviewed: tuple[str, ...] = ()
    """Titles of the parts that list the files that it left out."""
    ignores: tuple[str, ...] = ()
    """Patterns of the files that it is documented to leave out."""
    warnings: tuple[str, ...] = ()
    posts: tuple[Post, ...]


class PullRecord(Record):
    """Written before anything is pushed, and removed once all is closed and deleted."""

    schema_version: Literal[1] = 1
    run_id: str
    forge: ForgeName
    url: str
    sandbox: str
    base: str
    head: str
    base_commit: str
    head_commit: str
    number: int | None = None
    since: str | None = None
    """When it was opened or triggered, by the host's clock."""
    triggered: bool = False
    refusals: int = 0
    """How often the bot was out of quota, and was then to be called again."""
    outdated: tuple[str, ...] = ()
    """Digests of those refusals' posts, which say nothing of the latest call."""
