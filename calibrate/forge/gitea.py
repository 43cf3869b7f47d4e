"""Gitea, and Forgejo, which has the same API."""

from collections.abc import Collection, Iterator
from functools import cached_property

from calibrate.forge.client import ignore_status
from calibrate.forge.github import GitHubLike, is_review_of, post_of, pull_of, review_of
from calibrate.forge.host import Pull
from calibrate.schema.hosted import Post, PostKind


class Gitea(GitHubLike):
    size_parameter = "limit"

    @cached_property
    def root(self) -> str:
        return f"{self.url}/api/v1/repos/{self.name}"

    def find_pull(self, base: str, head: str) -> Pull | None:
        found = self.api.find(f"{self.root}/pulls/{base}/{head}")
        return pull_of(found) if found else None

    def posts(self, number: int, commit: str, kinds: Collection[PostKind]) -> Iterator[Post]:
        yield from self.other_posts(number, commit, kinds)
        for review in self.listed(f"pulls/{number}/reviews"):
            if not is_review_of(review, commit):
                continue
            yield review_of(review)
            url = f"{self.root}/pulls/{number}/reviews/{int(review['id'])}/comments"
            for each in self.api.get(url) if review.get("comments_count") else ():
                new, old = each.get("position"), each.get("original_position")
                yield post_of("inline", each, path=each["path"], line=new or old or None, on_base=not new)

    def delete_branch(self, name: str) -> None:
        with ignore_status(404):  # A try whose answer was lost may have done it.
            self.api.write("DELETE", f"{self.root}/branches/{name}")
