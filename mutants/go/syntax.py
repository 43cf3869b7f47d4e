"""Small questions about Go's nodes."""

import re
from collections.abc import Iterator

from mutants.treesitter.syntax import symbol
from mutants.treesitter.tree import Node

ERROR = re.compile(r"\w*[eE]rr\d?")


def compared_with_nil(node: Node, *symbols: str) -> Node | None:
    """`x`, for `x == nil` or `x != nil`."""
    return node["left"] if symbol(node) in (symbols or ("==", "!=")) and node["right"].type == "nil" else None


def tests_error(node: Node) -> bool:
    """Whether it is `err != nil` or `err == nil`."""
    return bool((value := compared_with_nil(node)) and ERROR.fullmatch(value.text))


def returned_error(statement: Node) -> Node | None:
    """The last value of a `return`, in a function whose last result is an `error`."""
    function = statement.function
    if statement.type != "return_statement" or not statement.parts or not function:
        return None
    return (
        statement.parts[0].parts[-1] if re.search(r"\berror,?\s*\)?$", function.text_of("result")) else None
    )


def after(statement: Node) -> Iterator[Node]:
    """Every node in the rest of the statement's block."""
    return (node for later in statement.later_siblings() for node in later.walk())


def is_endless(loop: Node) -> bool:
    """Whether a `for` has neither a condition nor a range."""
    head = loop.parts[0]
    return head.role == "body" or (head.type == "for_clause" and not head.get("condition"))


def between(first: Node, last: Node) -> str:
    """The source from the start of one node to the end of another."""
    return first.tree.data[first.start : last.end].decode()
