"""Ruby."""

import re

from mutants.treesitter.language import TreeSitterLanguage


class Ruby(TreeSitterLanguage):
    names = ("Ruby",)
    suffixes = (".rb",)
    extra = "ruby"
    wheels = ("tree_sitter_ruby",)
    functions = frozenset({"method", "singleton_method"})
    classes = frozenset({"class", "singleton_class"})
    groups = frozenset({"module"})
    wrappers = frozenset({"call", "argument_list"})
    imports = re.compile(r"require(_relative)?\b|autoload\b")
    comment = r"#.*"
    quoted = r"'(?:\\.|[^'\\\n])*'"
    skip_mark = re.compile(r"#\s*calibrate:\s*skip\b")
    test_folders = re.compile(r"spec")
    skipped = (("generated code", r"(^|/)db/schema\.rb$"),)
    manifests = re.compile(r"Gemfile|.+\.(gemspec|gemfile|rbs|rbi)")
