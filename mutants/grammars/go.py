"""Go."""

import re

from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.outline_table import RawNode, type_name


class GoGrammar(TreeSitterLanguage):
    names = ("Go",)
    suffixes = (".go",)
    extra = "go"
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})
    variables = frozenset({"var_spec", "var_spec_list", "const_spec", "type_spec", "type_alias"})
    imports = re.compile(r"(package|import)\b")
    manifests = re.compile(r"go\.(mod|sum|work|work\.sum)")

    def load(self, path: str) -> object:
        import tree_sitter_go

        return tree_sitter_go.language()

    def name_of(self, node: RawNode) -> str:
        receiver = type_name(node.child_by_field_name("receiver"))
        return ".".join(filter(None, (receiver, super().name_of(node))))
