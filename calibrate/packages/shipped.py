"""Which source files reach a project's users. Bugs elsewhere are not what a team keeps a reviewer for."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from calibrate.git.path_filter import PathFilter
from calibrate.packages.tree import Tree, folders_above, strings_in, table_at
from calibrate.packages.workspace import MANIFEST, RUNTIME_NEEDS, Package, Workspace
from mutants.eligibility import path_skip_reason
from mutants.languages import language_of

# These count only beside a manifest or at the top: `src/templates/` and `app/tools/` are the product's own.
_BESIDE_A_MANIFEST = {
    "tooling": re.compile(r"\..+|scripts?|tools|tooling|hack|xtask"),
    "an example": re.compile(r"_?examples?|samples?|demos?|playgrounds?"),
    "documentation": re.compile(r"docs?|docs_src|documentation"),
    "a benchmark": re.compile(r"bench(es|marks?)?"),
    "a template": re.compile(r"templates?|.*\{\{.*\}\}.*"),
    "test support": re.compile(r"_*fixtures_*|cypress"),
}
_FOR_A_TOOL = re.compile(r"\.(stories|story|bench|benchmark)\.\w+$|^(jest|vitest)[.-].+|^setupTests\.\w+$")
_MAKES_DOCUMENTATION = {
    *(
        "vitepress",
        "vuepress",
        "@docusaurus/core",
        "@astrojs/starlight",
        "nextra",
        "fumadocs-core",
        "rspress",
    ),
}
_SOURCE_FOLDERS = ("src", "source", "lib", "bin")
_ATTRIBUTES = {
    "linguist-generated": "generated code",
    "linguist-vendored": "vendored code",
    "linguist-documentation": "documentation",
}


class _Unshipped(NamedTuple):
    what: str
    place: str
    """The file, or the folder above it, of which that is true."""


class Shipped:
    def __init__(self, tree: Tree, include: Sequence[str] = ()) -> None:
        self._tree, self._include, self._workspace = tree, include, Workspace(tree)

    def reason_against(self, path: str) -> str | None:
        """None for a file that ships, or that --include asks for."""
        found = [each for each in self._causes(path) if not self._is_asked_for(path, each.place)]
        return f"not shipped: {found[0].what}" if found and self._anything_ships else None

    @cached_property
    def _anything_ships(self) -> bool:
        """A repository of scripts or examples has no other product."""
        return any(not path_skip_reason(path) and not any(self._causes(path)) for path in self._tree.paths)

    def _is_asked_for(self, path: str, place: str) -> bool:
        """A pattern must name the place. `api/` or `*.py` only narrows the choice, and brings in no `api/scripts/`."""
        other = "_" + (posixpath.splitext(path)[1] if place == path else path.removeprefix(place))
        elsewhere = posixpath.join(posixpath.dirname(place), other)
        patterns = (PathFilter([each]) for each in self._include)
        return any(each.allows(path) and not each.allows(elsewhere) for each in patterns)

    def _causes(self, path: str) -> Iterator[_Unshipped]:
        tree, package = self._tree, self._tree.package_of(path)
        for folder in filter(None, folders_above(path)):
            if what := self._side_folder(folder):
                yield _Unshipped(what, folder)
            if (
                f"{folder}/.openapi-generator/FILES" in tree.paths
                and path.removeprefix(f"{folder}/")
                in tree.text(folder, ".openapi-generator/FILES").splitlines()
            ):
                yield _Unshipped("generated code", folder)
        for what, marked in self._marked.items():
            if marked.match_file(path):
                folders = [each for each in folders_above(path) if each and marked.match_file(f"{each}/_")]
                yield _Unshipped(what, folders[-1] if folders else path)
        inner = path.removeprefix(f"{package}/") if package else path
        first = posixpath.join(package, inner.partition("/")[0])
        if not package and self._only_holds_members(path):
            yield _Unshipped("outside the workspace's packages", first)
        if "JavaScript" in language_of(path).names:
            if _FOR_A_TOOL.search(posixpath.basename(path)):
                yield _Unshipped("tooling", path)
            if self._is_left_unpublished(self._workspace.at(package), inner):
                yield _Unshipped(f"outside the `files` of its {MANIFEST}", first)
            if package in self._for_development:
                yield _Unshipped("a private package that is only a development dependency", package)

    def _side_folder(self, folder: str) -> str | None:
        parent, name = posixpath.split(folder)
        if folder in self._tree.packages:
            # Among its fellows, a package is what its manifest says: `packages/tools` may be published.
            own = self._workspace.at(folder)
            if own.manifest.get("private") and _MAKES_DOCUMENTATION & own.needs().keys():
                return "documentation"
            if parent and not own.manifest.get("private"):
                return None
            names = [name, name.rpartition("-")[2]]
        elif not parent or parent in self._tree.packages:
            names = [name]
        else:
            return None
        kinds = (what for what, known in _BESIDE_A_MANIFEST.items() if any(map(known.fullmatch, names)))
        what = next(kinds, None)
        return None if what is None or self._is_declared(parent, name, what) else what

    def _is_declared(self, parent: str, name: str, what: str) -> bool:
        """Whether the manifest beside a folder makes it part of the product, whatever its name."""
        tree = self._tree
        project = tree.table(parent, "pyproject.toml")
        named = [
            *self._workspace.at(parent).entry_points,
            *strings_in(table_at(project, "project", "scripts")),
            *strings_in(table_at(project, "project").get("name")),
            *strings_in(table_at(project, "tool", "setuptools").get("packages")),
            *strings_in(table_at(project, "tool", "poetry").get("packages")),
            *strings_in(table_at(project, "tool", "hatch", "build", "targets", "wheel").get("packages")),
        ]
        if what == "tooling":  # A published example or template is still no code that runs.
            named += strings_in(self._workspace.at(parent).manifest.get("files"))
        is_django_app = posixpath.join(parent, name, "apps.py") in tree.paths
        return is_django_app or any(re.match(rf"(\./)?{re.escape(name)}($|[/.:])", each) for each in named)

    def _only_holds_members(self, path: str) -> bool:
        """Whether the top manifest of the file's language lists packages, and is none itself."""
        if "JavaScript" in language_of(path).names:
            top = self._workspace.top
            is_own = top.entry_points or top.needs(RUNTIME_NEEDS) or path.startswith("src/")
            return bool(self._workspace.members) and not is_own
        project = self._tree.table("", "pyproject.toml")
        is_workspace = bool(table_at(project, "tool", "uv", "workspace"))
        return "Python" in language_of(path).names and is_workspace and "project" not in project

    def _is_left_unpublished(self, package: Package, inner: str) -> bool:
        """Only where `src/` shows what the published files are built from."""
        files = strings_in(package.manifest.get("files"))
        if not files or inner.partition("/")[0] in _SOURCE_FOLDERS or package.folder not in self._with_src:
            return False
        # `dist/cli.js` is built from `cli.ts` or `cli/`.
        built = {part.partition(".")[0] for each in package.entry_points for part in each.split("/")}
        listed = PathFilter([each.removeprefix("./") for each in files])
        return re.split(r"[./]", inner)[0] not in built and not listed.allows(inner)

    @cached_property
    def _with_src(self) -> set[str]:
        return {f"/{path}".partition("/src/")[0][1:] for path in self._tree.paths if "/src/" in f"/{path}"}

    @cached_property
    def _for_development(self) -> set[str]:
        """A published package may bundle a private one, so its own development dependencies prove nothing."""
        members = self._workspace.members
        everyone = [self._workspace.top, *members]
        used = {name for each in everyone for name in each.needs(RUNTIME_NEEDS)}
        used |= {name for each in members if "build" in each.scripts for name in each.needs()}
        named = {name for each in everyone for name in each.needs()}
        return {
            each.folder
            for each in members
            if each.manifest.get("private") and each.name in named - used and "start" not in each.scripts
        }

    @cached_property
    def _marked(self) -> dict[str, GitIgnoreSpec]:
        """What the top `.gitattributes` tells GitHub and GitLab not to count as the project's code."""
        patterns: dict[str, list[str]] = {what: [] for what in _ATTRIBUTES.values()}
        for pattern, *attributes in filter(
            None, map(str.split, self._tree.text("", ".gitattributes").splitlines())
        ):
            for each in attributes if pattern[0] not in "#!" and "\\" not in pattern else ():
                name, _, value = each.lstrip("-!").partition("=")
                if name in _ATTRIBUTES:
                    is_set = each[0] not in "-!" and value != "false"
                    patterns[_ATTRIBUTES[name]].append(pattern if is_set else f"!{pattern}")
        return {what: GitIgnoreSpec.from_lines(lines) for what, lines in patterns.items() if lines}
