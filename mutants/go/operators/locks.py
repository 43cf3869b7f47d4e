"""Goroutines that are not kept apart, or not waited for."""

import re
from collections.abc import Iterator

from mutants.go.syntax import between
from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import callee
from mutants.treesitter.tree import Node

_STATEMENT = "expression_statement"
_WRITES = ("assignment_statement", "inc_statement", "dec_statement")


def _section(lock: Node) -> tuple[Node, list[Node]] | None:
    """The only statement that undoes a `Lock`, and those that the lock protects."""
    if not (found := re.fullmatch(r"(.+\.R?)Lock\(\)", lock.text)):
        return None
    call, later = f"{found[1]}Unlock()", lock.later_siblings()
    unlock = next((each for each in later if call in each.text), None)
    if unlock and unlock.text == call:
        held = later[: later.index(unlock)]
    elif unlock and unlock is later[0] and unlock.text == f"defer {call}":
        held = later[1:]
    else:
        return None
    # A section that lets go of the lock for a while, or waits on a condition, needs it to be held.
    return (unlock, held) if held and not any(call in s.text or ".Wait()" in s.text for s in held) else None


@operator(
    "concurrency",
    _STATEMENT,
    fires=("s.mu.Lock()\ndefer s.mu.Unlock()\ns.count++", "s.count++"),
    spares="s.mu.Lock()\nif s.done {\n\ts.mu.Unlock()\n\treturn\n}\ns.mu.Unlock()",
)
def dropped_lock(node: Node) -> Iterator[Mutation]:
    """Shared state is used without its lock."""
    if section := _section(node):
        unlock, held = section
        code = REMOVE if unlock.type == "defer_statement" else between(held[0], held[-1])
        yield Mutation(node, code, "goroutines race on the state that the lock protects", unlock)


@operator(
    "concurrency",
    _STATEMENT,
    fires=(
        "s.mu.Lock()\ns.count++\ns.mu.Unlock()\ns.mu.RLock()",
        "s.mu.RLock()\ns.count++\ns.mu.RUnlock()\ns.mu.RLock()",
    ),
    spares="s.mu.Lock()\ns.count++\ns.mu.Unlock()",
)
def read_lock_for_write(node: Node) -> Iterator[Mutation]:
    """State is written under `RLock`. The file must show that the mutex has one."""
    read_lock = node.text.replace(".Lock()", ".RLock()")
    if read_lock == node.text or not (section := _section(node)) or read_lock.encode() not in node.tree.data:
        return
    unlock, held = section
    if any(_writes(each) for statement in held for each in statement.walk()):
        middle = between(node, unlock).removeprefix(node.text).removesuffix("Unlock()")
        yield Mutation(node, f"{read_lock}{middle}RUnlock()", "several goroutines can write at once", unlock)


def _writes(node: Node) -> bool:
    return callee(node) == "delete" or (
        node.type in _WRITES and bool(re.search(r"[.\[]", node.parts[0].text))
    )


@operator(
    "concurrency",
    _STATEMENT,
    fires=("start(&wg)\nwg.Wait()\nreport()", "start(&wg)\nreport()"),
    spares="for s.busy {\n\ts.cond.Wait()\n}",
)
def dropped_synchronisation(node: Node) -> Iterator[Mutation]:
    """A `WaitGroup` is not waited for."""
    if re.fullmatch(r"[\w.]*(wg|WG|[gG]roup)\.Wait\(\)", node.text):
        yield Mutation(node, REMOVE, "the code goes on before the goroutines have finished")
