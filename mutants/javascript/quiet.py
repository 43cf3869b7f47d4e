"""Code that no reviewer should be marked down for passing over."""

import re

from mutants.javascript.syntax import callee, statements, symbol
from mutants.treesitter.tree import Node

_WHOLE = {
    *("type_annotation", "type_arguments", "type_parameters", "type_alias_declaration", "type_query"),
    *("interface_declaration", "ambient_declaration", "enum_declaration", "literal_type", "decorator"),
    *("import_statement", "template_string", "throw_statement"),
}
_LOGGING = re.compile(
    r"(?!Math\.)((.*[._#])?(console|log|logger|logging)\??\.\w+"
    r"|(.*[._#])?(log([A-Z]\w*)?|debug|trace|warn|emitWarning|assert|invariant)|assert\.\w+)"
)
_WORDING = re.compile(r"(.*[._#])?(msg|message|help|description|MESSAGE)|.*[a-z](Msg|Message)")
_TUNING = re.compile(
    r".*(timeout|sleep|delay|backoff|interval|(chunk|buffer|batch)_?size)(_?ms)?", re.IGNORECASE
)
_BINDINGS = {"variable_declarator", "assignment_expression", "augmented_assignment_expression", "pair"}
_VALUES = {"binary_expression", "ternary_expression", "call_expression"}


def is_quiet(node: Node) -> bool:
    """Whether nothing is planted in the node, or anywhere inside it."""
    if node.type in _WHOLE or _is_logging(node):
        return True
    if node.type == "if_statement":
        return not node.get("alternative") and all(map(_is_logging, statements(node["consequence"])))
    if node.type == "new_expression":
        return node.text_of("constructor").endswith("Error")
    if node.type == "arrow_function" and node.parent and node.parent_type == "pair":
        is_formula = node["body"].type == "binary_expression"
        return is_formula and bool(_TUNING.fullmatch(node.parent.text_of("key")))
    if node.type not in _VALUES or not (parent := node.parent):
        return False
    if parent.type == "arguments" and parent.parent:
        return bool(_TUNING.fullmatch(callee(parent.parent)))
    if parent.type in _BINDINGS:
        name = parent.parts[0].text
        if _TUNING.fullmatch(name) or _WORDING.fullmatch(name):
            return True
    return bool(symbol(node)) and all(
        part.type in ("number", "binary_expression") for part in node.walk() if part.named
    )


def _is_logging(node: Node) -> bool:
    if node.type == "expression_statement":
        node = node.parts[0]
    if symbol(node) == "&&":
        node = node["right"]
    return bool(_LOGGING.fullmatch(callee(node)))
