"""Reads `npm test` and its like down to the commands that they start in each package. Nothing is run."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from calibrate.packages.workspace import Package, Workspace, matches

MANAGERS = ("npm", "pnpm", "yarn", "bun")
_FOR_ALL_PACKAGES = ("turbo", "lerna", "nx")
_IN_SERIES = ("run-s", "run-p", "npm-run-all")
_LAUNCHERS = ("npx", "cross-env", "env")
_MOST_DEPTH = 12

_STEP = re.compile(r"""(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?!&&).)+""", re.DOTALL)
_WORD = re.compile(r"""(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\S)+""", re.DOTALL)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\$`])*\"""", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_SELECTS = ("--filter", "-F", "--workspace", "--scope", "--include", "--projects")
_LEAVES_OUT = ("--ignore", "--exclude")
_MOVES = ("--prefix", "-C", "--dir", "--cwd")
_TASKS = ("--target", "--targets")
_TAKES_A_VALUE = ("--concurrency", "--workspace-concurrency", "--loglevel", "--reporter", "--jobs", "-j")
_RECURSES = ("-r", "--recursive", "--workspaces", "-ws", "--ws")
_GOES_BY_HISTORY = ("--since", "--affected", "--from")


class Opaque(Exception):
    """Only a shell or the package manager could tell what the command does."""


@dataclass(frozen=True)
class Step:
    folder: str
    words: tuple[str, ...]
    """A program and its arguments."""
    env: tuple[tuple[str, str], ...] = ()
    globs: frozenset[str] = frozenset()
    """The words that a shell would expand."""
    script: str = ""
    builds_member: bool = False
    """It is part of a package's `build`, which a script outside that package asks for."""
    line: str | None = None
    """Set where it needs a shell."""


@dataclass(frozen=True)
class _Call:
    """Of scripts, by a package manager or a task runner."""

    scripts: Sequence[str]
    packages: Sequence[Package]
    arguments: Sequence[str]


def steps_of(argv: Sequence[str], workspace: Workspace, folder: str = "") -> list[Step]:
    """In the order in which they would run. Raises `Opaque`."""
    return list(_expanded(Step(folder, tuple(argv)), workspace, ()))


def _expanded(step: Step, workspace: Workspace, callers: tuple[tuple[str, str], ...]) -> Iterator[Step]:
    step = _unwrapped(step)
    call = _call_of(step, workspace) if step.words and step.line is None else None
    if call is None:
        yield from [step] if step.words or step.line else []
        return
    if len(callers) > _MOST_DEPTH:
        raise Opaque
    for package in call.packages:
        for script in (each for each in call.scripts if (package.folder, each) not in callers):
            is_build = step.builds_member or (script == "build" and package.folder != step.folder)
            inner = Step(package.folder, (), step.env, builds_member=is_build)
            for name in (f"pre{script}", script) if script in package.scripts else ():
                line = package.scripts.get(name, "")
                line += f" {shlex.join(call.arguments)}" if name == script else ""
                for each in _in_line(line, replace(inner, script=name)):
                    yield from _expanded(each, workspace, (*callers, (package.folder, script)))


def _in_line(line: str, like: Step) -> Iterator[Step]:
    if re.search(r"[|;&(\n]", _QUOTED.sub("_", line).replace("&&", "")):
        yield replace(like, words=tuple(line.split()), line=line)
        return
    for part in filter(None, (each.lstrip("&").strip() for each in _STEP.findall(line))):
        try:
            words = tuple(shlex.split(part))
        except ValueError:
            raise Opaque from None
        if re.search(r"[$`<>]", _QUOTED.sub("_", part)):
            if words[0] in ("cd", "export"):
                raise Opaque
            yield replace(like, words=words, line=part)
        elif words[0] == "cd" and len(words) == 2:
            like = replace(like, folder=_moved(like.folder, words[1]))
        elif words[0] == "export":
            like = replace(like, env=_unwrapped(replace(like, words=words[1:])).env)
        else:
            bare = (each for each in _WORD.findall(part) if re.search(r"[*?]", _QUOTED.sub("_", each)))
            yield replace(
                like, words=words, globs=frozenset(word for each in bare for word in shlex.split(each))
            )


def _unwrapped(step: Step) -> Step:
    """Without the words before the program that only set variables or find it."""
    words, env = list(step.words), list(step.env)
    while words and step.line is None:
        if _ASSIGNMENT.fullmatch(words[0]):
            name, _, value = words.pop(0).partition("=")
            env.append((name, value))
        elif words[0] in _LAUNCHERS and words[1:] and not words[1].startswith("-"):
            del words[0]
        elif words[0] in MANAGERS and words[1:2] == ["exec"] and words[2:] and not words[2].startswith("-"):
            del words[:2]
        else:
            break
    return replace(step, words=tuple(words), env=tuple(env))


def _moved(folder: str, to: str) -> str:
    moved = posixpath.normpath(posixpath.join(folder, to))
    if moved.startswith(("/", "..", "~")):
        raise Opaque
    return "" if moved == "." else moved


