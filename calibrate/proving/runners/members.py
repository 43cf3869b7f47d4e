"""Makes a workspace's packages in a checkout lead to the checkout's own code: linked to it, and built from it."""

import glob
import hashlib
import os
import posixpath
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.git.client import literal
from calibrate.packages.tree import folders_above
from calibrate.packages.workspace import Package, Workspace
from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.scripts import Opaque, Step, steps_of
from calibrate.system.process import Finished

MOST_KEPT_BYTES = 256 * 2**20
_LOCAL_VERSION = re.compile(r"(workspace|file|link|portal):.*|\*")
_NOT_FOUND = re.compile(r"(?:Cannot find|Could not locate|Could not resolve|Failed to (?:resolve|load)) .*")

_Output = dict[str, tuple[bytes, int]]
"""The contents and the mode of each file that a build wrote."""


def installed(root: Path, folder: str, name: str) -> Path | None:
    """What Node finds by this name from a folder of the tree."""
    places = (root / each / "node_modules" / name for each in folders_above(posixpath.join(folder, "_")))
    return next((each for each in places if each.exists()), None)


def link_members(root: Path, workspace: Workspace) -> None:
    """An installed copy holds today's code, and today's links may lack a package that an old commit had."""
    by_name = {
        each.name: each for each in workspace.members if re.fullmatch(r"(@\w[\w.-]*/)?\w[\w.-]*", each.name)
    }
    for user in (workspace.top, *workspace.members):
        for name, version in user.needs().items():
            if name not in by_name:
                continue
            own, found = root / by_name[name].folder, installed(root, user.folder, name)
            # A version number may ask for a release of the package, on purpose.
            if found and (found.resolve() == own or not _LOCAL_VERSION.fullmatch(version)):
                continue
            link = root / user.folder / "node_modules" / name
            if link.parent.resolve().is_relative_to(root):
                link.parent.mkdir(parents=True, exist_ok=True)
                if link.is_dir() and not link.is_symlink():
                    link.rename(link.with_name(f".{link.name}-installed"))
                link.unlink(missing_ok=True)
                link.symlink_to(own)


def in_package(checkout: ReadyCheckout, step: Step, workspace: Workspace) -> ReadyCheckout:
    """Where a package manager would start the step, and with what it would set."""
    root, package = checkout.root, workspace.at(step.folder)
    programs = (root / each / "node_modules/.bin" for each in folders_above(posixpath.join(step.folder, "_")))
    env = {
        **checkout.env,
        "PATH": os.pathsep.join([*map(str, programs), checkout.env["PATH"]]),
        "INIT_CWD": str(root),
        "npm_lifecycle_event": step.script,
        "npm_package_name": package.name,
        "npm_package_version": str(package.manifest.get("version", "")),
    }
    if (hoisted := root / "node_modules/.pnpm/node_modules").is_dir():
        env["NODE_PATH"] = str(hoisted)
    return replace(checkout, folder=step.folder, env={**env, **dict(step.env)})


def command_of(step: Step, root: Path) -> list[str]:
    if step.line is not None:
        return ["sh", "-c", step.line]
    expanded = {each: sorted(glob.glob(each, root_dir=root / step.folder)) for each in step.globs}
    return [each for word in step.words for each in expanded.get(word) or [word]]


