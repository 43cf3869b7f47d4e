"""What `rustfmt` would lay out anew. Beside the line's width, it has a lower limit for some expressions."""

import re

from mutants.treesitter.layout import rewraps
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.tree import Node

_LINE = 100
_CHAINS = ("call_expression", "field_expression", "try_expression", "await_expression")
# The limits of lists do not count their brackets.
_WIDTHS = {
    **dict.fromkeys(_CHAINS, 60),
    **dict.fromkeys(("arguments", "array_expression", "tuple_expression"), 62),
    **dict.fromkeys(("if_expression", "let_declaration"), 50),
    "field_initializer_list": 22,
}


def rustfmt_would_change(edit: Mutation) -> bool:
    target, code = edit.target, edit.code
    if not code:
        return _leaves_one_expression(target)
    if len(code) == len(target.text):
        return False
    if rewraps(edit, _LINE) or ("\n" in target.text and code.count("\n") != target.text.count("\n")):
        return True
    for node in (target, *target.ancestors()):
        if node.type == "function_item":
            break
        if limit := _limit(node):
            before, after = (_width(text) for text in (node.text, node.with_text((target, code))))
            # A chain of one call may be longer, until it gains a second.
            is_longer_chain = node.type in _CHAINS and code.count(".") > target.text.count(".")
            if (before <= limit) != (after <= limit) or (is_longer_chain and after > limit):
                return True
    return False


def _limit(node: Node) -> int | None:
    if node.type in _CHAINS and (node.parent_type in _CHAINS or node.text.count(".") < 1):
        return None
    if node.type in ("if_expression", "let_declaration") and not node.get("alternative"):
        return None
    return _WIDTHS.get(node.type)


def _width(text: str) -> int:
    """On one line."""
    return len(re.sub(r"\n\s*", " ", re.sub(r"(?<=[(\[])\n\s*|,?\n\s*(?=[.)\]])", "", text)))


def _leaves_one_expression(statement: Node) -> bool:
    """Such a block loses its braces as a closure or an arm, and may fit on a line with its `if`."""
    block = statement.parent
    if not block or len(block.parts) != 2 or statement.later_siblings()[-1:] != block.parts[-1:]:
        return False
    return block.parent_type != "function_item" and not block.parts[-1].text.endswith(";")
