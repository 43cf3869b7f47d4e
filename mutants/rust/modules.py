"""Files that only tests bring in, as `#[cfg(test)] mod samples;` does, whatever their names."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from mutants.language import Search
from mutants.outline import Unreadable
from mutants.rust.syntax import attributes_of
from mutants.text import decode
from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.tree import Node, parse

_OWNS_ITS_FOLDER = re.compile(r"(^|/)(lib|main|mod|bin/[^/]+)\.rs$")
_PATH = re.compile(r'#\[\s*path\s*=\s*"(.*?)"')


def only_tests_declare(
    rust: TreeSitterLanguage, path: str, search: Search, below: tuple[str, ...] = ()
) -> bool:
    """Whether all that declare the file are test code. `below` holds the files that led here."""
    if path in below:
        return False
    file = PurePosixPath(path)
    name = file.parent.name if file.name == "mod.rs" else file.stem
    word = re.escape(name)
    may_declare = re.compile(rf'\bmod\s+(r#)?{word}\s*;|\b{word}(/mod)?\.rs"'.encode(errors="replace"))
    declarations: list[tuple[Node, str]] = []
    for parent, data in search(name):
        with suppress(Unreadable):
            nodes = parse(rust, parent, decode(data).lines).nodes if may_declare.search(data) else ()
            declarations += [
                (node, parent) for node in nodes if node.type == "mod_item" and not node.get("body")
            ]
    # Any file may be the root of a crate, which is assumed only where nothing else leads here.
    for as_root in (False, True):
        if found := [each for each in declarations if path in _files_of(*each, as_root)]:
            return all(
                any(map(rust.is_test_code, (node, *node.ancestors())))
                or only_tests_declare(rust, parent, search, (*below, path))
                for node, parent in found
            )
    return False


def _files_of(declaration: Node, parent: str, as_root: bool) -> Iterator[str]:
    """Where `mod name;` may lead. The modules of a crate's root, or of a `mod.rs`, lie beside it."""
    inline = [each.text_of("name") for each in declaration.ancestors() if each.type == "mod_item"][::-1]
    name = declaration.text_of("name").removeprefix("r#")
    given = [found[1] for each in attributes_of(declaration) if (found := _PATH.match(each.text))]
    is_beside = as_root or _OWNS_ITS_FOLDER.search(parent) or (given and not inline)
    folder = posixpath.dirname(parent) if is_beside else parent.removesuffix(".rs")
    for ending in given or [f"{name}.rs", f"{name}/mod.rs"]:
        yield posixpath.normpath(posixpath.join(folder, *inline, ending))
