"""Does what a person would: push, open a pull request, call the bot, wait, read, and clean up."""

import hashlib
import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Self

from calibrate.checkout.workspace import Workspace
from calibrate.errors import CalibrationError
from calibrate.forge.client import ForgeError
from calibrate.forge.connect import connect
from calibrate.git.remote import is_address_of, push_new
from calibrate.reviewers.adapter import Output, ReviewerAdapter, ReviewerSetup, ReviewId
from calibrate.reviewers.bot import sandbox
from calibrate.reviewers.bot.allowance import LONGEST_WAIT, MOST_WAITS, Turns, wait_asked
from calibrate.reviewers.bot.branches import BotFiles, commits_for, first_commit, head_line
from calibrate.reviewers.bot.commit_message import branch_stem
from calibrate.reviewers.bot.preset import preset_for
from calibrate.reviewers.bot.progress import Progress, is_trigger, own_posts, progress_of, sign_among
from calibrate.schema.hosted import Collected, Post, PullRecord
from calibrate.store.pulls import OpenPulls
from calibrate.system.pool import pause
from calibrate.system.text import count, tail

# Many bots first say that they skip a pull request, and take that back once they have seen the trigger.
PATIENT_READS = 8
_LEFT_OPEN = (
    "Its pull request stays open for --resume to wait again. To call the bot anew, run `recover` first."
)
_STORED = "`runs show --output` prints what it wrote."


