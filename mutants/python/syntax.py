"""Small questions about libcst nodes, and builders, for operators to share."""

import libcst as cst


def dotted_name(node: cst.CSTNode) -> str:
    """`a.b.c` for a name or attribute. What is neither is left empty, so `f().c` is `.c`."""
    if isinstance(node, cst.Name):
        return node.value
    if isinstance(node, cst.Attribute):
        return f"{dotted_name(node.value)}.{node.attr.value}"
    return ""


def called_name(node: cst.CSTNode) -> str:
    return dotted_name(node.func) if isinstance(node, cst.Call) else ""


def is_none(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Name) and node.value == "None"


def int_value(node: cst.CSTNode | None) -> int | None:
    """The value of a short decimal literal, which may be negative."""
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Minus):
        value = int_value(node.expression)
        return None if value is None else -value
    if isinstance(node, cst.Integer) and node.value.isdecimal() and len(node.value) < 10:
        return int(node.value)
    return None


def integer(value: int) -> cst.BaseExpression:
    literal = cst.Integer(str(abs(value)))
    return literal if value >= 0 else cst.UnaryOperation(cst.Minus(), literal)


def has_plain_arguments(call: cst.Call) -> bool:
    return not any(argument.keyword or argument.star for argument in call.args)


def sole_comparison(
    node: cst.CSTNode,
) -> tuple[cst.BaseExpression, cst.BaseCompOp, cst.BaseExpression] | None:
    """Left side, operator and right side of a comparison that is not a chain."""
    if isinstance(node, cst.Comparison) and len(node.comparisons) == 1:
        return node.left, node.comparisons[0].operator, node.comparisons[0].comparator
    return None


def statements(block: cst.BaseSuite) -> list[cst.CSTNode]:
    """A block's statements, with simple ones taken out of their lines."""
    found: list[cst.CSTNode] = []
    for statement in block.body:
        found += statement.body if isinstance(statement, cst.SimpleStatementLine) else [statement]
    return found


def swapped_token(old: cst.CSTNode, new_type: type[cst.CSTNode]) -> cst.CSTNode:
    """Another operator token with the spacing of the old one."""
    spacing = {side: getattr(old, side) for side in ("whitespace_before", "whitespace_after")}
    return new_type(**spacing)


def with_comparator(node: cst.Comparison, index: int, new_type: type[cst.BaseCompOp]) -> cst.Comparison:
    """The comparison with one of its operators replaced."""
    parts = list(node.comparisons)
    parts[index] = parts[index].with_changes(operator=swapped_token(parts[index].operator, new_type))
    return node.with_changes(comparisons=parts)
