"""Small questions about nodes."""

from mutants.treesitter.tree import Node

LOGICAL = ("&&", "||", "??")
SIMPLE = {"identifier", "member_expression", "subscript_expression", "call_expression"}
CONDITIONS = {"if_statement", "while_statement", "do_statement", "switch_statement", "with_statement"}


def symbol(node: Node | None) -> str:
    """The node's operator, or nothing."""
    return node.text_of("operator") if node else ""


def callee(node: Node) -> str:
    return node.text_of("function") if node.type == "call_expression" else ""


def called_name(node: Node) -> str:
    """The last part of the callee: `trim` for `a.b.trim()`."""
    return callee(node).rpartition(".")[2]


def arguments(call: Node) -> list[Node]:
    found = call.get("arguments")
    return found.parts if found and found.type == "arguments" else []


def statements(body: Node) -> list[Node]:
    return body.parts if body.type == "statement_block" else [body]


def is_tested(node: Node) -> bool:
    """Whether only the truth of the expression is used."""
    while node.parent and (
        node.parent.type == "parenthesized_expression" or symbol(node.parent) in ("&&", "||")
    ):
        node = node.parent
    return node.role == "condition" or symbol(node.parent) == "!"
