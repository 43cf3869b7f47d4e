"""The two commits that go to the sandbox: the blind checkout's trees, with no history and nothing that runs."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from calibrate.checkout.workspace import Workspace
from calibrate.errors import CalibrationError
from calibrate.git.change import hunk_headers
from calibrate.git.client import NO_USER_CONFIG, Git, committing_as, literal
from calibrate.git.repository import Repository
from calibrate.reviewers.bot.commit_message import sanitize_message

# What would run the planted code, or call people and other bots to it. In lower case.
_AUTOMATION = GitIgnoreSpec.from_lines(
    """/.github/workflows /.gitea/workflows /.forgejo/workflows *.gitlab-ci.yml /.gitlab/ci
    /.circleci /.buildkite /.semaphore /.tekton /.woodpecker* /.drone.* /.travis.yml /.cirrus.*
    appveyor.yml .appveyor.yml
    azure-pipelines*.yml bitbucket-pipelines.yml cloudbuild.y*ml jenkinsfile codeowners
    /.github/dependabot.y*ml renovate.json* /.renovaterc* .mergify.yml /.github/mergify.yml""".split()  # noqa: SIM905
)
_NOBODY = committing_as("Developer", "developer@example.com")


def is_automation(path: str) -> bool:
    return _AUTOMATION.match_file(path.lower())


@dataclass(frozen=True)
class BotFiles:
    """The bot's files, which are pushed as they are in the user's tree."""

    repo: Repository
    patterns: GitIgnoreSpec
    files: tuple[str, ...]

    @classmethod
    def of(cls, repo: Repository, patterns: Sequence[str], named: Sequence[Path]) -> "BotFiles":
        spec = GitIgnoreSpec.from_lines(patterns)
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        files = [
            path for path in spec.match_files(repo.git.names(*listing)) if not is_automation(os.fspath(path))
        ]
        for given in named:
            path = repo.relative(given)
            found = repo.git.names(*listing, "--", literal(path)) if path and path != "." else []
            if not found:
                raise CalibrationError(
                    "usage",
                    f"--bot-files {given}: name a file or folder in the repository that git does not ignore.",
                )
            files += found
        present = (path for path in map(os.fspath, files) if (repo.root / path).is_file())
        return cls(repo, spec, tuple(sorted(set(present))))

    def replaces(self, path: str) -> bool:
        return is_automation(path) or path in self.files or self.patterns.match_file(path)


@dataclass(frozen=True)
class Commits:
    base: str
    head: str
    title: str
    body: str


def commits_for(workspace: Workspace, bot_files: BotFiles) -> Commits:
    """Real commits stay behind: their messages would close issues and call on people, and the base is shallow."""
    checkout = workspace.checkout
    git = _git(checkout.root)
    title, body = sanitize_message(
        git("log", "-1", "--format=%B", checkout.head, "--").decode(errors="replace")
    )
    brought = [path for path in bot_files.files if path not in workspace.withheld]
    base = git.commit_tree(_tree(git, checkout.base, bot_files, brought), "Initial commit")
    head = git.commit_tree(_tree(git, checkout.head, bot_files, brought), f"{title}\n\n{body}".strip(), base)
    return Commits(base, head, title, body)


def first_commit(root: Path) -> str:
    """For an empty sandbox. It is the same every time, so two shards can push it at once."""
    git = _git(root, dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z"))
    return git.commit_tree(git.tree_with(None, "README.md", b"# Sandbox\n"), "Initial commit")


def head_line(workspace: Workspace, path: str, base_line: int) -> int | None:
    """Where a line of the base is in the change, or what took its place."""
    checkout = workspace.checkout
    sides = (f"{branch}:{path}" for branch in (checkout.base, checkout.head))
    try:
        headers = hunk_headers(_git(checkout.root), *sides)
    except CalibrationError:  # One side has no such file.
        return None
    shift = 0
    for old, removed, new, added in headers:
        if base_line < old + (not removed):
            break
        if base_line < old + removed:
            return max(1, new + min(base_line - old, max(added - 1, 0)))
        shift += added - removed
    return base_line + shift


def _git(root: Path, more: dict[str, str] | None = None) -> Git:
    return Git(
        root, {**NO_USER_CONFIG, **_NOBODY, "GIT_INDEX_FILE": str(root / ".git" / "pushed"), **(more or {})}
    )


def _tree(git: Git, branch: str, bot_files: BotFiles, brought: Collection[str]) -> str:
    git("read-tree", branch)
    gone = filter(bot_files.replaces, git.names("ls-files", "-z"))
    git("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(gone))
    # This reads the user's files, and writes only to the checkout's own git directory.
    places = {"GIT_DIR": str(git.directory / ".git"), "GIT_WORK_TREE": str(bot_files.repo.root)}
    today = Git(bot_files.repo.root, {**git.env, **places})
    today("update-index", "--add", "--replace", "-z", "--stdin", stdin=_listed(brought))
    return git.text("write-tree")


def _listed(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
