"""Mistakes with state that threads share."""

import re
from collections.abc import Iterator

from mutants.java.syntax import assigned, is_field, modifiers, unwrapped
from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import arguments, bare, callee
from mutants.treesitter.tree import Node

_SIGNAL = re.compile(
    r"(.*\.)?(notify(All)?|signal(All)?|countDown|unlock)|Thread\.currentThread\(\)\.interrupt"
)
_RACE = "threads can use the shared state at the same time"


def _without(listed: Node, keyword: str) -> str:
    return re.sub(rf" {keyword}\b|\b{keyword} ", "", listed.text, count=1)


@operator(
    "concurrency",
    "synchronized_statement",
    "method_declaration",
    fires=(
        "private int count;\npublic synchronized void add() { count++; }",
        "private int count;\npublic void add() { count++; }",
    ),
    spares="private int count;\nprivate synchronized void add() { count++; }",
)
def dropped_lock(node: Node) -> Iterator[Mutation]:
    """A method or a block that uses shared state is not `synchronized`."""
    if node.type == "synchronized_statement":
        is_held = "synchronized" in modifiers(node.function)
        if not is_held and (code := unwrapped(node, node["body"])):
            yield Mutation(node, code, _RACE)
    # The callers of a private method may hold the lock already.
    elif "synchronized" in (found := modifiers(node)) and "private" not in found:
        code = _without(node.children[0], "synchronized")
        uses_state = any(
            is_field(name) for name in node.walk() if name.type in ("identifier", "field_access")
        )
        if uses_state and "synchronized" not in code:
            yield Mutation(node.children[0], code, _RACE)


@operator(
    "concurrency",
    "field_declaration",
    fires=(
        "private volatile boolean done;\nvoid stop() { done = true; }",
        "private boolean done;\nvoid stop() { done = true; }",
    ),
    spares="private volatile boolean done;\nA() { done = true; }",
)
def dropped_volatile(node: Node) -> Iterator[Mutation]:
    """A field that one thread sets for others to read is not `volatile`."""
    if "volatile" not in modifiers(node) or not node.parent:
        return
    name, code = node["declarator"].text_of("name"), _without(node.children[0], "volatile")
    writers = (
        step.function
        for step in node.parent.walk()
        if (place := assigned(step)) and place.text.removeprefix("this.") == name
    )
    if "volatile" not in code and any(each and each.type != "constructor_declaration" for each in writers):
        yield Mutation(node.children[0], code, f"another thread may never see a change of `{name}`")


@operator(
    "concurrency",
    "expression_statement",
    fires=("queue.add(job);\nqueue.notifyAll();", "queue.add(job);"),
    spares="queue.add(job);\nlistener.notify(job);",
)
def dropped_synchronisation(node: Node) -> Iterator[Mutation]:
    """A `notifyAll()`, `countDown()` or `unlock()` is missing, or an interrupt is not restored."""
    if _SIGNAL.fullmatch(callee(bare(node))) and not arguments(bare(node)):
        yield Mutation(node, REMOVE, "the signal is lost, so a thread goes on waiting or running")
