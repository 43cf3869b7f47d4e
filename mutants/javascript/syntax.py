"""Small questions about JavaScript's nodes."""

from mutants.treesitter.tree import Node

SIMPLE = {"identifier", "member_expression", "subscript_expression", "call_expression"}
CONDITIONS = {"if_statement", "while_statement", "do_statement", "switch_statement", "with_statement"}


def is_typed(node: Node) -> bool:
    """Whether the file is TypeScript."""
    return node.tree.path.endswith(("ts", ".tsx"))
