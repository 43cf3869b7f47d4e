"""JavaScript and TypeScript."""

from collections.abc import Sequence

from mutants.grammars.javascript import JavaScriptGrammar
from mutants.javascript.narrowing import breaks_types
from mutants.javascript.operators import common, expressions, flow
from mutants.javascript.prettier import is_reformatted
from mutants.javascript.quiet import is_quiet
from mutants.javascript.syntax import CONDITIONS, SIMPLE, is_typed
from mutants.treesitter.operator import NodeEdit, NodeOperator, operators_in
from mutants.treesitter.syntax import LOGICAL, symbol
from mutants.treesitter.tree import Node

_DECLARING = {
    *("formal_parameters", "import_specifier", "import_clause", "namespace_import"),
    *("object_pattern", "array_pattern", "rest_pattern"),
}


class JavaScript(JavaScriptGrammar):
    """No plant is made that, by its syntax, would leave a name unused or be laid out anew by Prettier. In
    TypeScript none may fail `tsc --strict` either: a condition that narrows a type for the code after it is left
    alone, an `await` is dropped only where its value is unused, and a forgotten check for a missing value is
    written with `!`, as in `user!.name`.
    """

    blocks = frozenset({"statement_block", "switch_case"})

    identifiers = frozenset(
        {
            *("identifier", "private_property_identifier", "type_identifier"),
            *("shorthand_property_identifier", "shorthand_property_identifier_pattern"),
        }
    )

    def operators(self) -> Sequence[NodeOperator]:
        return operators_in(common, expressions, flow)

    def is_quiet(self, node: Node) -> bool:
        return is_quiet(node)

    def declares(self, name: Node) -> bool:
        return (
            name.role in ("name", "parameter", "pattern")
            or name.parent_type in _DECLARING
            or (name.role == "property" and name.parent_type == "field_definition")
            or (name.role == "left" and name.parent_type.endswith(("_pattern", "for_in_statement")))
            or (name.role == "value" and name.parent_type == "pair_pattern")
        )

    def has_spare_parentheses(self, target: Node, kept: Node) -> bool:
        outer = target.parent or target
        return (
            outer.type == "parenthesized_expression"
            and outer.parent_type not in CONDITIONS
            and kept.type in SIMPLE
        )

    def is_tell(self, edit: NodeEdit) -> bool:
        return is_reformatted(edit) or (is_typed(edit.target) and breaks_types(edit))

    def rejects(self, node: Node) -> bool:
        """An object that is read as a block, or `a ?? b || c`."""
        symbols = {symbol(node), symbol(node.parent)}
        return node.type == "statement_block" or ("??" in symbols and len(symbols.intersection(LOGICAL)) > 1)
