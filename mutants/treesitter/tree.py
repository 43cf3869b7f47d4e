"""A syntax tree as plain objects, so that only `parse` needs tree-sitter. Nothing here recurses."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from mutants.outline import Unreadable

if TYPE_CHECKING:
    import tree_sitter

    from mutants.treesitter.mutation import Mutation

MAX_DEPTH = 400


@dataclass(eq=False, slots=True)
class Node:
    tree: "SyntaxTree" = field(repr=False)
    parent: "Node | None" = field(repr=False)
    type: str
    role: str | None
    """The grammar's name for this place in the parent, such as `left`."""
    named: bool
    start: int
    end: int
    depth: int
    children: list["Node"] = field(default_factory=list, repr=False)

    def __getitem__(self, role: str) -> "Node":
        return {child.role: child for child in self.children}[role]

    def get(self, role: str) -> "Node | None":
        return next((child for child in self.children if child.role == role), None)

    def text_of(self, role: str) -> str:
        child = self.get(role)
        return child.text if child else ""

    @property
    def text(self) -> str:
        return self.tree.data[self.start : self.end].decode()

    @property
    def parts(self) -> list["Node"]:
        """The children, without punctuation, keywords and comments."""
        return [child for child in self.children if child.named and not child.is_comment]

    @property
    def is_comment(self) -> bool:
        return self.type.endswith("comment")

    @property
    def parent_type(self) -> str:
        return self.parent.type if self.parent else ""

    @property
    def lines(self) -> tuple[int, int]:
        return self.tree.line_at(self.start), self.tree.line_at(max(self.start, self.end - 1))

    @property
    def function(self) -> "Node | None":
        return next((node for node in self.ancestors() if node.type in self.tree.grammar.functions), None)

    @property
    def function_name(self) -> str | None:
        """The named classes and functions around the node, joined by dots."""
        grammar = self.tree.grammar
        scopes = [n for n in self.ancestors() if n.type in grammar.functions or n.type in grammar.classes]
        return ".".join(filter(None, map(grammar.scope_name, reversed(scopes)))) or None

    def holds(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end

    def mentions(self, name: str) -> list["Node"]:
        """The identifiers inside the node that spell this name."""
        everywhere = self.tree.mentions.get(name, [])
        first, last = (
            bisect_left(everywhere, at, key=lambda node: node.start) for at in (self.start, self.end)
        )
        return everywhere[first:last]

    def later_siblings(self, *, comments: bool = False) -> list["Node"]:
        siblings = (self.parent.children if comments else self.parent.parts) if self.parent else []
        return [node for node in siblings if node.start >= self.end]

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def enclosing(self, *types: str) -> "Node | None":
        """The nearest ancestor of one of these types."""
        return next((node for node in self.ancestors() if node.type in types), None)

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(reversed(node.children))

    def with_text(self, *changes: tuple["Node", str]) -> str:
        """This node's text, with that of some nodes inside it replaced."""
        data = self.tree.data[self.start : self.end]
        for node, text in sorted(changes, key=lambda change: -change[0].start):
            data = data[: node.start - self.start] + text.encode() + data[node.end - self.start :]
        return data.decode()


class SyntaxTree:
    """A file as UTF-8 with line feeds, whatever its own bytes are, and its nodes in source order."""

    def __init__(self, grammar: "Grammar", path: str, data: bytes, raw: "tree_sitter.Tree") -> None:
        self.grammar = grammar
        self.path = path
        self.data = data
        self.raw = raw
        self.nodes: list[Node] = []

    @cached_property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n")[:-1])]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    @cached_property
    def mentions(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes:
            if node.type in self.grammar.identifiers:
                found[node.text].append(node)
        return dict(found)


class Grammar:
    """What the engine must know of a syntax: sets of node types, and a few questions with plain defaults."""

    functions: Set[str] = frozenset()
    classes: Set[str] = frozenset()
    blocks: Set[str] = frozenset()
    """Those that a statement can be taken out of."""
    identifiers: Set[str] = frozenset({"identifier"})
    assignment = "assignment_expression"
    """It has its target in the role `left`."""

    def parser(self, path: str) -> "tree_sitter.Parser":
        """Raises `Unreadable` without the grammar's extra."""
        raise NotImplementedError

    def scope_name(self, scope: Node) -> str:
        return scope.text_of("name")

    def is_test_code(self, node: Node) -> bool:
        """For a language that keeps tests inside its source files."""
        return False

    def is_ignored(self, node: Node) -> bool:
        """Whether nothing is planted in the node, or anywhere inside it."""
        return False

    def declares(self, name: Node) -> bool:
        return name.role == "name"

    def has_spare_parentheses(self, outer: Node, kept: Node) -> bool:
        """Whether `kept` would not need the parentheses of `outer`, were it all that they held."""
        return False

    def fails(self, statement: Node) -> bool:
        """Whether it leaves the function with an error."""
        return statement.type == "throw_statement"

    def is_giveaway(self, edit: "Mutation") -> bool:
        """Whether the language's compiler, linter or formatter would flag what the edit leaves."""
        return False

    def rejects(self, node: Node) -> bool:
        """Whether new code that tree-sitter accepts is still no good in its place."""
        return False


def parse(grammar: Grammar, path: str, lines: list[str]) -> SyntaxTree:
    """Raises `Unreadable`."""
    data = "".join(f"{line}\n" for line in lines).encode()
    tree = SyntaxTree(grammar, path, data, grammar.parser(path).parse(data))
    if tree.raw.root_node.has_error:
        raise Unreadable("has a syntax error, or syntax that tree-sitter cannot read")
    return _filled(tree, tree.raw.root_node)


def reparse(scope: Node, start: int, end: int, code: str) -> Node | None:
    """What becomes of `scope` when these bytes inside it are replaced, if it is still there and all parses.

    Only the changed part is parsed again, and only the scope's nodes are built.
    """
    old, new = scope.tree, code.encode()
    data, edited = old.data[:start] + new + old.data[end:], old.raw.copy()
    ends = (start, end, start + len(new))
    points = (_point(text, offset) for text, offset in zip((data, old.data, data), ends, strict=True))
    edited.edit(*ends, *points)
    tree = SyntaxTree(old.grammar, old.path, data, old.grammar.parser(old.path).parse(data, edited))
    raw: tree_sitter.Node | None = tree.raw.root_node
    if tree.raw.root_node.has_error:
        return None
    if scope.parent:
        span = (scope.start, scope.end + len(data) - len(old.data))
        raw = tree.raw.root_node.descendant_for_byte_range(*span)
        if raw and raw.byte_range != span:
            return None
    return _filled(tree, raw).nodes[0] if raw else None


def _point(data: bytes, offset: int) -> tuple[int, int]:
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1


def _filled(tree: SyntaxTree, root: "tree_sitter.Node") -> SyntaxTree:
    cursor = root.walk()
    above: list[Node] = []
    while raw := cursor.node:
        if len(above) > MAX_DEPTH:
            raise Unreadable("nested too deeply to parse safely")
        parent = above[-1] if above else None
        node = Node(tree, parent, raw.type, cursor.field_name, raw.is_named, *raw.byte_range, len(above))
        tree.nodes.append(node)
        if parent:
            parent.children.append(node)
        if cursor.goto_first_child():
            above.append(node)
            continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return tree
            above.pop()
    return tree
