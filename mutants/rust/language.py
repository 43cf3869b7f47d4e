"""Rust, with its operators."""

import re
from collections.abc import Sequence

from mutants.grammars.rust import RustGrammar
from mutants.rust.layout import rustfmt_would_change
from mutants.rust.operators import common, results, steps, values
from mutants.rust.syntax import SIMPLE, is_pattern
from mutants.rust.tells import would_warn
from mutants.treesitter.operator import NodeEdit, NodeOperator, operators_in
from mutants.treesitter.quiet import Quiet
from mutants.treesitter.syntax import bare, called_name
from mutants.treesitter.tree import Node

_QUIET = Quiet(
    {
        "use_declaration",
        "attribute_item",
        "macro_definition",
        "token_tree",
        "type_arguments",
        "array_type",
        "const_item",
    },
    re.compile(r"(\w+::)*(trace|debug|info|warn|error|log|e?print(ln)?|dbg|(debug_)?assert\w*|unreachable)!"),
)
_WORDING = re.compile(r"(\w+::)*(Debug for .*|Display for \w*(Error|Kind)\b.*)")
_FAILS = re.compile(r"return\s+Err\(|Err\(.*\)\?|(\w+::)*bail!", re.DOTALL)
_ITEMS = ("_item", "enum_variant")


class Rust(RustGrammar):
    """Nothing is planted in tests inside a source file, in macros, in `Debug`, in an error's `Display`, in
    `size_hint` or in a capacity. A plant is not made if `rustc` would warn of an unused import, variable,
    `mut`, field, function or variant, or of a useless comparison, or if `rustfmt` with its default widths
    would join or split its line. Types are read from the file alone, so a few plants do not compile:
    `--build-cmd` excludes those.
    """

    blocks = frozenset({"block"})
    identifiers = frozenset({"identifier", "type_identifier", "shorthand_field_identifier"})

    def operators(self) -> Sequence[NodeOperator]:
        return operators_in(common, results, steps, values)

    def is_quiet(self, node: Node) -> bool:
        if node.type == "impl_item":
            return bool(_WORDING.fullmatch(f"{node.text_of('trait')} for {node.text_of('type')}"))
        if node.type == "function_item":
            return node.text_of("name") == "size_hint"
        return called_name(node) in ("with_capacity", "reserve", "reserve_exact") or _QUIET(node)

    def declares(self, name: Node) -> bool:
        if any(above.type == "use_declaration" for above in name.ancestors()):
            return name.role != "path"
        return is_pattern(name) or (name.role == "name" and name.parent_type.endswith(_ITEMS))

    def has_spare_parentheses(self, target: Node, kept: Node) -> bool:
        return target.parent_type == "parenthesized_expression" and kept.type in (*SIMPLE, target.parent_type)

    def fails(self, statement: Node) -> bool:
        return bool(_FAILS.match(bare(statement).text))

    def is_tell(self, edit: NodeEdit) -> bool:
        return would_warn(edit) or rustfmt_would_change(edit)
