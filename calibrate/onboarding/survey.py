"""What a repository is written in, and how its tests run. Nothing is started but git."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import PurePosixPath

from calibrate.git.repository import Repository
from calibrate.schema.onboarded import FoundLanguage
from mutants.eligibility import path_skip_reason
from mutants.languages import language_of
from mutants.treesitter.language import TreeSitterLanguage

_ENVIRONMENTS = (".venv", "venv", "env")
_VERSION_FILES = ("_version.py", "version.py", "__version__.py")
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


def _pytest(repo: Repository) -> GuessedTests | None:
    own = next((name for name in _ENVIRONMENTS if (repo.root / name / "bin/pytest").is_file()), None)
    if not own and not shutil.which("pytest"):
        return None
    ignored = repo.git.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    # A build writes these into the package, which often cannot be imported without.
    versions = tuple(path for path in ignored if PurePosixPath(path).name in _VERSION_FILES)
    return GuessedTests(f"{own}/bin/python -m pytest -q" if own else "pytest -q", copy_paths=versions)


def _node(repo: Repository) -> GuessedTests | None:
    entry = repo.entries("HEAD").get("package.json")
    try:
        manifest = json.loads(repo.read(entry.blob) if entry else "{}")
        script = str(manifest.get("scripts", {}).get("test"))
    except (ValueError, AttributeError):
        return None
    link = ("node_modules",) if (repo.root / "node_modules").is_dir() else ()
    if step := _NODE_TEST.search(script):
        return GuessedTests(step[0].strip(), link=link)
    # Only what is installed: npx would download anything else.
    for name, command in (("vitest", "npx vitest run"), ("jest", "npx jest")):
        if name in str(manifest) and (repo.root / "node_modules/.bin" / name).exists():
            return GuessedTests(command, link=link)
    return None


def _by_manifest(manifest: str, command: str) -> Callable[[Repository], GuessedTests | None]:
    program = command.split()[0]
    return lambda repo: (
        GuessedTests(command) if (repo.root / manifest).is_file() and shutil.which(program) else None
    )


_GUESSES: dict[str, Callable[[Repository], GuessedTests | None]] = {
    "Python": _pytest,
    "JavaScript": _node,
    "Go": _by_manifest("go.mod", "go test -vet=off ./..."),
    "Rust": _by_manifest("Cargo.toml", "cargo test"),
}
