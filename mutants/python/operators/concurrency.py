"""Work that is not waited for, or not kept apart."""

from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import in_place_of
from mutants.python.ignored import is_output
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.roles import LOCK, call_role
from mutants.python.syntax import called_name, dotted_name
from mutants.python.tree import Site


@operator(
    "concurrency",
    cst.With,
    fires=("with self._lock:\n    self.count += 1", "self.count += 1"),
    spares="with block:\n    self.count += 1",
)
def dropped_lock(node: cst.With, site: Site) -> Iterator[Mutation]:
    """Shared state is used without its lock."""
    for index, item in enumerate(node.items):
        held = item.item.value if isinstance(item.item, cst.Subscript) else item.item
        if item.asname or not LOCK.search(called_name(held) or dotted_name(held)) or not site.function:
            continue
        effect = f"`{site.code(item.item)}` is not held, so concurrent callers race"
        if len(node.items) == 1:
            yield Mutation(node, in_place_of(node, *node.body.body), effect, item.item)
        else:
            kept = [*node.items[:index], *node.items[index + 1 :]]
            kept[-1] = kept[-1].with_changes(comma=node.items[-1].comma)
            yield Mutation(node, (node.with_changes(items=kept),), effect, item.item)


@operator(
    "concurrency",
    cst.Await,
    fires=("async def pay():\n    await ledger.save()", "async def pay():\n    ledger.save()"),
    spares="async def pay():\n    return (await ledger.load()).total",
)
def dropped_await(node: cst.Await, site: Site) -> Iterator[Mutation]:
    """An `await` is forgotten."""
    crashes = isinstance(site.parent_node, cst.Attribute | cst.Subscript | cst.BinaryOperation | cst.For)
    logs = is_output(node.expression) and not called_name(node.expression).endswith("sleep")
    if isinstance(node.expression, cst.Call) and not crashes and not logs:
        yield Mutation(node, node.expression, "the call is not awaited, so its result is never waited for")


@operator(
    "concurrency",
    cst.Expr,
    fires=("worker.start()\nworker.join()\nreturn results", "worker.start()\nreturn results"),
    spares="worker.start()\nreturn ', '.join(results)",
)
def dropped_synchronisation(node: cst.Expr, site: Site) -> Iterator[Mutation]:
    """A `join()`, `wait()`, `notify()` or a lock's `release()` is missing."""
    if call_role(node, site) == "synchronise":
        yield Mutation(
            node, REMOVE, "the threads or tasks no longer keep in step, so one runs early or hangs"
        )
