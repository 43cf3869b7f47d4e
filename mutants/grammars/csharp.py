"""C#."""

import re

from mutants.treesitter.language import TreeSitterLanguage


class CSharp(TreeSitterLanguage):
    names = ("C#",)
    suffixes = (".cs",)
    extra = "csharp"
    wheels = ("tree_sitter_c_sharp",)
    functions = frozenset(
        {
            *(
                "method_declaration",
                "constructor_declaration",
                "destructor_declaration",
                "accessor_declaration",
            ),
            *("operator_declaration", "conversion_operator_declaration", "local_function_statement"),
            *("lambda_expression", "arrow_expression_clause"),
        }
    )
    classes = frozenset(
        {"class_declaration", "struct_declaration", "interface_declaration", "record_declaration"}
    )
    groups = frozenset(
        {
            *("namespace_declaration", "file_scoped_namespace_declaration"),
            *("preproc_if", "preproc_elif", "preproc_else"),
        }
    )
    wrappers = frozenset({"variable_declaration", "variable_declarator", "global_statement"})
    imports = re.compile(r"(global )?using [^(]*;$|extern alias|#(end|region|pragma|nullable|define)")
    test_folders = re.compile(r".+\.\w*(Tests?|Specs)|(Unit|Integration|Functional)Tests?")
    skipped = (
        ("generated code", r"(?i)\.(designer|g|g\.i)\.cs$|(^|/)AssemblyInfo\.cs$|ModelSnapshot\.cs$"),
        ("build output", r"(^|/)(obj|bin)/"),
    )
    manifests = re.compile(
        r".+\.(csproj|slnx?|props|targets|nuspec)|packages\.(config|lock\.json)|global\.json"
    )
