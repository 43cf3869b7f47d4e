"""The outline of a file in any language that has an `OutlineTable`."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from mutants.outline import Outline, Span, Unit
from mutants.text import decode
from mutants.treesitter.outline_layout import UNNAMED, FileLayout
from mutants.treesitter.outline_table import OutlineTable, RawNode, descendants, is_comment, is_name, text_of

# Formatters add and remove these. The shape of the tree says all that they do.
_LAYOUT = {",", ";", "(", ")", "'", '"', "\n", "parenthesized_expression", "formal_parameters"}
_CALL = re.compile(r"call(_expression)?$|invocation|new_expression|object_creation")
_CALLEE_ROLES = ("name", "method", "function", "constructor", "macro", "type")
_PARAMETERS = re.compile(r"(?!type_|template_)\w*(parameters|parameter_list)")
_BLOCK = re.compile(r"block|body|statements|statement_list|compound_statement|declaration_list|^then$|^else$")
_DECLARES = re.compile(
    r"(variable|init)_declarator|var_spec|(short_var|let|parameter)_declaration|parameter$"
)
_MEMBER = re.compile(r"declarat|_spec$|signature$|^enum_|enumerator|_definition$")
_CONSTRUCTORS = ("constructor", "__construct", "initialize")
_IMPORT_PART = re.compile(r"[\w$]+|[{},;\n]")
_IMPORT_WORDS = {"import", "export", "type", "use", "using", "pub", "static", "const", "let", "var"}


class TreeSitterOutline(Outline):
    """Raises `Unreadable` without the grammar's extra."""

    def __init__(self, table: OutlineTable, path: str, data: bytes) -> None:
        self._table, self.lines = table, decode(data).lines
        encoded = [f"{line}\n".encode(errors="replace") for line in self.lines]
        self._data, self._starts = b"".join(encoded), [0, *accumulate(map(len, encoded))]
        self._root = table.parser(path).parse(self._data).root_node
        self._layout = layout = FileLayout(table, self._starts)
        layout.add(self._root)
        self.units, self.classes = layout.units, layout.classes
        self.tests, self.test_blocks = layout.tests, layout.test_blocks

    def code(self, unit: Unit) -> dict[int, str]:
        nodes = self._nodes(unit)
        start, end = self._starts[unit.first - 1], self._starts[unit.last]
        # What stands before and after its nodes is a comment, a separator or the edge of a class.
        gaps = zip((start, *(n.end_byte for n in nodes)), (*(n.start_byte for n in nodes), end), strict=True)
        text = bytearray(self._data[start:end])
        for first, last in (*gaps, *(node.byte_range for node in self._walk(unit) if is_comment(node))):
            text[first - start : last - start] = re.sub(rb"\S", b" ", self._data[first:last])
        lines = enumerate(text.decode(errors="replace").split("\n"), unit.first)
        return {number: line.rstrip() for number, line in lines if line.strip()}

    def fingerprint(self, unit: Unit) -> str:
        return hashlib.sha256(repr([*self._shape(self._nodes(unit))]).encode()).hexdigest()[:16]

    def is_same_code(self, other: TreeSitterOutline) -> bool:
        return [*self._shape([self._root])] == [*other._shape([other._root])]

    def errors(self) -> int:
        return sum(node.is_error or node.is_missing for node in descendants(self._root))

    def is_readable(self, unit: Unit) -> bool:
        """A macro inside a function does no harm, if the function still ends where its indentation does."""
        nodes = self._nodes(unit)
        if not any(node.has_error or (node.parent and node.parent.is_error) for node in nodes):
            return True
        first, *others = self.code(unit).values() or [""]
        closer = first[: len(first) - len(first.lstrip())] + "}"
        ends = [line for line in others if line.startswith(closer)]
        return self._function(unit) is not None and (
            not nodes[-1].has_error or (len(ends) == 1 and ends == others[-1:])
        )

    def parameters(self, unit: Unit) -> int:
        listed = self._parameter_list(unit)
        parts = (each for each in listed.named_children if not is_comment(each)) if listed else ()
        # A lone one may have no list around it, and several may share a type.
        return max(
            sum(len(each.children_by_field_name("name")) or 1 for each in parts),
            bool(listed and is_name(listed)),
        )

    def signature(self, unit: Unit) -> str:
        listed = self._parameter_list(unit)
        return "".join(text_of(listed).split()) if listed else ""

    def calls(self, unit: Unit) -> set[str]:
        names = set()
        for call in (node for node in self._walk(unit) if node.child_count and _CALL.search(node.type)):
            callee = next(filter(None, map(call.child_by_field_name, _CALLEE_ROLES)), None)
            if callee := callee or next(iter(call.named_children), None):
                names.update(re.findall(r"(\w+[?!]?)(?:(?:::)?<[^()]*>)?$", text_of(callee)[-200:]))
        return names

    def call_name(self, unit: Unit) -> str:
        *owners, name = unit.name.split(".")
        return owners[-1] if owners and name in _CONSTRUCTORS else name

    def defined_names(self) -> set[str]:
        return {part for unit in self.units for part in unit.name.split(".")} | self.fields()

    def used_names(self) -> set[str]:
        return {word for unit in self.units for word in re.findall(r"\w+", self.text(unit.first, unit.last))}

    def fields(self) -> set[str]:
        outside = (
            node for node in descendants(self._root, self._table.functions) if _MEMBER.search(node.type)
        )
        return {text_of(name) for node in outside for name in node.children_by_field_name("name")}

    def headings(self) -> set[str]:
        return set(self._layout.ends)

    def imports(self) -> dict[str, str]:
        """Less the words that end several, such as the `h` of a header: they are no names."""
        found = {pair for text in self._layout.imports for pair in _imported(text)}
        counts = Counter(name for name, _ in found)
        return {name: source for name, source in found if counts[name] == 1}

    def stretch_around(self, line: int) -> Span:
        return next((span for span in self._layout.stretches if span[0] <= line <= span[1]), (line, line))

    def end_of(self, block: Unit) -> int:
        return self._layout.ends.get(block.name) or super().end_of(block)

    def function_around(self, first: int, last: int) -> tuple[str, Span] | None:
        """The innermost that has a name."""
        unit = next((each for each in self.units if each.first <= first and last <= each.last), None)
        if unit is None or self._function(unit) is None:
            return None
        name, span = unit.name, (min(self.code(unit)), unit.last)
        for node in (each for each in self._walk(unit) if each.type in self._table.functions):
            top, bottom = self._layout.lines_of(node)
            inner = self._table.name_of(node)
            if inner and span[0] < top <= first and last <= bottom < span[1]:
                name, span = f"{name.removesuffix(UNNAMED)}.{inner}".lstrip("."), (top, bottom)
        return name, span

    def unused_names(self, line: int) -> set[str]:
        """The variables and parameters that the function at this line declares, and mentions nowhere else."""
        nodes = [n for unit in self.units if unit.first <= line <= unit.last for n in self._walk(unit)]
        # A string may name one too.
        words = Counter(re.findall(r"\w+", " ".join(text_of(n) for n in nodes if not n.child_count)))
        declared = (
            name
            for node in nodes
            if _DECLARES.search(node.type)
            for role in ("name", "left", "pattern", "declarator")
            for place in node.children_by_field_name(role)
            for name in descendants(place)
            if name.type in ("identifier", "name")
        )
        return {name for name in map(text_of, declared) if words[name] == 1 and name[0] != "_"}

    def statement_at(self, line: int) -> Span:
        """Of a statement with a block, only the head."""
        if not 1 <= line <= len(self.lines):
            return line, line
        start = self._starts[line] - len(self.lines[line - 1].lstrip().encode(errors="replace")) - 1
        node = self._root.descendant_for_byte_range(start, start + 1)
        while node and node.parent and node.parent.parent and not _BLOCK.search(node.parent.type):
            node = node.parent
        if node is None or node.parent is None or _BLOCK.search(node.type):
            return line, line
        first, last = self._layout.lines_of(node)
        blocks = (self._layout.lines_of(each)[0] for each in descendants(node) if _BLOCK.search(each.type))
        return first, next((top for top in blocks if top >= line), last)

    def _nodes(self, unit: Unit) -> list[RawNode]:
        return self._layout.nodes[unit.first]

    def _walk(self, unit: Unit) -> Iterator[RawNode]:
        return (each for node in self._nodes(unit) for each in descendants(node))

    def _function(self, unit: Unit) -> RawNode | None:
        return next((node for node in self._walk(unit) if node.type in self._table.functions), None)

    def _parameter_list(self, unit: Unit) -> RawNode | None:
        if (function := self._function(unit)) is None:
            return None
        head = descendants(function, {body.type} if (body := function.child_by_field_name("body")) else set())
        named = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
        return named or next((node for node in head if _PARAMETERS.fullmatch(node.type)), None)

    def _shape(self, nodes: Sequence[RawNode]) -> Iterator[object]:
        """The tree in brackets, less its layout."""
        pending: list[RawNode | None] = [*reversed(nodes)]
        while pending:
            if (node := pending.pop()) is None:
                yield None
            elif is_comment(node) or node.type in self._table.inert:
                continue
            elif node.type in _LAYOUT:
                pending += reversed(node.children)
            elif not node.child_count:
                yield node.text
            else:
                yield node.type
                pending += (None, *reversed(node.children))
                yield from self._unparsed(node)

    def _unparsed(self, node: RawNode) -> Iterator[bytes]:
        """Some grammars give no node to the plain text of a string."""
        if "string" in node.type or "literal" in node.type:
            edges = [
                node.start_byte,
                *(edge for each in node.children for edge in each.byte_range),
                node.end_byte,
            ]
            gaps = (self._data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
            yield from (gap for gap in gaps if gap.strip() or (gap and "string" in node.type))


def _imported(statement: str) -> Iterator[tuple[str, str]]:
    """By the words alone, which serves every syntax: a name is the last of its path."""
    names, *source = re.split(r"\bfrom\b(?=\s*['\"])|=\s*require\b", re.sub(r"//.*", "", statement))
    origin = re.findall(r"[\w$]+", "".join(source))
    outer: list[list[str]] = []
    path: list[str] = []
    for part in _IMPORT_PART.findall(f"{names};"):
        if part == "{":
            outer, path = [*outer, path], []
        elif part in "},;\n":
            if path:
                yield path[-1], ".".join([*origin, *(word for each in outer for word in each), *path])
            outer, path = outer[: len(outer) - (part == "}")], []
        elif part not in _IMPORT_WORDS:
            path.append(part)
