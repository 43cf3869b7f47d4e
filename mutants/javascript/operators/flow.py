"""A wait that is forgotten."""

from collections.abc import Iterator

from mutants.javascript.syntax import is_typed
from mutants.operator import operator
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.tree import Node


@operator(
    "concurrency",
    "await_expression",
    fires=("await save(a)\nawait publish(a)", "save(a)\nawait publish(a)"),
    spares="await save(a)",
)
def dropped_await(node: Node) -> Iterator[Mutation]:
    """A promise is not awaited."""
    function, value = node.function, node.parts[0]
    if (
        not function
        or value.type != "call_expression"
        or node.parent_type in ("return_statement", "arrow_function")
    ):
        return
    if is_typed(node) and node.parent_type != "expression_statement":
        return  # The promise would not pass for its value.
    # An async function with no `await` left in it would be a giveaway.
    if any(
        other.type == "await_expression" and other is not node and other.function is function
        for other in function.walk()
    ):
        yield Mutation(
            node, value, "the code goes on before the promise settles, and misses its result or error"
        )
