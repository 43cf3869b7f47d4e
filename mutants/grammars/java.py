"""Java."""

import re

from mutants.treesitter.language import TreeSitterLanguage


class JavaGrammar(TreeSitterLanguage):
    names = ("Java",)
    suffixes = (".java",)
    extra = "java"
    functions = frozenset({"method_declaration", "constructor_declaration", "lambda_expression"})
    classes = frozenset(
        {"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
    )
    groups = frozenset({"enum_body_declarations"})
    imports = re.compile(r"(package|import)\b")
    manifests = re.compile(r"pom\.xml|.+\.gradle(\.kts)?|gradle\.(properties|lockfile)")

    def load(self, path: str) -> object:
        import tree_sitter_java

        return tree_sitter_java.language()
