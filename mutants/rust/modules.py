"""Files that only tests bring in, as `#[cfg(test)] mod samples;` does, whatever their names."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from mutants.languages import language_of
from mutants.outline import Unreadable
from mutants.rust.language import Rust
from mutants.rust.syntax import attributes_of
from mutants.text import decode
from mutants.treesitter.tree import Node, parse

Search = Callable[[str], Iterable[tuple[str, bytes]]]
"""Gives the path and bytes of each Rust file that holds a word."""

_PATH = re.compile(r'#\[\s*path\s*=\s*"(.*?)"')


def is_test_module(path: str, search: Search, below: tuple[str, ...] = ()) -> bool:
    """Whether all that declare the file are test code. `below` holds the files that led here."""
    rust, file = language_of(path), PurePosixPath(path)
    if not isinstance(rust, Rust) or path in below:
        return False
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
                or is_test_module(parent, search, (*below, path))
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
