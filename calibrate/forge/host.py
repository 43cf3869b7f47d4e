"""The Host seam: one repository on a code host, and its pull requests."""

import base64
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from calibrate.forge.client import Api, ForgeError
from calibrate.schema.hosted import Post, PostKind

_BRANCH = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64}) refs/heads/([^\0\n]+)")


@dataclass(frozen=True)
class HostedRepository:
    name: str
    is_private: bool
    is_fork: bool


@dataclass(frozen=True)
class Pull:
    number: int
    created_at: str


class Host(ABC):
    """It has no way to merge, or to move a branch."""

    home: ClassVar[str | None] = None
    """The address of its hosted service."""
    write_pause: ClassVar[float] = 0
    creations_an_hour: ClassVar[int | None] = None

    def __init__(
        self, url: str, name: str, token: str, write_pause: float | None, note: Callable[[str], None]
    ) -> None:
        self.url, self.name = url, name
        pause = self.write_pause if write_pause is None else write_pause
        self.api = Api(token, write_pause=pause, creations_an_hour=self.creations_an_hour, note=note)
        self.git_url = f"{url}/{name}.git"
        self.git_authorization = f"Basic {base64.b64encode(f'x-access-token:{token}'.encode()).decode()}"

    def branches(self) -> dict[str, str]:
        """With their commits. Asked as a push would ask, so it also shows that the token may push."""
        answer = self.api.send(
            "GET",
            f"{self.git_url}/info/refs",
            query={"service": "git-receive-pack"},
            authorization=self.git_authorization,
        )
        if "# service=git-receive-pack" not in answer.text[:100]:
            raise ForgeError(f"{self.git_url} does not answer as a git repository. Check the host's address.")
        return {found[2]: found[1] for line in answer.text.split("\n") if (found := _advertised(line))}

    def try_checks(self, ref: str) -> None:  # noqa: B027
        """Raises if the token may not read checks, on a host where that takes a permission of its own."""

    @abstractmethod
    def repository(self) -> HostedRepository: ...

    @abstractmethod
    def has_commit(self, commit: str) -> bool: ...

    @abstractmethod
    def find_pull(self, base: str, head: str) -> Pull | None:
        """Open or closed."""

    @abstractmethod
    def open_pull(self, base: str, head: str, title: str, body: str) -> Pull: ...

    @abstractmethod
    def comment(self, number: int, text: str) -> str | None:
        """Returns when it was made, if the host says."""

    @abstractmethod
    def request_review(self, number: int, login: str) -> None: ...

    @abstractmethod
    def posts(self, number: int, commit: str, kinds: Collection[PostKind]) -> Iterable[Post]:
        """Everyone's, less replies, drafts and reviews of other commits. Checks and reactions only if in `kinds`."""

    @abstractmethod
    def close(self, number: int) -> None: ...

    @abstractmethod
    def delete_branch(self, name: str) -> None: ...


def latest_statuses(statuses: Iterable[Any], name: str) -> Iterable[Any]:
    """A host lists every status that a check has had. `name` is the field that names the check."""
    return {each[name]: each for each in sorted(statuses, key=lambda each: each["id"])}.values()


def _advertised(line: str) -> re.Match[str] | None:
    """A line opens with four digits that give its length, and the first with four zeros before those."""
    return _BRANCH.match(line.removeprefix("0000"), 4) or _BRANCH.match(line, 4)
