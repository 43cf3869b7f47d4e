"""The packages of an npm, pnpm, Yarn or Bun workspace. A lone package is a workspace with no members."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from calibrate.packages.tree import Table, Tree, folders_above, strings_in, table_at

MANIFEST = "package.json"
RUNTIME_NEEDS = ("dependencies", "peerDependencies", "optionalDependencies")


@dataclass(frozen=True)
class Package:
    folder: str
    manifest: Table

    @property
    def name(self) -> str:
        return str(self.manifest.get("name", ""))

    @property
    def scripts(self) -> dict[str, str]:
        lines = table_at(self.manifest, "scripts")
        return {name: line for name, line in lines.items() if isinstance(line, str)}

    @property
    def entry_points(self) -> list[str]:
        """From the package's folder."""
        named = strings_in([self.manifest.get(key) for key in ("main", "module", "exports", "bin")])
        return [posixpath.normpath(path) for path in named]

    def needs(self, kinds: Iterable[str] = (*RUNTIME_NEEDS, "devDependencies")) -> dict[str, str]:
        """The version that it asks for, by name."""
        return {name: str(asked) for kind in kinds for name, asked in table_at(self.manifest, kind).items()}


class Workspace:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.top = self.at("")

    def at(self, folder: str) -> Package:
        return Package(folder, self.tree.table(folder, MANIFEST))

    @cached_property
    def members(self) -> list[Package]:
        own = self.top.manifest.get("workspaces")
        patterns = (
            strings_in(self.tree.table("", "pnpm-workspace.yaml").get("packages"))
            or strings_in(own.get("packages") if isinstance(own, dict) else own)
            or strings_in(self.tree.table("", "lerna.json").get("packages"))
        )
        wanted = [each for each in patterns if not each.startswith("!")]
        unwanted = [each[1:] for each in patterns if each.startswith("!")]
        return [
            self.at(folder)
            for folder in sorted(self.tree.packages - {""})
            if f"{folder}/{MANIFEST}" in self.tree.paths
            and "node_modules" not in folder.split("/")
            and any(matches(folder, each) for each in wanted)
            and not any(matches(folder, each) for each in unwanted)
        ]

    def owner(self, path: str) -> Package:
        by_folder = {each.folder: each for each in self.members}
        return next((by_folder[each] for each in folders_above(path) if each in by_folder), self.top)

    def needed_by(self, package: Package) -> list[Package]:
        """The members that it needs, directly or not, each after those that it needs itself."""
        by_name, seen, found = {each.name: each for each in self.members}, {package.name}, []

        def visit(user: Package) -> None:
            for name in user.needs():
                if name in by_name and name not in seen:
                    seen.add(name)
                    visit(by_name[name])
                    found.append(by_name[name])

        visit(package)
        return found


def matches(folder: str, pattern: str) -> bool:
    """As package managers match a folder: `*` stays within one name, and `**` is any number of them."""
    signs = {"*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}
    if not re.fullmatch(r"[^{},]*(\{[^{}]*\}[^{},]*)*", pattern):
        return folder == pattern
    parts = (
        "(?:[^/]+/)*" if part == "**" else "".join(signs.get(each, re.escape(each)) for each in part) + "/"
        for part in posixpath.normpath(pattern).split("/")
    )
    return bool(re.fullmatch("".join(parts), f"{folder}/"))
