"""Go, with its operators."""

from mutants.grammars.go import GoGrammar


class Go(GoGrammar):
    blocks = frozenset({"statement_list"})
