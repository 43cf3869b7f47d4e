"""Go."""

import re

from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.outline_table import RawNode, type_name

_GENERATED = re.compile(rb"^// Code generated .* DO NOT EDIT", re.MULTILINE)


class GoGrammar(TreeSitterLanguage):
    names = ("Go",)
    suffixes = (".go",)
    extra = "go"
    wheels = ("tree_sitter_go",)
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})
    variables = frozenset({"var_spec", "var_spec_list", "const_spec", "type_spec", "type_alias"})
    imports = re.compile(r"(package|import)\b")
    skipped = (
        ("generated code", r"(\.pb(\.gw)?|[_.]gen|(^|/)zz_generated[^/]*)\.go$"),
        ("a build script", r"(^|/)magefile\.go$"),
    )
    manifests = re.compile(r"go\.(mod|sum|work|work\.sum)")

    def content_skip_reason(self, data: bytes) -> str | None:
        """The notice may follow a long licence."""
        return "generated code" if _GENERATED.search(data.partition(b"\npackage ")[0]) else None

    def name_of(self, node: RawNode) -> str:
        receiver = type_name(node.child_by_field_name("receiver"))
        return ".".join(filter(None, (receiver, super().name_of(node))))