class Builds:
    """A package that others import by its built files is built in the checkout, once the tests have missed it.

    Many workspaces point their tests at the source instead, so nothing is built on a guess.
    """

    def __init__(self) -> None:
        self._missed: set[str] = set()
        self._kept: dict[str, _Output] = {}
        self._lock = threading.Lock()

    def note_missed(self, output: str, workspace: Workspace) -> None:
        """Remembers the packages that Node or a bundler says it could not find."""
        said = "\n".join(_NOT_FOUND.findall(output))
        missed = {each.folder for each in workspace.members if _is_named(each, said, workspace)}
        with self._lock:
            self._missed |= missed

    def note_brought(self, brought: Sequence[str], workspace: Workspace) -> None:
        """The user's own build, from --copy or --link, holds neither the plant nor the old commit's code."""
        for path in brought:
            owner, name = workspace.owner(path), posixpath.basename(path)
            if owner.folder and name != "node_modules" and name in _built_folders(owner, workspace):
                with self._lock:
                    self._missed.add(owner.folder)

    def needed(self, folder: str, workspace: Workspace) -> list[Package]:
        """The packages whose `build` the tests in this folder need, in order."""
        user = workspace.at(folder)
        reachable = [*workspace.needed_by(user), user] if folder else workspace.members
        missed = [each for each in reachable if each.folder in self._missed]
        ordered = {one.folder: one for each in missed for one in (*workspace.needed_by(each), each)}
        unbuilt = (each for each in ordered.values() if _built_folders(each, workspace))
        builders = (each if "build" in each.scripts else workspace.top for each in unbuilt)
        return list({each.folder: each for each in builders}.values())

    def build(self, checkout: ReadyCheckout, package: Package, workspace: Workspace) -> Finished | None:
        """The step that failed, if one did. The same sources are built once, in whichever checkout."""
        key, home = _sources_key(checkout, package, workspace), checkout.root / package.folder
        if (output := self._kept.get(key)) is not None:
            for name, (data, mode) in output.items():
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                (home / name).write_bytes(data)
                (home / name).chmod(mode)
            return None
        try:
            steps: Sequence[Step] = steps_of(["npm", "run", "build"], workspace, package.folder)
        except Opaque:
            steps = [Step(package.folder, (), script="build", line=package.scripts["build"])]
        before = _untracked(checkout, package)
        for step in steps:
            finished = in_package(checkout, step, workspace).run(command_of(step, checkout.root))
            if not finished.passed:
                return finished
        served = [package] if package.folder else workspace.members
        built = [
            checkout.root / one.folder / each for one in served for each in _built_folders(one, workspace)
        ]
        files = [
            each
            for each in _untracked(checkout, package)
            if each not in before or any(map(each.is_relative_to, built))
        ]
        if any(each.is_symlink() or each.is_dir() for each in files):
            return None
        output = {str(each.relative_to(home)): (each.read_bytes(), each.stat().st_mode) for each in files}
        # Output that names this checkout would lead another one's tests here.
        is_portable = not any(bytes(checkout.root) in data for data, _ in output.values())
        if output and is_portable and key == _sources_key(checkout, package, workspace):
            self._keep(key, output)
        return None

    def _keep(self, key: str, output: _Output) -> None:
        with self._lock:
            self._kept[key] = output
            while (
                sum(len(data) for each in self._kept.values() for data, _ in each.values()) > MOST_KEPT_BYTES
            ):
                del self._kept[next(iter(self._kept))]


def _untracked(checkout: ReadyCheckout, package: Package) -> set[Path]:
    names = checkout.git.names(
        "ls-files", "-z", "--others", "-x", "node_modules", "--", literal(package.folder or ".")
    )
    return {checkout.root / each for each in names}


def _built_folders(package: Package, workspace: Workspace) -> set[str]:
    """Where its entry points lie that git does not hold, if it or the top has a script to make them."""
    has_script = "build" in {*package.scripts, *workspace.top.scripts}
    tops = {each.partition("/")[0] for each in package.entry_points if has_script}
    held = {
        path.removeprefix(f"{package.folder}/").partition("/")[0]
        for path in workspace.tree.paths
        if path.startswith(f"{package.folder}/")
    }
    return tops - held - {"..", ".", ""}


def _is_named(package: Package, said: str, workspace: Workspace) -> bool:
    names = [package.name, f"node_modules/{package.name}", package.folder]
    is_said = any(re.search(rf"""['"/]{re.escape(each)}['"/]""", said) for each in names if each)
    return is_said and bool(_built_folders(package, workspace))


def _sources_key(checkout: ReadyCheckout, package: Package, workspace: Workspace) -> str:
    """Of all that its build may read: everything but the packages that it does not need."""
    needed = [package, *workspace.needed_by(package)] if package.folder else workspace.members
    others = [
        f":(exclude,literal){each.folder}"
        for each in workspace.members
        if not any(f"{one.folder}/".startswith(f"{each.folder}/") for one in needed)
        and not each.folder.startswith(f"{package.folder}/")
    ]
    paths = ["--", ".", ":(exclude,glob).changeset/*.md", *others]
    rows = (row.partition("\t") for row in checkout.git.names("ls-files", "-z", "-s", *paths))
    blobs = {path: facts.split()[1] for facts, _, path in rows}
    for path in checkout.git.names("diff", "-z", "--name-only", *paths):
        blobs[path] = checkout.git.text("hash-object", "--", path) if (checkout.root / path).is_file() else ""
    return hashlib.sha256(ascii([package.folder, blobs]).encode()).hexdigest()
