"""Rust."""

import re
from itertools import takewhile

from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.tree import Node

_TEST_ATTRIBUTE = re.compile(r"#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*(test|rstest|bench)\b)")


class RustGrammar(TreeSitterLanguage):
    names = ("Rust",)
    suffixes = (".rs",)
    extra = "rust"
    functions = frozenset({"function_item", "closure_expression"})
    classes = frozenset({"impl_item", "trait_item", "mod_item"})

    def load(self, path: str) -> object:
        import tree_sitter_rust

        return tree_sitter_rust.language()

    def is_test_code(self, node: Node) -> bool:
        if not node.type.endswith("_item") or node.parent is None:
            return False
        above = reversed(node.parent.children[: node.parent.children.index(node)])
        attributes = takewhile(lambda each: each.type == "attribute_item" or each.is_comment, above)
        return any(_TEST_ATTRIBUTE.match(each.text) for each in attributes)
