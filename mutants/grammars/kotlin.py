"""Kotlin."""

import re

from mutants.treesitter.language import TreeSitterLanguage


class Kotlin(TreeSitterLanguage):
    names = ("Kotlin",)
    suffixes = (".kt",)
    extra = "kotlin"
    wheels = ("tree_sitter_kotlin",)
    functions = frozenset(
        {
            *("function_declaration", "secondary_constructor", "anonymous_initializer", "getter", "setter"),
            *("anonymous_function", "lambda_literal"),
        }
    )
    classes = frozenset({"class_declaration", "object_declaration", "companion_object"})
    variables = frozenset({"variable_declaration", "enum_entry"})
    inert = frozenset({"file_annotation", "shebang"})
    imports = re.compile(r"(package|import)\b")
    test_folders = re.compile(r"[a-z]\w*Test|testFixtures")
    skipped = (("a build script", r"(^|/)(buildSrc|build-logic)/"),)
    manifests = re.compile(r".+\.gradle(\.kts)?|.+\.versions\.toml")
