"""Go, with its operators."""

import re
from collections.abc import Sequence

from mutants.go.operators import common, errors, flow, locks, values
from mutants.go.scope import declares
from mutants.go.syntax import returned_error
from mutants.go.tells import is_tell
from mutants.grammars.go import GoGrammar
from mutants.treesitter.operator import NodeEdit, NodeOperator, operators_in
from mutants.treesitter.quiet import Quiet
from mutants.treesitter.syntax import arguments, callee
from mutants.treesitter.tree import Node

_QUIET = Quiet(
    {"import_declaration", "const_declaration", "type_declaration", "array_type"},
    re.compile(
        r"(?!math\.)((.*\.)?(s?log|\w*[lL]ogger|logrus|[gk]log|zap)(\(\))?\..+|fmt\.Print\w*|print(ln)?|panic"
        r"|errors\.(New|Wrapf?)|(.*\.)?(Errorf|v?[lL]ogf|([dD]ebug|[tT]race|[wW]arn|[iI]nfo)f?|_?[aA]ssert|Grow))",
        re.DOTALL,
    ),
)
_NEW_ERROR = re.compile(r"(\w+\.)?[eE]rr[A-Z]\w*|(errors\.\w+|[&\w.]*(Err|err)\w*)[({].*", re.DOTALL)


class Go(GoGrammar):
    """Nothing is planted in constants, capacities, `Error` and `String` methods, or a check that only panics.
    No plant is made that, by its syntax, would leave a variable, import or label unused, lose a final `return`,
    draw a `go vet` message, or be spaced or aligned anew by `gofmt`.
    """

    blocks = frozenset({"statement_list"})
    identifiers = frozenset({"identifier", "package_identifier", "label_name"})

    def operators(self) -> Sequence[NodeOperator]:
        return operators_in(common, errors, flow, locks, values)

    def is_quiet(self, node: Node) -> bool:
        if node.type == "method_declaration":
            return node.text_of("name") in ("Error", "String", "GoString")
        if node.parent and (call := node.parent.parent) and callee(call) == "make":
            kind, *sizes = arguments(call) or [node]
            return node in (sizes if kind.type == "map_type" else sizes[1:])
        return _QUIET(node)

    def declares(self, name: Node) -> bool:
        return declares(name)

    def is_assignment(self, node: Node) -> bool:
        return node.type == "assignment_statement"

    def has_spare_parentheses(self, target: Node, kept: Node) -> bool:
        is_plain = kept.type not in ("binary_expression", "unary_expression", "composite_literal")
        return target.parent_type == "parenthesized_expression" and is_plain

    def fails(self, statement: Node) -> bool:
        error = returned_error(statement)
        return bool(error and _NEW_ERROR.fullmatch(error.text))

    def is_tell(self, edit: NodeEdit) -> bool:
        return is_tell(edit)
