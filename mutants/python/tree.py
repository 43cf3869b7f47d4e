"""One region as a libcst tree, with each node's place and ancestors.

Everything comes from a single pass of libcst's code generator, which the round-trip check needs anyway.
Its visitors and position metadata would each cost several times as much.
"""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

from mutants.candidate import SourceFile
from mutants.outline import Unreadable
from mutants.python.regions import Region, standalone

_LEADING_TRIVIA = re.compile(r"(?:\s|#.*|\\\n)*+")
_TRIVIA = frozenset(
    {
        *(cst.SimpleWhitespace, cst.ParenthesizedWhitespace, cst.TrailingWhitespace, cst.EmptyLine),
        *(cst.Newline, cst.Comment, cst.Comma, cst.Dot, cst.LeftParen, cst.RightParen),
    }
)
_NO_CONTEXT = nullcontext()


@dataclass(frozen=True)
class PythonFile:
    source: SourceFile
    lines: list[str]
    module: ast.Module | None
    """The whole file, for names beyond the region. None when its syntax is newer than this Python."""


class Site:
    """A node where it stands. This is an operator's view of the code around it."""

    __slots__ = ("end", "index", "node", "parent", "start", "stop", "tree")
    end: int
    stop: int

    def __init__(
        self, tree: RegionTree, node: cst.CSTNode, parent: Site | None, index: int, start: int
    ) -> None:
        self.tree = tree
        self.node = node
        self.parent = parent
        # It and its descendants are `tree.sites[index:stop]`; its text is the tokens from `start` to `end`.
        self.index = index
        self.start = start

    @property
    def parent_node(self) -> cst.CSTNode | None:
        return self.parent.node if self.parent else None

    def of(self, node: cst.CSTNode) -> Site:
        """The site of another node of the region."""
        return self.tree.site_of[id(node)]

    def code(self, node: cst.CSTNode | None = None) -> str:
        """The source of this node, or of another one of the region."""
        site = self if node is None else self.of(node)
        return self.tree.text[self.tree.offsets[site.start] : self.tree.offsets[site.end]]

    def ancestors(self) -> Iterator[Site]:
        """From the parent outwards, within the region."""
        site = self.parent
        while site:
            yield site
            site = site.parent

    def descendants(self) -> Iterator[Site]:
        return islice(self.tree.sites, self.index + 1, self.stop)

    @property
    def function(self) -> Site | None:
        """The innermost function around the node."""
        site = self.parent
        while site and type(site.node) is not cst.FunctionDef:
            site = site.parent
        return site

    @property
    def function_name(self) -> str | None:
        """As in `Class.method.inner`."""
        function = self.function
        if function is None:
            return None
        scopes = (site.node for site in (function, *function.ancestors()))
        names = [node.name.value for node in scopes if isinstance(node, cst.FunctionDef | cst.ClassDef)]
        return ".".join((*self.tree.region.classes, *reversed(names)))

    @property
    def lines(self) -> tuple[int, int]:
        """First and last line in the file, without the comments and blank lines before it."""
        tree = self.tree
        start, end = tree.offsets[self.start], tree.offsets[self.end]
        trivia = _LEADING_TRIVIA.match(tree.text, start, end)
        return tree.line_at(trivia.end() if trivia else start), tree.line_at(end - 1)


class RegionTree:
    """A parsed region. Raises `Unreadable` unless libcst gives its text back exactly."""

    def __init__(self, file: PythonFile, region: Region) -> None:
        self.file = file
        self.region = region
        self.text, self.added_lines = standalone(file.lines[region.first - 1 : region.last])
        self.sites: list[Site] = []
        self.site_of: dict[int, Site] = {}
        self.facts: dict[object, object] = {}
        try:
            self.module = cst.parse_module(self.text)
        except (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError) as error:
            raise Unreadable("libcst cannot parse it") from error
        recorder = _Recorder(self)
        self.module._codegen(recorder)
        if "".join(recorder.tokens) != self.text:
            raise Unreadable("libcst would alter its formatting")
        self.offsets = [0, *accumulate(map(len, recorder.tokens))]

    def line_at(self, offset: int) -> int:
        return self.region.first - self.added_lines + bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer("\n", self.text)]


class _Recorder(CodegenState):
    def __init__(self, tree: RegionTree) -> None:
        super().__init__(tree.module.default_indent, tree.module.default_newline)
        self._tree = tree
        self._current: Site | None = None
        # Neither the module nor the `if 1:` around an indented region is the user's code.
        self._module = tree.module
        self._wrapper = tree.module.body[0] if tree.added_lines else None

    def before_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _TRIVIA or node is self._module or node is self._wrapper:
            return
        tree = self._tree
        site = tree.site_of[id(node)] = Site(tree, node, self._current, len(tree.sites), len(self.tokens))
        tree.sites.append(site)
        self._current = site

    def after_codegen(self, node: cst.CSTNode) -> None:
        site = self._current
        if site is not None and site.node is node:
            site.end, site.stop = len(self.tokens), len(self._tree.sites)
            self._current = site.parent

    def record_syntactic_position(self, node: cst.CSTNode, **_: object) -> Any:
        return _NO_CONTEXT
