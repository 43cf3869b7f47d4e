"""JavaScript and TypeScript."""

import re

from mutants.javascript.narrowing import breaks_types
from mutants.javascript.prettier import is_reformatted
from mutants.javascript.syntax import CONDITIONS, SIMPLE, is_typed
from mutants.treesitter.ignored import TUNING, is_ignored
from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.outline_table import RawNode, text_of
from mutants.treesitter.syntax import LOGICAL, symbol
from mutants.treesitter.tree import Node

_IGNORED_TYPES = {
    *("type_annotation", "type_arguments", "type_parameters", "type_alias_declaration", "type_query"),
    *("interface_declaration", "ambient_declaration", "enum_declaration", "literal_type", "decorator"),
    *("import_statement", "template_string", "throw_statement"),
}
_LOGGING = re.compile(
    r"(?!Math\.)((.*[._#])?(console|log|logger|logging)\??\.\w+"
    r"|(.*[._#])?(log([A-Z]\w*)?|debug|trace|warn|emitWarning|assert|invariant)|assert\.\w+)"
)
_DECLARING = {
    *("formal_parameters", "import_specifier", "import_clause", "namespace_import"),
    *("object_pattern", "array_pattern", "rest_pattern"),
}
_DEFINES = re.compile(r"(async )?function\b|class |((var|let|const) )?[\w.$]+ = function\b")
_BUNDLER_MARK = re.compile(
    rb"^//# sourceMappingURL=|^(/\*+/)?[ \t]*function __webpack_require__\(", re.MULTILINE
)
_MINIFIED_LINE_BYTES = 500
_IN_SOURCE_TESTS = re.compile(r"if\s*\(\s*(!!)?\(?import\.meta( as \w+\))?\.vitest\s*(\)|&&|!==? undefined)")


