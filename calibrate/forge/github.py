"""GitHub, and GitHub Enterprise."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from calibrate.forge.client import ForgeError, ignore_status
from calibrate.forge.host import Host, HostedRepository, Pull, latest_statuses
from calibrate.schema.hosted import Post, PostKind


class GitHubLike(Host):
    """What Gitea took over from GitHub unchanged."""

    size_parameter = "per_page"

    @cached_property
    def root(self) -> str:
        """The address of the repository in the API."""
        where = urlsplit(self.url)
        is_hosted = where.netloc == "github.com" or where.netloc.endswith(".ghe.com")
        api = f"{where.scheme}://api.{where.netloc}" if is_hosted else f"{self.url}/api/v3"
        return f"{api}/repos/{self.name}"

    def listed(self, path: str, key: str | None = None, **query: str) -> Iterator[Any]:
        return self.api.pages(f"{self.root}/{path}", self.size_parameter, key, **query)

    def repository(self) -> HostedRepository:
        facts = self.api.get(self.root)
        is_private = facts.get("private") is True and facts.get("visibility", "private") == "private"
        return HostedRepository(facts["full_name"], is_private, bool(facts.get("fork")))

    def has_commit(self, commit: str) -> bool:
        return self.api.find(f"{self.root}/git/commits/{commit}", 409, 422) is not None

    def open_pull(self, base: str, head: str, title: str, body: str) -> Pull:
        fields = {"base": base, "head": head, "title": title, "body": body}
        return pull_of(self.api.write("POST", f"{self.root}/pulls", fields))

    def comment(self, number: int, text: str) -> str:
        return str(
            self.api.write("POST", f"{self.root}/issues/{number}/comments", {"body": text})["created_at"]
        )

    def request_review(self, number: int, login: str) -> None:
        """Not if it is awaited already. GitHub lists Copilot under a shorter name than it is asked by."""
        pull = f"{self.root}/pulls/{number}"
        names = {login.casefold(), login.casefold().removesuffix("-pull-request-reviewer[bot]")}
        awaited = self.api.get(pull).get("requested_reviewers") or ()
        if not any(each and each["login"].casefold() in names for each in awaited):
            self.api.write("POST", f"{pull}/requested_reviewers", {"reviewers": [login]})

    def close(self, number: int) -> None:
        self.api.write("PATCH", f"{self.root}/pulls/{number}", {"state": "closed"})

    def other_posts(self, number: int, commit: str, kinds: Collection[PostKind]) -> Iterator[Post]:
        yield from (post_of("comment", each) for each in self.listed(f"issues/{number}/comments"))
        for each in self.listed(f"issues/{number}/reactions") if "reaction" in kinds else ():
            yield Post(kind="reaction", author=_login(each), body=each["content"], at=each.get("created_at"))
        statuses = self.listed(f"commits/{commit}/statuses") if "check" in kinds else ()
        for each in latest_statuses(statuses, "context"):
            yield Post(
                kind="check",
                author=each["context"],
                body=each.get("description") or "",
                at=each.get("updated_at"),
                state=each.get("state") or each["status"],
            )


class GitHub(GitHubLike):
    home = "https://github.com"
    write_pause = 1
    creations_an_hour = 500

    def find_pull(self, base: str, head: str) -> Pull | None:
        found = self.listed("pulls", state="all", base=base, head=f"{self.name.partition('/')[0]}:{head}")
        return next((pull_of(each) for each in found if each["head"]["ref"] == head), None)

    def try_checks(self, ref: str) -> None:
        for kind in ("check-runs", "statuses"):
            with ignore_status(404, 409, 422):  # The repository may still be empty.
                self.api.get(f"{self.root}/commits/{ref}/{kind}")

    def posts(self, number: int, commit: str, kinds: Collection[PostKind]) -> Iterator[Post]:
        # The signs of being done are read first, so that all that came before them is read too.
        for each in self.listed(f"commits/{commit}/check-runs", "check_runs") if "check" in kinds else ():
            output = each.get("output") or {}
            yield Post(
                kind="check",
                author=each["name"],
                body="\n\n".join(filter(None, map(output.get, ("title", "summary", "text")))),
                at=each.get("completed_at"),
                state=each["conclusion"] if each["status"] == "completed" else "pending",
            )
        yield from self.other_posts(number, commit, kinds)
        yield from (
            review_of(each) for each in self.listed(f"pulls/{number}/reviews") if is_review_of(each, commit)
        )
        for each in self.listed(f"pulls/{number}/comments"):
            if not each.get("in_reply_to_id") and each.get("original_commit_id", commit) == commit:
                yield _inline(each)

    def delete_branch(self, name: str) -> None:
        try:
            self.api.write("DELETE", f"{self.root}/git/refs/heads/{name}")
        except ForgeError as error:
            # A try whose answer was lost may have done it. A protected branch gives the same status.
            if error.status != 422 or name in self.branches():
                raise


def pull_of(entry: Any) -> Pull:
    return Pull(int(entry["number"]), entry["created_at"])


def post_of(kind: PostKind, entry: Any, **more: Any) -> Post:
    at = entry.get("updated_at") or entry.get("submitted_at")
    return Post(kind=kind, author=_login(entry), body=entry.get("body") or "", at=at, **more)


def is_review_of(entry: Any, commit: str) -> bool:
    return (
        entry["state"] not in ("PENDING", "REQUEST_REVIEW") and (entry.get("commit_id") or commit) == commit
    )


def review_of(entry: Any) -> Post:
    return post_of("review", entry, state="approved" if entry["state"] == "APPROVED" else None)


def _login(entry: Any) -> str:
    return str((entry.get("user") or {}).get("login", ""))


def _inline(entry: Any) -> Post:
    """By the original lines, which are those of our commit, and which an outdated comment keeps."""
    prefix = "original_" if entry.get("original_line") else ""
    last, side = entry.get(f"{prefix}line"), entry.get("side") or "RIGHT"
    first = entry.get(f"{prefix}start_line") if (entry.get("start_side") or side) == side else None
    if entry.get("subject_type") == "file":
        first = last = None
    return post_of(
        "inline",
        entry,
        path=entry["path"],
        line=first or last,
        end_line=first and last,
        on_base=side == "LEFT",
    )