class BotReviewer(ReviewerAdapter):
    is_remote = True

    def __init__(self, setup: ReviewerSetup, name: str) -> None:
        repo, options = setup.repo.as_repository(), setup.options
        if options.review_cmd or options.in_place or options.uncommitted:
            raise CalibrationError(
                "usage",
                "--bot reviews a pull request. Drop --review-cmd, --in-place and --uncommitted, or --bot.",
            )
        self._options, self._listener, self._pulls = options, setup.listener, OpenPulls(setup.store)
        self._preset = preset = preset_for(options, repo.cwd)
        if not options.sandbox or not preset.forge:
            needed = "--forge github, gitlab or gitea" if options.sandbox else "--sandbox OWNER/NAME"
            raise CalibrationError("usage", f"--bot {name} needs {needed}: see docs/guides/bots.md.")
        self._forge = preset.forge
        self._bot_files = BotFiles.of(repo, preset.config, options.bot_files)
        sandbox.require_no_remote(repo, options.sandbox)
        if options.record and is_address_of(options.record, options.sandbox):
            raise CalibrationError(
                "usage", "The sandbox is the record, which holds the answers. Name another."
            )
        self._host = connect(
            preset.forge, options.forge_url, options.sandbox, options.forge_pause, setup.listener.note
        )
        sandbox.require_sandbox(repo, self._host, options.allow_public_sandbox)
        self._require_checks()
        is_given = "review_timeout" in options.model_fields_set
        self._timeout = options.review_timeout if is_given else preset.timeout or options.review_timeout
        self.command = f"bot {preset.logins[0] if name == 'custom' else name} on {preset.forge}"
        self._first_push = threading.Lock()
        self._has_default_branch = False
        self._out_of_quota: str | None = None
        self._turns = Turns()
        self._unfinished: set[ReviewId] = set()

    @classmethod
    def of(cls, setup: ReviewerSetup) -> Self | None:
        return cls(setup, setup.options.bot) if setup.options.bot else None

    def identity(self) -> str:
        """The signs are left out: they change how it is watched, and not what it does."""
        digest = hashlib.sha256(repr((self.command, self._preset.logins, self._preset.trigger)).encode())
        for path in self._bot_files.files:
            digest.update(repr((path, (self._bot_files.repo.root / path).read_bytes())).encode())
        return digest.hexdigest()[:16]

    def setup_warnings(self, in_place: bool) -> Iterator[str]:
        if self._options.copy_paths or self._options.link:
            yield "--copy and --link bring nothing to a bot, which sees only what is pushed. --bot-files does."
        if not self._preset.done:
            yield (
                f"No sign is known by which this bot shows that it has finished, so each review is watched for all "
                f"of --review-timeout ({self._timeout:g} s). To save that time, give a `done` sign with --bot-preset."
            )

    def __call__(self, workspace: Workspace, review: ReviewId) -> Output:
        """A fault of the host ends the run: the review may be paid for and waiting, and must not be bought again."""
        with self._turns.taken():
            record = self._resumed_pull(review) or self._open_pull(workspace, review)
            if isinstance(record, Output):
                return record
            record, progress, posts = self._outcome(self._trigger(record, review), review)
        if progress.state == "waiting":
            self._unfinished.add(review)
        placed = tuple(_on_head(post, workspace) for post in posts)
        collected = Collected(
            clean=progress.state == "clean",
            has_clean_sign=bool(self._preset.clean),
            asides=self._preset.asides,
            unreviewed=self._preset.unreviewed,
            ignores=self._preset.ignores,
            warnings=tuple(self._warnings(posts)),
            posts=placed,
        )
        return Output(
            collected.model_dump_json(exclude_none=True, indent=1).encode(),
            failure=self._failure(progress, posts),
            seconds=_seconds(record, posts),
        )

    def release(self, review: ReviewId) -> None:
        if review in self._unfinished:  # It may be paid for, and yet to come.
            return
        try:
            self._clear(review)
        except ForgeError as error:
            self._listener.note(f"A pull request is left open, for `recover` to close: {error.message}")

    def resume_hint(self, run_id: str) -> str:
        left = sum(name.startswith(run_id) for name in self._pulls.tickets())
        return (
            f"{count(left, 'pull request')} may be open in {self._host.name}. `run --resume {run_id}` picks up "
            "from there without paying again, and `recover` closes them."
            if left
            else ""
        )

    def _require_checks(self) -> None:
        if "check" in self._preset.kinds:
            sandbox.require_checks(self._host)

    def _clear(self, review: ReviewId) -> None:
        if record := self._pulls.get(review.name):
            sandbox.clear(self._host, record)
            self._pulls.forget(review.name)

    def _resumed_pull(self, review: ReviewId) -> PullRecord | None:
        record = self._pulls.get(review.name)
        if record is None or record.number:
            return record
        if pull := self._host.find_pull(record.base, record.head):
            return self._update(review, record, number=pull.number, since=pull.created_at)
        self._clear(review)
        return None

    def _open_pull(self, workspace: Workspace, review: ReviewId) -> PullRecord | Output:
        if self._out_of_quota:
            return Output(failure=self._out_of_quota)
        if hidden := sorted(filter(self._bot_files.replaces, workspace.planted)):
            return Output(
                failure=f"{hidden[0]} holds a plant, and cannot be pushed with it. Leave it out: --exclude."
            )
        self._give_default_branch(workspace)
        commits, mark = commits_for(workspace, self._bot_files), secrets.token_hex(4)
        record = PullRecord(
            run_id=review.run_id,
            forge=self._forge,
            url=self._host.url,
            sandbox=self._host.name,
            base=f"develop-{mark}",
            head=f"{branch_stem(commits.title)}-x{mark}",
            base_commit=commits.base,
            head_commit=commits.head,
        )
        self._pulls.keep(review.name, record)
        if error := self._push(workspace, {record.base: commits.base, record.head: commits.head}):
            return Output(failure=f"The sandbox did not take the push.\n{tail(error)}")
        pull = self._host.open_pull(record.base, record.head, commits.title, commits.body)
        return self._update(review, record, number=pull.number, since=pull.created_at)

    def _give_default_branch(self, workspace: Workspace) -> None:
        """The first branch of an empty repository becomes its default, and could not be deleted."""
        with self._first_push:
            if not self._has_default_branch and not self._host.branches():
                error = self._push(workspace, {"main": first_commit(workspace.checkout.root)})
                if error and not self._host.branches():
                    raise ForgeError(f"The sandbox did not take a first commit.\n{tail(error)}")
                self._require_checks()  # With no commit to ask about, a host may not have got as far as refusing.
            self._has_default_branch = True

    def _push(self, workspace: Workspace, branches: dict[str, str]) -> bytes | None:
        return push_new(workspace.checkout.root, self._host.git_url, self._host.git_authorization, branches)

    def _update(self, review: ReviewId, record: PullRecord, **changes: object) -> PullRecord:
        return self._pulls.keep(review.name, record.model_copy(update=changes))

    def _trigger(self, record: PullRecord, review: ReviewId) -> PullRecord:
        if record.triggered:
            return record
        assert record.number
        preset, since = self._preset, None
        # A kill may have come between the trigger and its record.
        there = list(self._host.posts(record.number, record.head_commit, ()))
        if preset.trigger and sum(is_trigger(preset, post) for post in there) <= record.refusals:
            since = self._host.comment(record.number, preset.trigger)
        if preset.request and not self._current(record, there):
            self._host.request_review(record.number, preset.request)
        return self._update(review, record, triggered=True, since=since or record.since)

    def _outcome(self, record: PullRecord, review: ReviewId) -> tuple[PullRecord, Progress, tuple[Post, ...]]:
        """A bot that is out of quota for a stated time has charged nothing, and is called again after it."""
        preset = self._preset
        progress, posts = self._await(record)
        if progress.state != "quota" or not (preset.trigger or preset.request):
            return record, progress, posts
        self._turns.is_limited = True
        with self._turns.taken():
            for _ in range(MOST_WAITS):
                wait = wait_asked(preset, posts, datetime.now(UTC))
                if progress.state != "quota" or wait is None or wait > LONGEST_WAIT or self._out_of_quota:
                    break
                wait += 4 * self._options.bot_poll  # Notices round to the minute.
                self._listener.note(
                    f"The bot is out of quota. Waiting {wait:.0f} s to call it again, for one review at a time. "
                    "After Ctrl-C, --resume goes on from here."
                )
                pause(wait)
                if self._read(record) == posts:  # Otherwise it may have gone on by itself.
                    record = self._trigger(self._refused(record, review, posts), review)
                progress, posts = self._await(record)
        return record, progress, posts

    def _refused(self, record: PullRecord, review: ReviewId, posts: Sequence[Post]) -> PullRecord:
        """The green check beside a notice would read as the end of the next call."""
        notices = (post for post in posts if post.kind == "check" or sign_among([post], self._preset.quota))
        outdated = (*record.outdated, *map(_digest, notices))
        return self._update(review, record, triggered=False, refusals=record.refusals + 1, outdated=outdated)

    def _read(self, record: PullRecord) -> tuple[Post, ...]:
        assert record.number
        return self._current(record, self._host.posts(record.number, record.head_commit, self._preset.kinds))

    def _current(self, record: PullRecord, posts: Iterable[Post]) -> tuple[Post, ...]:
        return tuple(post for post in own_posts(self._preset, posts) if _digest(post) not in record.outdated)

    def _await(self, record: PullRecord) -> tuple[Progress, tuple[Post, ...]]:
        """Comments get edited, so nothing counts until two reads agree."""
        changed_at = time.monotonic()
        deadline = changed_at + self._timeout
        earlier, agreeing, overtime = None, 0, 0
        while True:
            posts, now = self._read(record), time.monotonic()
            progress = progress_of(self._preset, posts)
            changed_at = changed_at if earlier in (None, posts) else now
            earlier, agreeing = posts, agreeing + 1 if posts == earlier else 1
            is_late = now >= deadline
            # With no sign of its end, only a long silence up to the time-out tells a whole review from a first remark.
            has_fallen_silent = is_late and now - changed_at >= self._timeout / 3
            if progress.state == "reviewed" and not self._preset.done and not has_fallen_silent:
                progress = Progress("waiting")
            needed = 2 if progress.state in ("reviewed", "clean") or is_late else PATIENT_READS
            if progress.state != "waiting" and agreeing >= needed:
                return progress, posts
            overtime += is_late
            if is_late and (progress.state == "waiting" or overtime > PATIENT_READS):
                return Progress("waiting"), posts
            pause(self._options.bot_poll)

    def _warnings(self, posts: Sequence[Post]) -> Iterator[str]:
        if sign := sign_among(posts, self._preset.reduced):
            yield (
                f'The bot made a reduced review, which may find less than its usual one: it said "{_words(sign)}". '
                "Check that CI and its runners are on in the sandbox."
            )

    def _failure(self, progress: Progress, posts: Sequence[Post]) -> str | None:
        """Equal causes get equal words, by which a run sees that it should stop."""
        said = _words(progress.sign)
        if progress.state == "quota":
            self._out_of_quota = f'The bot is out of quota: it said "{said}". Go on later, with --resume.'
            return self._out_of_quota
        if progress.state == "skipped":
            return f'The bot did not review the whole change: it said "{said}". {_STORED}'
        if progress.state != "waiting":
            return None
        waited = f"{self._timeout:g} s"
        if posts:
            return (
                f"The bot did not finish in {waited}. See its own log, raise --review-timeout, or fix the "
                f"preset's signs. {_STORED} {_LEFT_OPEN}"
            )
        return (
            f"Nothing came from {self._preset.logins[0]} in {waited}. Check that the bot is installed on "
            f"{self._host.name}, that this is its login, and that the token's user may call it. {_LEFT_OPEN}"
        )


def _words(sign: str) -> str:
    return sign.partition(":")[2] or sign


def _digest(post: Post) -> str:
    return hashlib.sha256(repr((post.kind, post.state, post.at, post.body)).encode()).hexdigest()[:16]


def _on_head(post: Post, workspace: Workspace) -> Post:
    if not (post.on_base and post.path and post.line):
        return post
    line = head_line(workspace, post.path, post.line)
    return post.model_copy(update={"line": line, "end_line": None, "on_base": False})


def _seconds(record: PullRecord, posts: Sequence[Post]) -> float | None:
    """By the host's clock, which knows nothing of our pauses, or of a run that was resumed the next day."""
    ends = [datetime.fromisoformat(post.at) for post in posts if post.at]
    if not ends or not record.since:
        return None
    return max(0.0, (max(ends) - datetime.fromisoformat(record.since)).total_seconds())