class JavaScript(TreeSitterLanguage):
    """No plant is made that, by its syntax, would leave a name unused or be laid out anew by Prettier. In
    TypeScript none may fail `tsc --strict` either: a condition that narrows a type for the code after it is left
    alone, an `await` is dropped only where its value is unused, and a forgotten check for a missing value is
    written with `!`, as in `user!.name`.
    """

    names = ("JavaScript", "TypeScript")
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
    test_names = re.compile(r"(.+\.(test|spec|test-d|cy)|tests?|.*[a-z]Spec)\.[cm]?[jt]sx?")
    extra = "js"
    wheels = ("tree_sitter_javascript", "tree_sitter_typescript")
    quoted = r"'(?:\\.|[^'\\\n])*'"
    functions = frozenset(
        {
            *("function_declaration", "function_expression", "arrow_function", "method_definition"),
            *("generator_function", "generator_function_declaration"),
        }
    )
    classes = frozenset({"class", "class_declaration", "abstract_class_declaration"})
    groups = frozenset({"internal_module", "module", "object"})
    wrappers = frozenset(
        {
            *("export_statement", "expression_statement", "lexical_declaration", "variable_declaration"),
            *("variable_declarator", "assignment_expression", "parenthesized_expression", "unary_expression"),
            *("call_expression", "member_expression", "arguments", "as_expression", "satisfies_expression"),
        }
    )
    prefixes = frozenset({"decorator"})
    inert = frozenset(
        {
            *("type_annotation", "type_arguments", "type_parameters", "type_alias_declaration"),
            *("interface_declaration", "ambient_declaration", "function_signature", "method_signature"),
            *("abstract_method_signature", "index_signature", "hash_bang_line", "empty_statement"),
        }
    )
    imports = re.compile(
        r"""import\b(?!\s*[(.])|export\s*(type\s*)?[{*]|["']use \w+["']"""
        r"|(const|let|var)\s[^=]+=\s*require\([^()]*\)[\w.]*;?$"
    )
    skipped = (
        ("type declarations", r"[^/]\.d(\.\w+)?\.[cm]?ts$"),
        ("minified or bundled code", r"[^/]([.-]min|\.(bundle|umd|chunk))\.[cm]?js$"),
        ("build output", r"(^|/)(dist|build|\.next|\.nuxt|deno_dist|\.yarn)/"),
        ("a tool's settings", r"(^|/)([^/]+\.config|karma\.conf|\.[^/]+rc|[gG](ulp|runt)file)\.[cm]?[jt]s$"),
    )
    manifests = re.compile(r"(package(-lock)?|jsr|deno|tsconfig.*)\.json|pnpm-lock\.yaml|bun\.lockb")
    operator_package = "mutants.javascript.operators"
    blocks = frozenset({"statement_block", "switch_case"})
    identifiers = frozenset(
        {
            *("identifier", "private_property_identifier", "type_identifier"),
            *("shorthand_property_identifier", "shorthand_property_identifier_pattern"),
        }
    )

    def is_ignored(self, node: Node) -> bool:
        if node.type == "new_expression":
            return node.text_of("constructor").endswith("Error")
        if node.type == "arrow_function" and node.parent and node.parent_type == "pair":
            is_formula = node["body"].type == "binary_expression"
            return is_formula and bool(TUNING.fullmatch(node.parent.text_of("key")))
        return node.type in _IGNORED_TYPES or is_ignored(node, _LOGGING)

    def is_test_code(self, node: Node) -> bool:
        return node.type == "if_statement" and bool(_IN_SOURCE_TESTS.match(node.text))

    def is_test_block(self, node: RawNode) -> bool:
        return node.type == "if_statement" and bool(_IN_SOURCE_TESTS.match(text_of(node)))

    def declares(self, name: Node) -> bool:
        return (
            name.role in ("name", "parameter", "pattern")
            or name.parent_type in _DECLARING
            or (name.role == "property" and name.parent_type == "field_definition")
            or (name.role == "left" and name.parent_type.endswith(("_pattern", "for_in_statement")))
            or (name.role == "value" and name.parent_type == "pair_pattern")
        )

    def has_spare_parentheses(self, outer: Node, kept: Node) -> bool:
        return outer.parent_type not in CONDITIONS and kept.type in SIMPLE

    def is_giveaway(self, edit: Mutation) -> bool:
        return is_reformatted(edit) or (is_typed(edit.target) and breaks_types(edit))

    def rejects(self, node: Node) -> bool:
        """An object that is read as a block, or `a ?? b || c`."""
        symbols = {symbol(node), symbol(node.parent)}
        return node.type == "statement_block" or ("??" in symbols and len(symbols.intersection(LOGICAL)) > 1)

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

    def content_skip_reason(self, data: bytes) -> str | None:
        # One long line may be a data URL; a minified file is mostly long lines.
        in_long_lines = sum(len(line) for line in data.splitlines() if len(line) > _MINIFIED_LINE_BYTES)
        return (
            "minified or bundled code"
            if in_long_lines > len(data) / 2 or _BUNDLER_MARK.search(data)
            else None
        )

    def body_of(self, scope: RawNode) -> RawNode | None:
        """An object is opened only for its methods."""
        if scope.type != "object":
            return super().body_of(scope)
        members = (each.child_by_field_name("value") or each for each in scope.named_children)
        return (
            scope if any(each.type in self.functions and "\n" in text_of(each) for each in members) else None
        )

    def module_in(self, function: RawNode) -> RawNode | None:
        """One that is called on the spot or handed to a loader, and declares functions of its own."""
        body, holder = function.child_by_field_name("body"), function.parent
        if not (
            body and holder and holder.type in ("parenthesized_expression", "arguments", "call_expression")
        ):
            return None
        return body if any(_DEFINES.match(text_of(each)) for each in body.named_children) else None

    def scope_name(self, scope: Node) -> str:
        owner = scope.parent or scope
        assigned = owner.text_of("left") if owner.type == self.assignment else ""
        return scope.text_of("name") or owner.text_of("name") or owner.text_of("key") or assigned
