"""Steps that are forgotten: a `defer`, a `return`, a call."""

import re
from collections.abc import Iterator

from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import bare, called_name, callee, receiver, statements
from mutants.treesitter.tree import Node

# Not `cancel`: `go vet` follows it along every path.
_RELEASES = re.compile(r"Close|close|Stop|Release|Rollback|R?Unlock|Done|Remove(All)?")
_EFFECTS = re.compile(
    r"delete|copy|(sort|slices)\.(Sort\w*|Strings|Ints|Slice\w*|Reverse)|.+\.(Flush|Reset|Header(\(\))?\.(Set|Add|Del))"
)


@operator(
    "resource-leak",
    "defer_statement",
    fires=("defer file.Close()\nreturn read(file)", "return read(file)"),
    spares="ctx, cancel := context.WithCancel(ctx)\ndefer cancel()\nreturn read(ctx)",
)
def dropped_defer(node: Node) -> Iterator[Mutation]:
    """A deferred clean-up is missing."""
    name = called_name(node.parts[0])
    if _RELEASES.fullmatch(name):
        yield Mutation(node, REMOVE, f"`{name}` is not called when the function returns")


@operator(
    "control-flow",
    "defer_statement",
    fires=("defer file.Close()\nreturn read(file)", "file.Close()\nreturn read(file)"),
    spares="defer file.Close()\nreturn read(other)",
)
def undeferred_call(node: Node) -> Iterator[Mutation]:
    """A clean-up loses its `defer`, and runs before the work."""
    call, later = node.parts[0], " ".join(each.text for each in node.later_siblings())
    name, owner = called_name(call), receiver(call)
    used = owner if name in ("Close", "Stop", "Rollback") else None
    needed = used.text if used else "ctx" if name == "cancel" else None
    if needed and re.search(rf"\b{re.escape(needed)}\b", later):
        yield Mutation(node, call.text, f"`{name}` runs at once, while `{needed}` is still needed")


@operator(
    "control-flow",
    "if_statement",
    fires=("if bad {\n\treject(w)\n\treturn\n}\nserve(w)", "if bad {\n\treject(w)\n}\nserve(w)"),
    spares="if bad {\n\treject(w)\n\treturn\n}",
)
def dropped_exit(node: Node) -> Iterator[Mutation]:
    """The `return` or `continue` after a case has been dealt with is forgotten."""
    body = statements(node["consequence"])
    goes_on = any(later.text != "return" for later in node.later_siblings())
    if goes_on and body[1:] and body[-1].text in ("return", "continue") and not node.get("alternative"):
        yield Mutation(body[-1], REMOVE, "the code after the `if` also runs for this case")


@operator(
    "missing-call",
    "expression_statement",
    fires=("write(w)\nw.Flush()", "write(w)"),
    spares='write(w)\nlog.Print("done")',
)
def dropped_call(node: Node) -> Iterator[Mutation]:
    """A call that is made for its effect, such as `Flush`, `delete` or a sort, is missing."""
    if _EFFECTS.fullmatch(callee(bare(node))):
        yield Mutation(node, REMOVE, "the step is never taken")
