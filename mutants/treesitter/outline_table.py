"""What the outline must know of a syntax, and how that gives a node its name."""

import re
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

from mutants.treesitter.tree import Grammar

if TYPE_CHECKING:
    from tree_sitter import Node

    RawNode = Node
else:
    RawNode = object  # tree-sitter is an extra, and waits until a file needs it.

# Where grammars put the name of what is declared or assigned.
_NAME_ROLES = ("name", "declarator", "left", "key", "property", "declaration")
_NO_PART_OF_A_NAME = re.compile(r"(?<=\w)<.*>|^(module\.)?exports\.|^this\.|\bprototype\.|[$#'\"]", re.DOTALL)
_LONGEST_NAME = 80


class OutlineTable(Grammar):
    """Beside `functions` and `classes`. Each set holds node types."""

    groups: Set[str] = frozenset()
    """They hold functions and add nothing to their names, as namespaces do."""
    wrappers: Set[str] = frozenset()
    """They may stand around a function or class, as `export` does."""
    variables: Set[str] = frozenset()
    """They declare one, within a statement. Its name is their `name`, or else their first part."""
    prefixes: Set[str] = frozenset()
    """They belong to the next node, where the grammar does not put annotations inside it."""
    inert: Set[str] = frozenset()
    """They do nothing at run time."""
    imports: re.Pattern[str] | None = None
    """Matches the start of an import, or of a line that names the file's package."""
    test_mark: re.Pattern[str] | None

    def body_of(self, scope: RawNode) -> RawNode | None:
        """The node that holds the members of a class or group. With None, it is one unit."""
        body = scope.child_by_field_name("body")
        body = body or next((each for each in scope.named_children if each.type.endswith("_body")), None)
        return body or (scope if scope.type in self.groups else None)

    def is_test_block(self, node: RawNode) -> bool:
        """Whether the node holds tests, though no `test_mark` stands before it."""
        return False

    def module_in(self, function: RawNode) -> RawNode | None:
        """The body of a function that only serves to hold others."""
        return None

    def name_of(self, node: RawNode) -> str:
        """Dotted, and empty for a node that declares nothing."""
        while inner := self._towards_name(node):
            if is_name(inner) or inner == node.child_by_field_name("left"):
                return plain_name(inner)
            node = inner
        return ""

    def _towards_name(self, node: RawNode) -> RawNode | None:
        if "call" in node.type:
            return None
        if inner := next(filter(None, map(node.child_by_field_name, _NAME_ROLES)), None):
            return inner
        parts = node.named_children
        if node.type.endswith("declarator") or (node.type in self.variables and parts):
            return next(iter(parts), None)
        leads = self.wrappers | self.variables | self.functions | self.classes
        is_closed = node.type in self.functions or node.type in self.classes or node.type in self.groups
        return None if is_closed else next((each for each in parts if each.type in leads), None)


def is_name(node: RawNode) -> bool:
    return node.type.endswith(("identifier", "name", "constant", "scope_resolution", "operator", "setter"))


def plain_name(node: RawNode) -> str:
    name = "".join(_NO_PART_OF_A_NAME.sub("", text_of(node)).replace("::", ".").split())
    return name if len(name) <= _LONGEST_NAME else ""


def text_of(node: RawNode) -> str:
    return (node.text or b"").decode(errors="replace")


def is_comment(node: RawNode) -> bool:
    return node.type.endswith("comment")


def descendants(node: RawNode, without: Set[str] = frozenset()) -> Iterator[RawNode]:
    """In source order, with the node itself. Nothing inside a comment, or inside one of those types."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if node.child_count and node.type not in without and not is_comment(node):
            pending += reversed(node.children)


def type_name(node: RawNode | None) -> str:
    """Of the first type in the node: `T` for `*T[K]` or `&'a T<K>`."""
    names = (each for each in descendants(node) if each.type.endswith("type_identifier")) if node else ()
    return next((text_of(each).rpartition("::")[2] for each in names), "")
