"""Java, with its operators."""

from mutants.grammars.java import JavaGrammar


class Java(JavaGrammar):
    blocks = frozenset({"block"})
