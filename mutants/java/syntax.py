"""Small questions about Java's nodes."""

import re

from mutants.treesitter.syntax import arguments, bare, called_name, is_loop, statements, symbol
from mutants.treesitter.tree import Node

UNCHECKED = re.compile(
    r"(Runtime|Illegal(Argument|State)|NumberFormat|NullPointer|ClassCast|Arithmetic|Security|NoSuchElement"
    r"|UnsupportedOperation|\w*IndexOutOfBounds|UncheckedIO|DateTime\w*)Exception|\w*Error"
)
_DECLARING = ("variable_declarator", "formal_parameter", "resource", "enhanced_for_statement")
_TEXT_METHODS = re.compile(r"toString|substring|trim|strip|to(Lower|Upper)Case|getName|group")
_EXITS = ("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")


def declaration(node: Node) -> Node | None:
    """What declares `x` or `this.x`, and holds its type, if that is in this file."""
    name = node.text.removeprefix("this.")
    for scope in node.ancestors():
        if name != node.text and scope.type != "class_body":
            continue
        for other in scope.mentions(name):
            if other.role == "name" and other.parent and other.parent_type in _DECLARING:
                found = other.parent.parent if other.parent_type == "variable_declarator" else other.parent
                if found and _reach(found) is scope:
                    return found
    return None


def _reach(declared: Node) -> Node | None:
    if declared.type == "enhanced_for_statement":
        return declared
    is_listed = declared.parent_type in ("formal_parameters", "resource_specification")
    return declared.parent.parent if declared.parent and is_listed else declared.parent


def type_of(node: Node) -> str:
    """As it is written, or nothing if the file does not say."""
    if node.type == "string_literal" or _TEXT_METHODS.fullmatch(called_name(node)):
        return "String"
    if node.type == "array_access":
        return type_of(node["array"]).removesuffix("[]")
    found = declaration(node)
    return found.text_of("type") if found else ""


def is_field(node: Node) -> bool:
    found = declaration(node)
    return found is not None and found.type == "field_declaration"


def modifiers(declared: Node | None) -> set[str]:
    first = declared.children[0] if declared else None
    return {child.text for child in first.children} if first and first.type == "modifiers" else set()


def assigned(node: Node) -> Node | None:
    """What an assignment, a `++` or a `--` changes."""
    return node.parts[0] if node.type in ("assignment_expression", "update_expression") else None


def null_tested(node: Node, comparison: str) -> Node | None:
    """`x` for `x == null`, or for `x != null`."""
    node = bare(node)
    if node.type == "binary_expression" and symbol(node) == comparison:
        others = [side for side in node.parts if side.type != "null_literal"]
        return others[0] if len(others) == 1 else None
    return None


def dereferences(code: Node, value: Node) -> bool:
    """Whether the first thing that the code does with the value fails on null."""
    first = next((node for node in code.walk() if node.type == value.type and node.text == value.text), None)
    return first is not None and (
        first.role in ("object", "array")
        or (first.role == "value" and first.parent_type == "enhanced_for_statement")
    )


def is_endless(loop: Node) -> bool:
    is_counted = loop.type == "enhanced_for_statement"
    return is_loop(loop) and not is_counted and loop.text_of("condition").strip("( )") in ("", "true")


def completes(body: Node) -> bool:
    """Whether the compiler is sure to see a way past the block's end."""
    for last in statements(body)[-1:]:
        if last.type == "if_statement" and last.get("alternative"):
            return completes(last["consequence"]) or completes(last["alternative"])
        if last.type.startswith(("try_", "synchronized_")):
            return completes(last["body"])
        return last.type not in (*_EXITS, "switch_expression", "block") and not is_endless(last)
    return True


def indent_of(node: Node) -> str:
    line = node.tree.lines[node.lines[0] - 1]
    return line.removesuffix(line.lstrip())


def unwrapped(statement: Node, *bodies: Node) -> str:
    """The blocks' lines, moved out to stand in the statement's place. Nothing if they cannot."""
    declared = (
        part.text_of("name")
        for holder in (*statement.parts, *bodies)
        for declares in holder.parts
        if declares.type in ("local_variable_declaration", "resource")
        for part in (declares, *declares.parts)
    )
    clashes = any(later.mentions(name) for name in declared for later in statement.later_siblings())
    if clashes or statement.parent_type != "block" or '"""' in statement.text:
        return ""
    lines: list[str] = []
    for body in bodies:
        rows = body.text.split("\n")
        if not body.parts or (rows[0].strip(), rows[-1].strip()) != ("{", "}"):
            return ""
        inner = indent_of(body.parts[0])
        lines += (row and indent_of(statement) + row.removeprefix(inner) for row in rows[1:-1])
    return "\n".join(lines).strip()


def only_argument(call: Node) -> Node | None:
    given = arguments(call)
    return given[0] if len(given) == 1 else None
