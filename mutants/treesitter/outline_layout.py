"""Divides a file into units. Only its upper levels are visited, since a history has many versions of each file."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mutants.outline import Span, Unit, Unreadable
from mutants.treesitter.outline_table import OutlineTable, RawNode, descendants, is_comment, text_of

UNNAMED = "module code"

_MOST_LEVELS = 60
# What a namespace or an `#if` says of itself.
_HEADING_ROLES = ("name", "condition")


@dataclass
class FileLayout:
    table: OutlineTable
    line_starts: Sequence[int]
    units: list[Unit] = field(default_factory=list)
    tests: list[Unit] = field(default_factory=list)
    nodes: dict[int, list[RawNode]] = field(default_factory=dict)
    """Of each unit and test, by its first line."""
    classes: list[Unit] = field(default_factory=list)
    stretches: list[Span] = field(default_factory=list)
    """Of neighbouring units, with no import, test, or edge of a class or namespace among them."""
    imports: list[str] = field(default_factory=list)
    test_blocks: list[Unit] = field(default_factory=list)
    """Each is named by the heading of the class that holds it."""
    ends: dict[str, int] = field(default_factory=dict)
    """The last line of each class, by its heading."""

    def lines_of(self, node: RawNode) -> Span:
        last_byte = max(node.start_byte, node.end_byte - 1)
        return bisect_right(self.line_starts, node.start_byte), bisect_right(self.line_starts, last_byte)

    def add(self, body: RawNode, names: tuple[str, ...] = (), heading: str = "", test: bool = False) -> None:
        if len(names) > _MOST_LEVELS:
            raise Unreadable("nested too deeply to parse safely")
        stretch: Span | None = None
        for first, nodes in self._members(body):
            node, last = nodes[-1], self.lines_of(nodes[-1])[1]
            mark = self.table.test_mark
            is_marked = bool(mark and any(mark.match(text_of(each)) for each in nodes[:-1]))
            is_test = test or is_marked or self.table.is_test_block(node)
            if is_test and not test:
                self.test_blocks.append(Unit(heading, first, last))
            if (node.child_by_field_name("declaration") or node).type in self.table.inert:
                continue
            if self.table.imports and self.table.imports.match(text := text_of(node)):
                self.imports += [] if is_test else [text]
            elif opened := self._opened(node):
                self._add_scope(*opened, Unit(heading, first, last), names, is_test)
            else:
                name = ".".join(filter(None, (*names, self.table.name_of(node) or UNNAMED)))
                self._add_unit(self.tests if is_test else self.units, Unit(name, first, last), nodes)
                if not is_test:
                    stretch = (self.stretches.pop()[0] if stretch else first, last)
                    self.stretches.append(stretch)
                    continue
            stretch = None

    def _add_scope(
        self, scope: RawNode, body: RawNode, place: Unit, names: tuple[str, ...], is_test: bool
    ) -> None:
        name, heading = "", place.name
        if scope.type in self.table.classes:
            name = self.table.name_of(scope) or (self.table.name_of(scope.parent) if scope.parent else "")
            above = (each for each in scope.children if each.end_byte <= body.start_byte)
            words = (n for each in above for n in descendants(each) if not (n.child_count or is_comment(n)))
            heading += " ".join(map(text_of, words)) + ":"
            self.ends.setdefault(heading, place.last)
            if not (is_test or (self.classes and place.first <= self.classes[-1].last)):
                self.classes.append(Unit(name, place.first, place.last))
        self.add(body, (*names, name), heading, is_test)

    def _add_unit(self, units: list[Unit], unit: Unit, nodes: list[RawNode]) -> None:
        if units and unit.first <= units[-1].last:  # A unit is whole lines.
            units[-1] = Unit(units[-1].name, units[-1].first, unit.last)
            self.nodes[units[-1].first] += nodes
        else:
            units.append(unit)
            self.nodes[unit.first] = nodes

    def _members(self, body: RawNode) -> Iterator[tuple[int, list[RawNode]]]:
        """Each with its first line, which is that of the comment just above it, and after its prefixes."""
        headings = [body.child_by_field_name(role) for role in _HEADING_ROLES]
        prefixes: list[RawNode] = []
        top, bottom = 0, 0
        members, opener = list(body.named_children), body.children[0] if body.child_count else None
        if body.type == "body_statement":  # With no brace to open it, it starts after its first comments.
            opener = body.prev_sibling
            while opener and is_comment(opener):
                members, opener = [opener, *members], opener.prev_sibling
        taken = self.lines_of(opener)[1] if opener and opener not in members[:1] else 0
        for node in members:
            first, last = self.lines_of(node)
            if not top or (first > bottom + 1 and not prefixes):
                top = first
            bottom = last
            if node.type in self.table.prefixes:
                prefixes.append(node)
            elif not is_comment(node):
                if node not in headings:
                    yield top, [*prefixes, node]
                prefixes, top, taken = [], 0, last
            elif first == taken:
                top = 0

    def _opened(self, node: RawNode) -> tuple[RawNode, RawNode] | None:
        """The class or group that the node is or wraps, and the node that holds its members."""
        table, pending = self.table, [node]
        while pending:
            node = pending.pop()
            if node.is_error:
                return (node, node) if any(each.child_count for each in node.named_children) else None
            if node.type in table.classes or node.type in table.groups:
                if body := table.body_of(node):
                    return node, body
            elif node.type in table.functions:
                if body := table.module_in(node):
                    return node, body
            elif node.type in table.wrappers:
                pending += (each for each in node.named_children if not each.is_error)
        return None
