"""The history as the changes that were reviewed: merged branches, squashes and direct commits. Pure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from calibrate.git.history import Logged

MOST_COMMITS = 60

_NUMBERED = re.compile(r"^Merged? (pull request|PR|in )|\([#!]\d+\)\s*$")
_TRUNK = r"(\w+/)?(main|master|trunk|dev|develop|next|stable|release\S*|v?\d+(\.(\d+|x))+\S*|\S+-maintenance)"
_SYNCS = re.compile(rf"Merge (remote|tag|commit|branch '[^']+' of |(branch(es)? )?'?{_TRUNK}'?( |$))")
_GITEA_TITLE = re.compile(r"Merge pull request '(.+)' \(#\d+\)")
_HOSTS_WORDS = re.compile(
    r"\AMerged? (pull request|branch|in |PR \d+$).*|^See merge request .*", re.MULTILINE
)


class Title(NamedTuple):
    subject: str
    description: str | None
    """None where the commit's own message is the title and description."""


class PullRequests:
    def __init__(self, logged: Sequence[Logged]) -> None:
        """`logged` has the tip first."""
        self.tip = logged[0].id
        self.commits = {each.id: each for each in logged}
        self.position: dict[str, int] = {}
        """In the order of landing: a branch's commits come just before their merge."""
        self.branches: dict[str, list[Logged]] = {}
        """By the merge of a pull request, its commits, oldest first."""
        self._merged_by: dict[str, str] = {}
        self._land(self.tip)

    def holding(self, commit: str) -> str:
        """The change that a commit was reviewed in."""
        while commit in self._merged_by:
            commit = self._merged_by[commit]
        return commit

    def changes(self) -> list[Logged]:
        """Oldest first."""
        own = (self.commits[each] for each in self.position if each not in self._merged_by)
        return [each for each in own if len(each.parents) == 1 or each.id in self.branches]

    def title(self, commit: str) -> Title:
        """A host's merge commit has the request's title in its body. The branch's messages describe it."""
        message, branch = self.commits[commit].message, self.branches.get(commit)
        if not branch:
            return Title(subject_of(message), None)
        named = _GITEA_TITLE.match(message)
        parts = [named[1] if named else "", _HOSTS_WORDS.sub("", message)]
        parts += [each.message for each in branch if len(each.parents) == 1]
        subject, _, description = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, parts)))).partition(
            "\n"
        )
        return Title(subject, description.strip())

    def _land(self, tip: str) -> None:
        """Without recursion, since branches can be nested thousands deep."""
        pending: list[tuple[str, list[Logged] | None]] = [(each.id, None) for each in self._unlanded(tip)]
        while pending:
            name, branch = pending.pop()
            commit = self.commits[name]
            if branch is None and commit.parents[1:]:
                branch = self._unlanded(commit.parents[1])
                pending += [(name, branch), *((each.id, None) for each in branch)]
                continue
            self.position[name] = len(self.position)
            if branch and _is_pull_request(commit, branch):
                self.branches[name] = branch[::-1]
                self._merged_by.update((each.id, name) for each in branch)

    def _unlanded(self, commit: str) -> list[Logged]:
        """By first parents, newest first."""
        chain = []
        while commit in self.commits and commit not in self.position:
            chain.append(self.commits[commit])
            commit = (*chain[-1].parents, "")[0]
        return chain


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0]


def _is_pull_request(merge: Logged, branch: Sequence[Logged]) -> bool:
    """Not one that only brings branches into step, nor a release that bundles other pull requests."""
    numbered = [each for each in branch if _NUMBERED.search(subject_of(each.message))]
    is_bundle = len(branch) > MOST_COMMITS or len(numbered) > 1 or any(each.parents[1:] for each in numbered)
    is_sync = _SYNCS.match(merge.message.strip()) and "See merge request" not in merge.message
    return len(merge.parents) == 2 and not (is_bundle or is_sync)
