"""C and C++."""

import re
from importlib import import_module

from mutants.treesitter.language import TreeSitterLanguage


class C(TreeSitterLanguage):
    names = ("C", "C++")
    suffixes = (".c", ".h", ".cc", ".cxx", ".hh", ".hpp", ".hxx", ".cpp")
    extra = "c"
    wheels = ("tree_sitter_c", "tree_sitter_cpp")
    functions = frozenset({"function_definition", "preproc_function_def", "lambda_expression"})
    classes = frozenset({"class_specifier", "struct_specifier"})
    groups = frozenset(
        {
            *("namespace_definition", "linkage_specification", "declaration_list"),
            *("preproc_if", "preproc_ifdef", "preproc_elif", "preproc_elifdef", "preproc_else"),
        }
    )
    wrappers = frozenset({"template_declaration"})
    inert = frozenset({"access_specifier"})
    imports = re.compile(r"#\s*(include|pragma)|using namespace")
    test_names = re.compile(r"(.+-)?(unit)?tests?\.\w+|test-.+|.*[a-z0-9]Tests?\.\w+")
    skipped = (
        ("vendored code", r"(^|/)(deps|extern|external|3rd_?party)/"),
        ("generated code", r"\.(pb|pb-c|tab|yy)\.\w+$|(^|/)moc_[^/]+$"),
        ("build output", r"(^|/)(CMakeFiles|single_include)/"),
    )
    manifests = re.compile(
        r"Makefile(\.am|\.in)?|.+\.cmake|meson\.build|configure\.ac|BUILD(\.bazel)?|vcpkg\.json"
    )

    def load(self, path: str) -> object:
        """A `.h` file may be either, and the grammar of C++ reads nearly all of C."""
        return import_module(self.wheels[not path.endswith(".c")]).language()
