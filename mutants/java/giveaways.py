"""Edits that `javac` would refuse, because of how it follows the flow of a method."""

from mutants.java.syntax import UNCHECKED, is_endless
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import is_loop, symbol
from mutants.treesitter.tree import Node

_ALWAYS_CATCHABLE = ("Exception", "Throwable")


def would_not_compile(edit: Mutation) -> bool:
    target = edit.target
    if not edit.code:
        return _loses_assignment(target) or _loses_way_out(target) or may_be_only_thrower(target)
    # Which way a condition goes decides where its variables have a value.
    return symbol(target) in ("!", "&&", "||") and _loses_assignment(target)


def _loses_assignment(code: Node) -> bool:
    """Whether a condition in the code gives a variable its value."""
    return any(
        (node.type == "instanceof_expression" and node.get("name"))
        or (node.type == "assignment_expression" and node.parent_type != "expression_statement")
        for node in code.walk()
    )


def _loses_way_out(statement: Node) -> bool:
    """Whether it holds the last `break` of an endless loop, or of a `switch` that code follows."""
    left = _left_by(statement)
    if not left or not (is_endless(left) or (left.type == "switch_expression" and left.later_siblings())):
        return False
    breaks = [node for node in left.walk() if node.type == "break_statement" and _left_by(node) is left]
    return bool(breaks) and all(map(statement.holds, breaks))


def _left_by(node: Node) -> Node | None:
    return next((up for up in node.ancestors() if is_loop(up) or up.type == "switch_expression"), None)


def may_be_only_thrower(statement: Node) -> bool:
    """Whether a `catch` around the statement might be left with a checked exception that nothing throws."""
    caught = {
        kind.text
        for body in statement.ancestors()
        if body.role == "body" and body.parent_type.startswith("try_")
        for clause in body.later_siblings()
        if clause.type == "catch_clause"
        for kind in clause.parts[0].walk()
        if kind.type == "type_identifier"
    }
    checked = [name for name in caught if name not in _ALWAYS_CATCHABLE and not UNCHECKED.fullmatch(name)]
    return bool(checked) and any(
        node.type in ("method_invocation", "throw_statement") for node in statement.walk()
    )
