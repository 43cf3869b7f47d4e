"""PHP."""

import re

from mutants.treesitter.language import TreeSitterLanguage


class Php(TreeSitterLanguage):
    names = ("PHP",)
    suffixes = (".php",)
    extra = "php"
    wheels = ("tree_sitter_php",)
    entry = "language_php"
    functions = frozenset(
        {"function_definition", "method_declaration", "anonymous_function", "arrow_function"}
    )
    classes = frozenset(
        {"class_declaration", "trait_declaration", "interface_declaration", "enum_declaration"}
    )
    groups = frozenset({"namespace_definition"})
    variables = frozenset({"const_element", "property_element"})
    imports = re.compile(r"<\?php|use\b|declare\b|namespace [^{]*;$|(require|include)(_once)?\b")
    comment = r"//.*|#(?!\[).*|/\*[\s\S]*?\*/"
    quoted = r"'(?:\\.|[^'\\])*'"
    skipped = (("a template", r"\.blade\.php$"), ("build output", r"(^|/)(var|bootstrap)/cache/"))
    manifests = re.compile(r"composer\.json|(phpunit|psalm|phpstan)[\w.-]*\.(xml|neon|dist)")
