"""Code that no reviewer should be marked down for passing over: logging, wording and tuning numbers."""

import re

from mutants.treesitter.syntax import ARGUMENTS, CALLS, IFS, bare, callee, statements, symbol
from mutants.treesitter.tree import Node

TUNING = re.compile(
    r".*(timeout|sleep|delay|backoff|interval|capacity|(chunk|buffer|batch)_?size)(_?(ms|millis))?",
    re.IGNORECASE,
)
_WORDING = re.compile(r"(.*[._#])?(msg|message|help|description|MESSAGE)|.*[a-z](Msg|Message)")
_BINDINGS = {
    *("variable_declarator", "assignment_expression", "augmented_assignment_expression", "pair"),
    *("short_var_declaration", "assignment_statement", "var_spec", "const_spec", "keyed_element"),
    *("let_declaration", "field_initializer", "compound_assignment_expr"),
}
_VALUES = {"binary_expression", "ternary_expression", *CALLS}
_ARITHMETIC = re.compile(r"number|binary_expression|\w*(int|integer|float|floating_point)_literal")


def is_ignored(node: Node, logging: re.Pattern[str]) -> bool:
    """`logging` matches the callees that log, print or assert."""
    if _is_logging(node, logging):
        return True
    if node.type in IFS:
        return not node.get("alternative") and all(
            _is_logging(each, logging) for each in statements(node["consequence"])
        )
    if node.type not in _VALUES or not (parent := node.parent):
        return False
    if parent.type in ARGUMENTS and parent.parent:
        return bool(TUNING.fullmatch(callee(parent.parent)))
    if parent.type in ("expression_list", "literal_element") and parent.parent:
        parent = parent.parent
    if parent.type in _BINDINGS:
        name = (parent.get("pattern") or parent.parts[0]).text
        if TUNING.fullmatch(name) or _WORDING.fullmatch(name):
            return True
    return bool(symbol(node)) and all(_ARITHMETIC.fullmatch(n.type) for n in node.walk() if n.named)


def _is_logging(node: Node, logging: re.Pattern[str]) -> bool:
    node = bare(node)
    if symbol(node) == "&&":
        node = node["right"]
    return bool((name := callee(node)) and logging.fullmatch(name))
