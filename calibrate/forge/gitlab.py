"""GitLab."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import quote

from calibrate.forge.client import ignore_status
from calibrate.forge.host import Host, HostedRepository, Pull, latest_statuses
from calibrate.schema.hosted import Post, PostKind

_UNFINISHED = ("created", "pending", "running", "preparing", "waiting_for_resource")


class GitLab(Host):
    home = "https://gitlab.com"

    @cached_property
    def root(self) -> str:
        return f"{self.url}/api/v4/projects/{quote(self.name, safe='')}"

    def repository(self) -> HostedRepository:
        facts = self.api.get(self.root)
        return HostedRepository(
            facts["path_with_namespace"],
            facts.get("visibility") == "private",
            bool(facts.get("forked_from_project")),
        )

    def has_commit(self, commit: str) -> bool:
        return self.api.find(f"{self.root}/repository/commits/{commit}") is not None

    def find_pull(self, base: str, head: str) -> Pull | None:
        found = self.api.pages(f"{self.root}/merge_requests", source_branch=head, target_branch=base)
        return next((_pull(each) for each in found if each["source_branch"] == head), None)

    def open_pull(self, base: str, head: str, title: str, body: str) -> Pull:
        fields = {"target_branch": base, "source_branch": head, "title": title, "description": body}
        return _pull(self.api.write("POST", f"{self.root}/merge_requests", fields))

    def comment(self, number: int, text: str) -> str | None:
        """A quick action leaves no note, and so no time."""
        note = self.api.write("POST", f"{self.root}/merge_requests/{number}/notes", {"body": text}) or {}
        return str(note["created_at"]) if note.get("created_at") else None

    def request_review(self, number: int, login: str) -> None:
        """Not if it is a reviewer already."""
        reviewers = self.api.get(f"{self.root}/merge_requests/{number}").get("reviewers") or ()
        if login.casefold() not in (each["username"].casefold() for each in reviewers):
            self.comment(number, f"/assign_reviewer @{login}")

    def posts(self, number: int, commit: str, kinds: Collection[PostKind]) -> Iterator[Post]:
        request = f"{self.root}/merge_requests/{number}"
        statuses = (
            self.api.pages(f"{self.root}/repository/commits/{commit}/statuses") if "check" in kinds else ()
        )
        for each in latest_statuses(statuses, "name"):
            yield Post(
                kind="check",
                author=each["name"],
                body=each.get("description") or "",
                at=each.get("finished_at"),
                state="pending" if each["status"] in _UNFINISHED else each["status"],
            )
        for each in self.api.pages(f"{request}/award_emoji") if "reaction" in kinds else ():
            yield Post(
                kind="reaction", author=each["user"]["username"], body=each["name"], at=each.get("created_at")
            )
        for discussion in self.api.pages(f"{request}/discussions"):
            yield from _posts(discussion["notes"], commit)

    def close(self, number: int) -> None:
        self.api.write("PUT", f"{self.root}/merge_requests/{number}", {"state_event": "close"})

    def delete_branch(self, name: str) -> None:
        with ignore_status(404):  # A try whose answer was lost may have done it.
            self.api.write("DELETE", f"{self.root}/repository/branches/{name}")


def _pull(entry: Any) -> Pull:
    return Pull(int(entry["iid"]), entry["created_at"])


def _posts(notes: Any, commit: str) -> Iterator[Post]:
    """GitLab has no object for a review, so a plain note is one. A bot may give it as its reply to the trigger."""
    for index, note in enumerate(notes):
        said = {"author": note["author"]["username"], "body": note["body"], "at": note.get("updated_at")}
        position = note.get("position")
        if note.get("system"):
            if note["body"].startswith("approved this"):
                yield Post(**{**said, "body": ""}, kind="review", state="approved")
        elif not position:
            yield Post(**said, kind="review")
        elif index == 0 and (note.get("original_position") or position).get("head_sha", commit) == commit:
            yield _inline(said, note.get("original_position") or position)


def _inline(said: dict[str, Any], position: Any) -> Post:
    side = "new_line" if position.get("new_line") else "old_line"
    span = position.get("line_range") or {}
    first, last = ((span.get(end) or {}).get(side) for end in ("start", "end"))
    return Post(
        **said,
        kind="inline",
        path=position.get("new_path") or position.get("old_path"),
        line=first if first and last else position.get(side),
        end_line=last if first else None,
        on_base=side == "old_line",
    )
