"""Rust, with its operators."""

from mutants.grammars.rust import RustGrammar


class Rust(RustGrammar):
    blocks = frozenset({"block"})
