"""JavaScript and TypeScript."""

import re
from pathlib import PurePosixPath

from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.outline_table import RawNode, text_of
from mutants.treesitter.tree import Node

_DECLARATIONS = re.compile(r".+\.d(\.\w+)?\.[cm]?ts")
_BUNDLE_NAME = re.compile(r"(.+[.-]min|(.+\.)bundle|.+\.(umd|chunk))\.[cm]?js")
_TOOL_SETTINGS = re.compile(r"(.+\.config|karma\.conf|\..+rc|[gG](ulp|runt)file)\.[cm]?[jt]s")
_OUTPUT_DIRECTORIES = {"dist", "build", ".next", ".nuxt", "deno_dist", ".yarn"}
_DEFINES = re.compile(r"(async )?function\b|class |((var|let|const) )?[\w.$]+ = function\b")
_BUNDLER_MARK = re.compile(
    rb"^//# sourceMappingURL=|^(/\*+/)?[ \t]*function __webpack_require__\(", re.MULTILINE
)


_MINIFIED_LINE_BYTES = 500


class JavaScriptGrammar(TreeSitterLanguage):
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
    manifests = re.compile(r"(package(-lock)?|jsr|deno|tsconfig.*)\.json|pnpm-lock\.yaml|bun\.lockb")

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
        assigned = owner.text_of("left") if self.is_assignment(owner) else ""
        return scope.text_of("name") or owner.text_of("name") or owner.text_of("key") or assigned
