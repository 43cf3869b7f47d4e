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
    verdicts = []
    for parent, data in search(name):
        if not may_declare.search(data):
            continue
        with suppress(Unreadable):
            nodes = parse(rust, parent, decode(data).lines).nodes
            verdicts += [
                any(map(rust.is_test_code, (node, *node.ancestors())))
                or only_tests_declare(rust, parent, search, (*below, path))
                for node in nodes
                if node.type == "mod_item" and not node.get("body") and path in _files_of(node, parent)
            ]
    return bool(verdicts) and all(verdicts)


def _files_of(declaration: Node, parent: str) -> Iterator[str]:
    """Where `mod name;` may lead. Any file may be the root of a crate, whose modules lie beside it."""
    inline = [each.text_of("name") for each in declaration.ancestors() if each.type == "mod_item"][::-1]
    name = declaration.text_of("name").removeprefix("r#")
    given = [found[1] for each in attributes_of(declaration) if (found := _PATH.match(each.text))]
    for folder in (posixpath.dirname(parent), parent.removesuffix(".rs")):
        for ending in given or [f"{name}.rs", f"{name}/mod.rs"]:
            yield posixpath.normpath(posixpath.join(folder, *inline, ending))
