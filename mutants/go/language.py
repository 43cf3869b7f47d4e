"""Go, with its operators."""

import re

from mutants.go.giveaways import is_giveaway
from mutants.go.scope import declares
from mutants.go.syntax import returned_error
from mutants.treesitter.ignored import is_ignored
from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.outline_table import RawNode, type_name
from mutants.treesitter.syntax import arguments, callee
from mutants.treesitter.tree import Node

_IGNORED_TYPES = {"import_declaration", "const_declaration", "type_declaration", "array_type"}
_LOGGING = re.compile(
    r"(?!math\.)((.*\.)?(s?log|\w*[lL]ogger|logrus|[gk]log|zap)(\(\))?\..+|fmt\.Print\w*|print(ln)?|panic"
    r"|errors\.(New|Wrapf?)|(.*\.)?(Errorf|v?[lL]ogf|([dD]ebug|[tT]race|[wW]arn|[iI]nfo)f?|_?[aA]ssert|Grow))",
    re.DOTALL,
)
_NEW_ERROR = re.compile(r"(\w+\.)?[eE]rr[A-Z]\w*|(errors\.\w+|[&\w.]*(Err|err)\w*)[({].*", re.DOTALL)
_GENERATED = re.compile(rb"^// Code generated .* DO NOT EDIT", re.MULTILINE)


class Go(TreeSitterLanguage):
    """Nothing is planted in constants, capacities, `Error` and `String` methods, or a check that only panics.
    No plant is made that, by its syntax, would leave a variable, import or label unused, lose a final `return`,
    draw a `go vet` message, or be spaced or aligned anew by `gofmt`.
    """

    names = ("Go",)
    suffixes = (".go",)
    extra = "go"
    wheels = ("tree_sitter_go",)
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})
    variables = frozenset({"var_spec", "var_spec_list", "const_spec", "type_spec", "type_alias"})
    imports = re.compile(r"(package|import)\b")
    skipped = (
        ("generated code", r"(\.pb(\.gw)?|[_.]gen|(^|/)zz_generated[^/]*)\.go$"),
        ("a build script", r"(^|/)magefile\.go$"),
    )
    manifests = re.compile(r"go\.(mod|sum|work|work\.sum)")
    operator_package = "mutants.go.operators"
    blocks = frozenset({"statement_list"})
    identifiers = frozenset({"identifier", "package_identifier", "label_name"})
    assignment = "assignment_statement"
    declares = staticmethod(declares)
    is_giveaway = staticmethod(is_giveaway)

    def is_ignored(self, node: Node) -> bool:
        if node.type == "method_declaration":
            return node.text_of("name") in ("Error", "String", "GoString")
        if node.parent and (call := node.parent.parent) and callee(call) == "make":
            kind, *sizes = arguments(call) or [node]
            return node in (sizes if kind.type == "map_type" else sizes[1:])
        return node.type in _IGNORED_TYPES or is_ignored(node, _LOGGING)

    def has_spare_parentheses(self, outer: Node, kept: Node) -> bool:
        return kept.type not in ("binary_expression", "unary_expression", "composite_literal")

    def fails(self, statement: Node) -> bool:
        error = returned_error(statement)
        return bool(error and _NEW_ERROR.fullmatch(error.text))

    def content_skip_reason(self, data: bytes) -> str | None:
        """The notice may follow a long licence."""
        return "generated code" if _GENERATED.search(data.partition(b"\npackage ")[0]) else None

    def name_of(self, node: RawNode) -> str:
        receiver = type_name(node.child_by_field_name("receiver"))
        return ".".join(filter(None, (receiver, super().name_of(node))))
