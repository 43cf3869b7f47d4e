"""Go."""

from mutants.treesitter.language import TreeSitterLanguage


class GoGrammar(TreeSitterLanguage):
    names = ("Go",)
    suffixes = (".go",)
    extra = "go"
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})

    def load(self, path: str) -> object:
        import tree_sitter_go

        return tree_sitter_go.language()
