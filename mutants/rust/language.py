"""Rust, with its operators."""

import re

from mutants.language import Search
from mutants.rust.giveaways import would_warn
from mutants.rust.layout import rustfmt_would_change
from mutants.rust.modules import only_tests_declare
from mutants.rust.syntax import SIMPLE, attributes_of, is_pattern
from mutants.treesitter.ignored import is_ignored
from mutants.treesitter.language import TreeSitterLanguage
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.outline_table import RawNode, type_name
from mutants.treesitter.syntax import bare, called_name
from mutants.treesitter.tree import Node

_IGNORED_TYPES = {
    *("use_declaration", "attribute_item", "macro_definition", "const_item"),
    *("token_tree", "type_arguments", "array_type"),
}
_LOGGING = re.compile(
    r"(\w+::)*(trace|debug|info|warn|error|log|e?print(ln)?|dbg|(debug_)?assert\w*|unreachable)!"
)
_WORDING = re.compile(r"(\w+::)*(Debug for .*|Display for \w*(Error|Kind)\b.*)")
_FAILS = re.compile(r"return\s+Err\(|Err\(.*\)\?|(\w+::)*bail!", re.DOTALL)
_ITEMS = ("_item", "enum_variant")
_TEST_ATTRIBUTE = re.compile(
    r"""\#!?\[\s*(
        cfg\((\s*all\((([^(),]|\(([^()]|\([^()]*\))*\))+,)*?)?\s*test\s*[,)]
      | (\w+::)*(test|rstest|bench|test_case|wasm_bindgen_test|proptest|quickcheck)\b
    )""",
    re.VERBOSE,
)


class Rust(TreeSitterLanguage):
    """Nothing is planted in tests inside a source file, in macros, in `Debug`, in an error's `Display`, in
    `size_hint` or in a capacity. A plant is not made if `rustc` would warn of an unused import, variable,
    `mut`, field, function or variant, or of a useless comparison, or if `rustfmt` with its default widths
    would join or split its line. Types are read from the file alone, so a few plants do not compile:
    `--build-cmd` excludes those.
    """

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
    operator_package = "mutants.rust.operators"
    blocks = frozenset({"block"})
    identifiers = frozenset({"identifier", "type_identifier", "shorthand_field_identifier"})

    def is_ignored(self, node: Node) -> bool:
        if node.type == "impl_item":
            return bool(_WORDING.fullmatch(f"{node.text_of('trait')} for {node.text_of('type')}"))
        if node.type == "function_item":
            return node.text_of("name") == "size_hint"
        return (
            called_name(node) in ("with_capacity", "reserve", "reserve_exact")
            or node.type in _IGNORED_TYPES
            or is_ignored(node, _LOGGING)
        )

    def declares(self, name: Node) -> bool:
        if name.enclosing("use_declaration"):
            return name.role != "path"
        return is_pattern(name) or (name.role == "name" and name.parent_type.endswith(_ITEMS))

    def has_spare_parentheses(self, outer: Node, kept: Node) -> bool:
        return kept.type in (*SIMPLE, outer.type)

    def fails(self, statement: Node) -> bool:
        return bool(_FAILS.match(bare(statement).text))

    def is_giveaway(self, edit: Mutation) -> bool:
        return would_warn(edit) or rustfmt_would_change(edit)

    def name_of(self, node: RawNode) -> str:
        return (
            type_name(node.child_by_field_name("type")) if node.type == "impl_item" else super().name_of(node)
        )

    def is_test_module(self, path: str, search: Search) -> bool:
        return only_tests_declare(self, path, search)

    def is_test_code(self, node: Node) -> bool:
        is_marked = node.type.endswith("_item") or node.parent_type == "block"
        marks = attributes_of(node) if is_marked else []
        marks += (each for each in node.children if each.type == "inner_attribute_item")
        return any(_TEST_ATTRIBUTE.match(each.text) for each in marks)
