"""A syntax tree as plain objects, so that only `parse` needs tree-sitter. Nothing here recurses."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

MAX_DEPTH = 400
FUNCTIONS = {
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function", "generator_function_declaration"),
}
NAMES = {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}


class Unplantable(ValueError):
    """The source cannot be edited safely."""


@dataclass(eq=False, slots=True)
class Node:
    tree: "Tree" = field(repr=False)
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
        return [child for child in self.children if child.named and child.type != "comment"]

    @property
    def parent_type(self) -> str:
        return self.parent.type if self.parent else ""

    @property
    def lines(self) -> tuple[int, int]:
        return self.tree.line_at(self.start), self.tree.line_at(max(self.start, self.end - 1))

    @property
    def function(self) -> "Node | None":
        return next((node for node in self.ancestors() if node.type in FUNCTIONS), None)

    def holds(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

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


class Tree:
    """A file as UTF-8 with line feeds, whatever its own bytes are, and its nodes in source order."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        encoded = [f"{line}\n".encode() for line in lines]
        self.data = b"".join(encoded)
        self.line_starts = [0, *accumulate(map(len, encoded))]
        self.nodes: list[Node] = []

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    @cached_property
    def mentions(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes:
            if node.type in NAMES or node.type == "private_property_identifier":
                found[node.text].append(node)
        return dict(found)


def parse(path: str, lines: list[str]) -> Tree:
    """Raises `ImportError` without the `js` extra, and `Unplantable` for source that cannot be read."""
    import tree_sitter
    import tree_sitter_javascript
    import tree_sitter_typescript

    if path.endswith(".tsx"):
        grammar = tree_sitter_typescript.language_tsx()
    elif path.endswith("ts"):
        grammar = tree_sitter_typescript.language_typescript()
    else:
        grammar = tree_sitter_javascript.language()
    tree = Tree(lines)
    parsed = tree_sitter.Parser(tree_sitter.Language(grammar)).parse(tree.data)
    if parsed.root_node.has_error:
        raise Unplantable("has a syntax error, or syntax that tree-sitter cannot read")
    cursor = parsed.walk()
    above: list[Node] = []
    while raw := cursor.node:
        if len(above) > MAX_DEPTH:
            raise Unplantable("nested too deeply to parse safely")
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
