"""Code that no reviewer should be marked down for passing over."""

import re

from mutants.treesitter.quiet import TUNING, Quiet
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
_QUIET = Quiet(_WHOLE, _LOGGING)


def is_quiet(node: Node) -> bool:
    """Whether nothing is planted in the node, or anywhere inside it."""
    if node.type == "new_expression":
        return node.text_of("constructor").endswith("Error")
    if node.type == "arrow_function" and node.parent and node.parent_type == "pair":
        is_formula = node["body"].type == "binary_expression"
        return is_formula and bool(TUNING.fullmatch(node.parent.text_of("key")))
    return _QUIET(node)
