"""What a repository is written in, and how its tests run. Nothing is started but git."""

import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from calibrate.git.repository import Repository
from calibrate.onboarding.python_tests import python_command, python_copies
from calibrate.packages.tree import Tree
from calibrate.packages.workspace import Package, Workspace
from calibrate.proving.runners import starts_installed_tests
from calibrate.schema.onboarded import FoundLanguage
from mutants.eligibility import path_skip_reason
from mutants.languages import language_of
from mutants.treesitter.language import TreeSitterLanguage

# The step of a script that starts Node's own runner.
_NODE_TEST = re.compile(r"\b(?:node|tsx) [^&|;<>]*--test(?![\w-])[^&|;<>]*")


@dataclass(frozen=True)
class GuessedTests:
    command: str
    copy_paths: tuple[str, ...] = ()
    link: tuple[str, ...] = ()


def languages_in(repo: Repository) -> list[FoundLanguage]:
    """The commonest first."""
    sources = (path for path in repo.entries(repo.commit("HEAD").id) if not path_skip_reason(path))
    return [
        FoundLanguage(
            name="/".join(language.names),
            files=number,
            missing_extra=language.extra
            if isinstance(language, TreeSitterLanguage) and not all(map(find_spec, language.wheels))
            else None,
        )
        for language, number in Counter(map(language_of, sources)).most_common()
    ]


def guess_tests(repo: Repository, languages: Sequence[FoundLanguage]) -> GuessedTests | None:
    """Only for the main language: another's tests would prove none of its bugs."""
    guess = _GUESSES.get(languages[0].name.partition("/")[0]) if languages else None
    return guess(repo) if guess else None


def _python(repo: Repository) -> GuessedTests | None:
    command = python_command(repo)
    return GuessedTests(command, copy_paths=python_copies(repo)) if command else None


def _node(repo: Repository) -> GuessedTests | None:
    entries = repo.entries("HEAD")
    workspace = Workspace(Tree(entries, lambda path: repo.read(entries[path].blob)))
    folders = (posixpath.join(each.folder, "node_modules") for each in (workspace.top, *workspace.members))
    link = tuple(each for each in folders if (repo.root / each).is_dir())
    if not workspace.members:
        return _lone_runner(repo, workspace.top, link) or _test_script(repo, workspace, link)
    return _test_script(repo, workspace, link) or _lone_runner(repo, workspace.top, link)


def _test_script(repo: Repository, workspace: Workspace, link: tuple[str, ...]) -> GuessedTests | None:
    """The top's own script, or else those of all the packages. Where `test:unit` exists, `test` often does more."""
    if "pnpm-lock.yaml" in workspace.tree.paths or "pnpm-workspace.yaml" in workspace.tree.paths:
        commands = ["pnpm run test:unit", "pnpm test", "pnpm -r test"]
    elif "yarn.lock" in workspace.tree.paths:
        each = "foreach -A run" if ".yarnrc.yml" in workspace.tree.paths else "run"
        commands = ["yarn run test:unit", "yarn test", f"yarn workspaces {each} test"]
    else:
        commands = ["npm run test:unit", "npm test", "npm test --workspaces --if-present"]
    working = (each for each in commands if starts_installed_tests(each.split(), repo))
    return next((GuessedTests(each, link=link) for each in working), None)


def _lone_runner(repo: Repository, package: Package, link: tuple[str, ...]) -> GuessedTests | None:
    if step := _NODE_TEST.search(package.scripts.get("test", "")):
        return GuessedTests(step[0].strip(), link=link)
    # Only what is installed: npx would download anything else.
    for name, command in (("vitest", "npx vitest run"), ("jest", "npx jest")):
        if name in str(package.manifest) and (repo.root / "node_modules/.bin" / name).exists():
            return GuessedTests(command, link=link)
    return None


def _by_manifest(manifest: str, command: str) -> Callable[[Repository], GuessedTests | None]:
    program = command.split()[0]
    return lambda repo: (
        GuessedTests(command) if (repo.root / manifest).is_file() and shutil.which(program) else None
    )


_GUESSES: dict[str, Callable[[Repository], GuessedTests | None]] = {
    "Python": _python,
    "JavaScript": _node,
    "Go": _by_manifest("go.mod", "go test -vet=off ./..."),
    "Rust": _by_manifest("Cargo.toml", "cargo test"),
}
