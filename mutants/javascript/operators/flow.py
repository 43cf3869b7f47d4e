"""Steps that are forgotten: a guard, a wait, a clean-up."""

import re
from collections.abc import Iterator

from mutants.javascript.syntax import called_name, statements
from mutants.treesitter.operator import REMOVE, NodeEdit, operator
from mutants.treesitter.tree import Node

_CLEAN_UP = re.compile(
    r"close(Sync)?|destroy|dispose|release(Lock)?|unlock|disconnect|unsubscribe"
    r"|clear(Timeout|Interval)|remove(Event)?Listener"
)


def _guard_exit(node: Node) -> str:
    """The type of the only statement of an `if` without an `else`."""
    body = statements(node["consequence"])
    return body[0].type if len(body) == 1 and not node.get("alternative") else ""


@operator(
    "error-handling",
    "if_statement",
    fires=("if (!reply.ok) throw new Error('failed')\nreturn reply.body", "return reply.body"),
    spares="const reason = check()\nif (reason) throw new Error(reason)\nreturn 1",
)
def dropped_validation(node: Node) -> Iterator[NodeEdit]:
    """A check that throws is forgotten."""
    if _guard_exit(node) == "throw_statement":
        yield NodeEdit(node, REMOVE, "the failure is not reported and the code carries on")


@operator(
    "control-flow",
    "if_statement",
    fires=("if (user.banned) return\nsend(user)", "send(user)"),
    spares="if (items.length === 0) return\nitems.forEach(send)",
)
def dropped_guard(node: Node) -> Iterator[NodeEdit]:
    """An early `return`, `continue` or `break` is forgotten, with its condition."""
    # Leaving early for an empty collection or a cached result often only saves time.
    shortcut = re.search(r"\.(length|size)\b|[cC]ache", node.text)
    is_last = node.parent is not None and node.parent.parts[-1] is node
    exits = _guard_exit(node) in ("return_statement", "continue_statement", "break_statement")
    if exits and not shortcut and not is_last:
        yield NodeEdit(node, REMOVE, "the code after it also runs for the case that it kept out")


@operator(
    "concurrency",
    "await_expression",
    fires=("await save(a)\nawait publish(a)", "save(a)\nawait publish(a)"),
    spares="await save(a)",
)
def dropped_await(node: Node) -> Iterator[NodeEdit]:
    """A promise is not awaited."""
    function, value = node.function, node.parts[0]
    if (
        not function
        or value.type != "call_expression"
        or node.parent_type in ("return_statement", "arrow_function")
    ):
        return
    # An async function with no `await` left in it would be a tell.
    if any(
        other.type == "await_expression" and other is not node and other.function is function
        for other in function.walk()
    ):
        yield NodeEdit(
            node, value, "the code goes on before the promise settles, and misses its result or error"
        )


@operator(
    "resource-leak",
    "expression_statement",
    fires=("use(file)\nfile.close()", "use(file)"),
    spares="use(file)\n// Free the handle.\nfile.close()",
)
def dropped_close(node: Node) -> Iterator[NodeEdit]:
    """A handle, timer or listener is never released."""
    call = node.parts[0]
    if call.type == "await_expression":
        call = call.parts[0]
    if _CLEAN_UP.fullmatch(called_name(call)):
        yield NodeEdit(node, REMOVE, "the resource is not released")
