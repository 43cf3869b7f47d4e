"""JavaScript and TypeScript."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from mutants.javascript.operators import calls, expressions, flow
from mutants.javascript.quiet import is_quiet
from mutants.javascript.syntax import CONDITIONS, LOGICAL, SIMPLE, symbol
from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.operator import NodeOperator, operators_in
from mutants.treesitter.tree import Node

_DECLARATIONS = re.compile(r".+\.d(\.\w+)?\.[cm]?ts")
_BUNDLE_NAME = re.compile(r"(.+[.-]min|(.+\.)bundle|.+\.(umd|chunk))\.[cm]?js")
_TOOL_SETTINGS = re.compile(r"(.+\.config|karma\.conf|\..+rc|[gG](ulp|runt)file)\.[cm]?[jt]s")
_OUTPUT_DIRECTORIES = {"dist", "build", ".next", ".nuxt", ".yarn"}


_BUNDLER_MARK = re.compile(
    rb"^//# sourceMappingURL=|^(/\*+/)?[ \t]*function __webpack_require__\(", re.MULTILINE
)


_MINIFIED_LINE_BYTES = 500
_DECLARING = {
    *("formal_parameters", "import_specifier", "import_clause", "namespace_import"),
    *("object_pattern", "array_pattern", "rest_pattern"),
}


class JavaScript(TreeSitterLanguage):
    names = ("JavaScript", "TypeScript")
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
    test_names = re.compile(r".+\.(test|spec)\.[cm]?[jt]sx?")
    extra = "js"
    functions = frozenset(
        {
            *("function_declaration", "function_expression", "arrow_function", "method_definition"),
            *("generator_function", "generator_function_declaration"),
        }
    )
    classes = frozenset({"class", "class_declaration"})
    blocks = frozenset({"statement_block", "switch_case"})
    identifiers = frozenset(
        {
            *("identifier", "private_property_identifier"),
            *("shorthand_property_identifier", "shorthand_property_identifier_pattern"),
        }
    )

    def load(self, path: str) -> object:
        import tree_sitter_javascript
        import tree_sitter_typescript

        if path.endswith(".tsx"):
            return tree_sitter_typescript.language_tsx()
        return (
            tree_sitter_typescript.language_typescript()
            if path.endswith("ts")
            else tree_sitter_javascript.language()
        )

    def operators(self) -> Sequence[NodeOperator]:
        return operators_in(calls, expressions, flow)

    def path_skip_reason(self, path: PurePosixPath) -> str | None:
        if _DECLARATIONS.fullmatch(path.name):
            return "type declarations"
        if _BUNDLE_NAME.fullmatch(path.name):
            return "minified or bundled code"
        if _OUTPUT_DIRECTORIES.intersection(path.parent.parts):
            return "build output"
        return "a tool's settings" if _TOOL_SETTINGS.fullmatch(path.name) else None

    def content_skip_reason(self, data: bytes) -> str | None:
        # One long line may be a data URL; a minified file is mostly long lines.
        in_long_lines = sum(len(line) for line in data.splitlines() if len(line) > _MINIFIED_LINE_BYTES)
        return (
            "minified or bundled code"
            if in_long_lines > len(data) / 2 or _BUNDLER_MARK.search(data)
            else None
        )

    def scope_name(self, scope: Node) -> str:
        owner = scope.parent or scope
        assigned = owner.text_of("left") if self.is_assignment(owner) else ""
        return scope.text_of("name") or owner.text_of("name") or owner.text_of("key") or assigned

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

    def rejects(self, node: Node) -> bool:
        """An object that is read as a block, or `a ?? b || c`."""
        symbols = {symbol(node), symbol(node.parent)}
        return node.type == "statement_block" or ("??" in symbols and len(symbols.intersection(LOGICAL)) > 1)
