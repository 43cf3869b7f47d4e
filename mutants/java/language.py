"""Java, with its operators."""

import re

from mutants.java.giveaways import would_not_compile
from mutants.treesitter.ignored import is_ignored
from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.syntax import LOGICAL, symbol
from mutants.treesitter.tree import Node

_IGNORED_TYPES = {"import_declaration", "annotation", "throw_statement", "assert_statement", "switch_label"}
_LOGGING = re.compile(
    r"(?!(Strict)?Math\.)((.*\.)?((?i:_?log(ger)?)|getLogger\(.*\)|System\.(out|err))\.\w+"
    r"|(.*\.)?(log([A-Z]\w*)?|debug|trace|warn|printStackTrace|assert\w*))"
)
# What these are given is a message, or a capacity that grows by itself.
_IGNORED_OBJECTS = re.compile(
    r"\w*(Exception|Error)|String(Builder|Buffer)|Array(List|Deque)|\w*Hash(Map|Set)"
)
_SIMPLE = {"identifier", "field_access", "array_access", "method_invocation", "parenthesized_expression"}


class Java(TreeSitterLanguage):
    """Nothing is planted in assertions, annotations, `throw` statements, `toString`, `hashCode` or the
    capacity of a collection. A plant is not made if it would leave an import, a variable or a method unused,
    a variable unassigned, a statement unreachable, or a `catch` of a checked exception that nothing throws.
    Types are read from the file alone, so a few plants do not compile: `--build-cmd` excludes those.
    """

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
    operator_package = "mutants.java.operators"
    blocks = frozenset({"block", "constructor_body", "switch_block_statement_group"})
    identifiers = frozenset({"identifier", "type_identifier"})
    is_giveaway = staticmethod(would_not_compile)

    def is_ignored(self, node: Node) -> bool:
        if node.type == "method_declaration":
            return node.text_of("name") in ("toString", "hashCode")
        if node.type == "argument_list" and node.parent and node.parent_type == "object_creation_expression":
            return bool(_IGNORED_OBJECTS.fullmatch(node.parent.text_of("type").partition("<")[0]))
        return node.type in _IGNORED_TYPES or is_ignored(node, _LOGGING)

    def declares(self, name: Node) -> bool:
        if name.parent and name.parent_type == "scoped_identifier":
            return name.parent.parent_type == "import_declaration"
        # A `catch` must name its exception, whether or not it uses it.
        return name.role == "name" and name.parent_type not in ("method_invocation", "catch_formal_parameter")

    def has_spare_parentheses(self, outer: Node, kept: Node) -> bool:
        in_condition = symbol(outer.parent) in LOGICAL and symbol(kept) not in LOGICAL
        is_needless = kept.type in _SIMPLE or (in_condition and kept.type != "ternary_expression")
        return outer.role != "condition" and is_needless
