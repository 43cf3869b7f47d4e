"""Rust."""

import re
from itertools import takewhile

from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.outline_table import RawNode, type_name
from mutants.treesitter.tree import Node

_TEST_ATTRIBUTE = re.compile(r"#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*(test|rstest|bench)\b)")


class RustGrammar(TreeSitterLanguage):
    names = ("Rust",)
    suffixes = (".rs",)
    extra = "rust"
    wheels = ("tree_sitter_rust",)
    functions = frozenset({"function_item", "closure_expression"})
    classes = frozenset({"impl_item", "trait_item", "mod_item"})
    prefixes = frozenset({"attribute_item"})
    inert = frozenset({"inner_attribute_item"})
    imports = re.compile(r"(pub(\(.*?\))? )?(use |extern crate |mod \w+;)")
    test_mark = _TEST_ATTRIBUTE
    test_names = re.compile(r"tests?\.rs")
    test_folders = re.compile(r"benches|fuzz")
    skipped = (("a build script", r"^(?!.*\bsrc/)(.*/)?build\.rs$"), ("build output", r"^target/"))
    manifests = re.compile(r"Cargo\.(toml|lock)")

    def name_of(self, node: RawNode) -> str:
        return (
            type_name(node.child_by_field_name("type")) if node.type == "impl_item" else super().name_of(node)
        )

    def is_test_code(self, node: Node) -> bool:
        if not node.type.endswith("_item") or node.parent is None:
            return False
        above = reversed(node.parent.children[: node.parent.children.index(node)])
        attributes = takewhile(lambda each: each.type == "attribute_item" or each.is_comment, above)
        return any(_TEST_ATTRIBUTE.match(each.text) for each in attributes)
