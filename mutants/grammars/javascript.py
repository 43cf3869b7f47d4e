"""JavaScript and TypeScript."""

import re
from pathlib import PurePosixPath

from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.tree import Node

_DECLARATIONS = re.compile(r".+\.d(\.\w+)?\.[cm]?ts")
_BUNDLE_NAME = re.compile(r"(.+[.-]min|(.+\.)bundle|.+\.(umd|chunk))\.[cm]?js")
_TOOL_SETTINGS = re.compile(r"(.+\.config|karma\.conf|\..+rc|[gG](ulp|runt)file)\.[cm]?[jt]s")
_OUTPUT_DIRECTORIES = {"dist", "build", ".next", ".nuxt", ".yarn"}


_BUNDLER_MARK = re.compile(
    rb"^//# sourceMappingURL=|^(/\*+/)?[ \t]*function __webpack_require__\(", re.MULTILINE
)


_MINIFIED_LINE_BYTES = 500


class JavaScriptGrammar(TreeSitterLanguage):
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

    def scope_name(self, scope: Node) -> str:
        owner = scope.parent or scope
        assigned = owner.text_of("left") if self.is_assignment(owner) else ""
        return scope.text_of("name") or owner.text_of("name") or owner.text_of("key") or assigned
