"""Fetches and pushes from a repository of ours, with the user's credentials or with a token."""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from calibrate.errors import CalibrationError
from calibrate.git.client import Git
from calibrate.git.config import use_config
from calibrate.system import process
from calibrate.system.commands import inherited_environment
from calibrate.system.redaction import HIDDEN
from calibrate.system.text import tail

REMOTE = "record"
"""What a command that is given to `Remote.call` calls it."""
# How a host is reached. The rest, such as hooks, signing and mirroring, would change what is pushed.
_TRANSPORT = (
    *("http.", "credential.", "url.", "ssh.", "protocol.", "safe.directory"),
    *("core.sshcommand", "core.askpass", "core.gitproxy"),
)
_OF_A_REMOTE = ("url", "pushurl", "proxy", "proxyauthmethod", "uploadpack", "receivepack")
NO_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
}
_STRICT_HTTP = ("http.followRedirects\nfalse", "http.lowSpeedLimit\n1", "http.lowSpeedTime\n300")
# An ssh user is no secret, and the address needs it. Over HTTP, the user may be the token.
_CREDENTIALS = re.compile(r"(?:(?<=http://)|(?<=https://)).*@|(?<=://)[^/@]*:.*@|\?[^/]*=.*", re.I | re.S)


def without_credentials(address: str) -> str:
    return _CREDENTIALS.sub("", address)


def listed_addresses(listing: str) -> list[str]:
    """From the output of `git remote -v`."""
    return re.findall(r"\t(.+) \((?:fetch|push)\)", listing)


def is_address_of(address: str, repository: str) -> bool:
    """By the path alone, since one host goes by many names: ssh aliases, ports, mirrors."""
    path = re.sub(r"(\.git)?/*$", "", unquote(address).casefold()).replace(":", "/")
    return f"/{path}".endswith(f"/{repository.casefold()}")


@dataclass(frozen=True)
class Remote:
    name: str
    """As it was given, and fit to be shown."""
    cwd: Path
    settings: tuple[str, ...] = field(repr=False)
    """Each a key, a line feed and a value."""

    @classmethod
    def named(cls, given: str, cwd: Path) -> "Remote":
        """By its name in the repository at `cwd`, or by its address."""
        if not given.strip() or "\0" in given:
            raise CalibrationError("usage", "--record takes the name or the address of a git remote.")
        # git resolves includes, which is where actions/checkout leaves its token.
        settings = Git(cwd).names("config", "--list", "-z")
        own = [
            each.removeprefix(f"remote.{given}.") for each in settings if each.startswith(f"remote.{given}.")
        ]
        own = [each for each in own if each.partition("\n")[0] in _OF_A_REMOTE]
        own = own or [f"url\n{'./' if given.startswith('-') else ''}{given}"]
        kept = [each for each in settings if each.startswith(_TRANSPORT)]
        return cls(without_credentials(given), cwd, (*kept, *(f"remote.{REMOTE}.{each}" for each in own)))

    def addresses(self, git_dir: Path) -> list[str]:
        """As they are written, and as `insteadOf` rewrites them."""
        rewritten = listed_addresses(self.call(git_dir, 30, "remote", "-v"))
        return [without_credentials(each) for each in (*self._written(), *rewritten)]

    def call(self, git_dir: Path, seconds: float, *args: str) -> str:
        """git has no terminal to ask on, and is ended after `seconds`.

        The settings go in a private file, so that no token is in our repository or on its command line.
        """
        with tempfile.NamedTemporaryFile() as config:
            env = inherited_environment() | NO_PROMPT
            env |= use_config(Path(config.name), (*self.settings, "gc.autoDetach\nfalse"))
            done = process.run(["git", f"--git-dir={git_dir}", *args], cwd=self.cwd, env=env, timeout=seconds)
        if not done.passed:
            said = tail(self._hidden(done.stderr.decode(errors="replace")).encode(), 6)
            raise CalibrationError(
                "git", f"`git {args[0]}` of {self.name} {done.describe()}.\n{said}".rstrip()
            )
        return done.stdout.decode(errors="replace")

    def _written(self) -> list[str]:
        keys = (f"remote.{REMOTE}.url\n", f"remote.{REMOTE}.pushurl\n")
        return [each.partition("\n")[2] for each in self.settings if each.startswith(keys)]

    def _hidden(self, text: str) -> str:
        found = (each for address in self._written() for each in _CREDENTIALS.findall(address))
        parts = {part for each in found for part in re.split(r"[:@/?=&]", each) if len(part) >= 4}
        for secret in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        return re.sub(r"(?<=://)[^\s/]*@", "", text)


def push_new(root: Path, url: str, authorization: str, branches: Mapping[str, str]) -> bytes | None:
    """Push from a throwaway repository. `branches` gives each name's commit. Returns git's error, if any.

    The user's settings are left out, since `pushInsteadOf` or a redirect could lead to another repository.
    The header goes in a private file, where no listing of processes shows it.
    """
    settings = (*_STRICT_HTTP, f"http.extraHeader\nAuthorization: {authorization}")
    with tempfile.NamedTemporaryFile(dir=root / ".git") as config:
        git = Git(root, {**use_config(Path(config.name), settings), **NO_PROMPT, "GIT_ASKPASS": ""})
        refspecs = (f"{commit}:refs/heads/{name}" for name, commit in branches.items())
        code, _, error = git.attempt("push", "--quiet", "--atomic", "--no-verify", "--", url, *refspecs)
    return error or b"git push failed" if code else None