def _call_of(step: Step, workspace: Workspace) -> _Call | None:
    program, *words = step.words
    program, here = posixpath.basename(program), workspace.at(step.folder)
    if program in MANAGERS and words[:1] and words[0] in _FOR_ALL_PACKAGES and words[0] not in here.scripts:
        program, *words = words
    if program in _IN_SERIES:
        names = [name for word in words for name in here.scripts if fnmatchcase(name, word)]
        return _Call(names, [here], ())
    if program == "node" and words[:1] == ["--run"]:
        program = "npm"
        words[0] = "run"
    if program not in (*MANAGERS, *_FOR_ALL_PACKAGES):
        return None
    flags, operands, arguments = _read(program, words)
    if flags.keys() & {*_GOES_BY_HISTORY}:
        raise Opaque
    wanted, unwanted, moves, tasks = (
        [value for name in names for value in flags.get(name, ())]
        for names in (_SELECTS, _LEAVES_OUT, _MOVES, _TASKS)
    )
    is_wide = program in _FOR_ALL_PACKAGES or bool(wanted or flags.keys() & {*_RECURSES})
    if program == "yarn" and operands[:1] == ["workspace"]:
        wanted, operands, is_wide = operands[1:2], operands[2:], True
    elif program == "yarn" and operands[:1] == ["workspaces"]:
        operands, is_wide = [each for each in operands[1:] if each != "foreach"], True
    if program == "nx":
        if operands[:1] != ["run-many"]:
            return None
        operands = [*(name for each in tasks for name in each.split(",")), *operands[1:]]
        wanted, unwanted = (
            [name for each in side for name in each.split(",")] for side in (wanted, unwanted)
        )
    elif operands[:1] in (["run"], ["run-script"]):
        operands = operands[1:]
    elif program == "bun":  # `bun test` is Bun's own runner.
        return None
    elif operands[:1] in (["t"], ["tst"]):
        operands = ["test", *operands[1:]]
    if program in MANAGERS:
        operands, arguments = operands[:1], [*operands[1:], *arguments]
    if program == "pnpm" and flags.keys() & {"-w", "--workspace-root"}:
        here = workspace.top
    here = workspace.at(_moved(step.folder, moves[-1])) if moves else here
    packages = _selected(workspace, wanted, unwanted) if is_wide else [here]
    if "--include-workspace-root" in flags:
        packages.insert(0, workspace.top)
    is_known = any(name in each.scripts for name in operands for each in packages)
    return _Call(operands, packages, arguments) if is_known or "--if-present" in flags else None


def _read(program: str, words: Sequence[str]) -> tuple[dict[str, list[str]], list[str], list[str]]:
    """The program's own flags with their values, its other words, and what it passes on to the script."""
    aliases = {"npm": {"-w": "--workspace"}, "nx": {"-t": "--target", "-p": "--projects"}}.get(program, {})
    flags: dict[str, list[str]] = {}
    operands: list[str] = []
    pending = list(words)
    while pending and (word := pending.pop(0)) != "--":
        name, equals, value = word.partition("=")
        name = aliases.get(name, name)
        if name.startswith("-"):
            if not equals and name in (*_SELECTS, *_LEAVES_OUT, *_MOVES, *_TASKS, *_TAKES_A_VALUE):
                value = pending.pop(0) if pending else ""
            flags.setdefault(name, []).append(value)
            continue
        operands.append(word)
        is_script = word not in ("run", "workspace", "workspaces", "foreach") and operands[-2:-1] != [
            "workspace"
        ]
        if is_script and program in ("pnpm", "yarn", "bun"):
            # `pnpm test`, unlike `pnpm run test`, keeps its own flags.
            if program == "pnpm" and operands == ["test"] and pending[:1] and _is_pnpms(pending[0]):
                continue
            return flags, operands, [each for each in pending if each != "--"]
    return flags, operands, pending


def _is_pnpms(word: str) -> bool:
    return word.partition("=")[0] in ("-r", "--recursive", "--filter", "-F")


def _selected(workspace: Workspace, wanted: Sequence[str], unwanted: Sequence[str]) -> list[Package]:
    """Each after the packages that it needs."""
    unwanted = [*unwanted, *(each[1:] for each in wanted if each.startswith("!"))]
    wanted = [each for each in wanted if not each.startswith("!")]
    if any(re.search(r"\.\.\.|[\[^]", each) for each in (*wanted, *unwanted)):
        raise Opaque

    def is_named(package: Package, selectors: Sequence[str]) -> bool:
        names = (package.name, package.name.rpartition("/")[2])
        return any(
            any(fnmatchcase(name, each) for name in names)
            or matches(package.folder, each)
            or matches(posixpath.dirname(package.folder), each.replace("*", "\0"))
            for each in selectors
        )

    chosen = [
        each
        for each in workspace.members
        if (not wanted or is_named(each, wanted)) and not is_named(each, unwanted)
    ]
    return sorted(chosen, key=lambda each: len(workspace.needed_by(each)))
