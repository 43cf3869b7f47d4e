"""What a test, or the scripted bot, can do on any of the three hosts.

A host has `kind`, `url`, `token` (of USER), `requests` (those made with it) and `sandbox()`, which makes a repository.
"""

import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

USER, BOT, COLLEAGUE = "tester", "checker", "colleague"


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    """The path and query, as they were sent."""
    body: object = None
    at: float = 0.0

    @property
    def writes(self):
        return self.method != "GET" and not self.target.endswith("git-upload-pack")


@dataclass(frozen=True)
class Inline:
    path: str
    line: int
    body: str
    start: int | None = None
    outdated: bool = False
    login: str | None = None
    """Where it is not that of the review."""


@dataclass
class Pull:
    number: int
    title: str
    body: str
    head: str
    base: str
    sha: str
    open: bool = True
    merged: bool = False
    draft: bool = False
    created: str = ""
    requested: list = field(default_factory=list)
    """The logins that were asked to review, once for each time."""


def git(folder, *args, check=True, stdin=""):
    identity = ["-c", "user.name=Host", "-c", "user.email=host@example.com"]
    done = subprocess.run(
        ["git", *identity, "-C", folder, *args], input=stdin, capture_output=True, text=True
    )
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout.strip()


class Sandbox(ABC):
    """A repository on a host. `folder` is where the host keeps it."""

    def __init__(self, host, name, folder):
        self.host, self.name, self.folder = host, name, folder
        self.url = f"{host.url}/{name}.git"

    def git(self, *args, **more):
        return git(self.folder, *args, **more)

    def branches(self):
        listed = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(line.split() for line in listed.splitlines())

    def files(self, commit):
        return self.git("ls-tree", "-r", "--name-only", commit).splitlines()

    def take(self, folder, branch):
        """Now it holds that repository's HEAD, as a copy would."""
        self.git("fetch", "-q", str(folder), f"HEAD:refs/heads/{branch}")

    @property
    def requests(self):
        name = self.name.partition("/")[2]
        return [request for request in self.host.requests if name in request.target]

    @property
    def writes(self):
        return [request for request in self.requests if request.writes]

    @abstractmethod
    def pulls(self):
        """Open and closed, oldest first."""

    @abstractmethod
    def open(self, login, head, title):
        """Someone's own pull request, from a new branch into the default one."""

    @abstractmethod
    def said(self, pull, login):
        """The text of each of their comments, commands included."""

    @abstractmethod
    def comment(self, pull, login, body):
        """Gives what `edit` takes."""

    @abstractmethod
    def edit(self, comment, login, body): ...

    @abstractmethod
    def review(self, pull, login, body, inline=()):
        """Submits a review of the head commit."""

    @abstractmethod
    def status(self, pull, login, name, state, description=""):
        """`state` is pending or success."""

    @abstractmethod
    def react(self, pull, login, content): ...
