"""Code that no reviewer should be marked down for passing over: logging, wording and tuning numbers."""

import re
from collections.abc import Set
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Quiet:
    """A language's answer to `Grammar.is_quiet`."""

    whole: Set[str]
    """Node types, such as imports and annotations."""
    logging: re.Pattern[str]
    """Callees that log, print or assert."""

    def __call__(self, node: Node) -> bool:
        if node.type in self.whole or self.is_logging(node):
            return True
        if node.type in IFS:
            return not node.get("alternative") and all(map(self.is_logging, statements(node["consequence"])))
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

    def is_logging(self, node: Node) -> bool:
        node = bare(node)
        if symbol(node) == "&&":
            node = node["right"]
        return bool((name := callee(node)) and self.logging.fullmatch(name))
