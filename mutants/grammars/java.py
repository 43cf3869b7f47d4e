"""Java."""

import re

from mutants.treesitter.language import TreeSitterLanguage


class JavaGrammar(TreeSitterLanguage):
    names = ("Java",)
    suffixes = (".java",)
    extra = "java"
    wheels = ("tree_sitter_java",)
    functions = frozenset({"method_declaration", "constructor_declaration", "lambda_expression"})
    classes = frozenset(
        {"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
    )
    groups = frozenset({"enum_body_declarations"})
    imports = re.compile(r"(package|import)\b")
    test_names = re.compile(r".*[a-z0-9](IT|TestCase)\.java")
    test_folders = re.compile(r"[a-z]\w*Test|testFixtures")
    skipped = (
        ("generated code", r"(^|/)generated-\w+/"),
        ("a build script", r"(^|/)(buildSrc|\.mvn)/"),
    )
    manifests = re.compile(r"(pom|changes)\.xml|.+\.gradle(\.kts)?|gradle\.(properties|lockfile)")
