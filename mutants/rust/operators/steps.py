"""Steps that are forgotten or weakened: an update, a lock, a signal."""

import re
from collections.abc import Iterator

from mutants.operator import operator
from mutants.rust.syntax import MUTATORS, method_owner, root_of
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import bare, called_name
from mutants.treesitter.tree import Node

_GUARD = re.compile(r"_\w*(guard|lock|permit)\w*|_g")
_STD_LOCK = re.compile(r"\.(lock|read|write)\(\)(?!\s*\.await)")
_SIGNAL = re.compile(r".*\.(notify_(one|all|waiters)\(\)|unpark\(\)|join\(\)\.(unwrap\(\)|expect\(.*\)));")


@operator(
    "missing-call",
    "expression_statement",
    fires=("check(&order);\nself.orders.push(order);", "check(&order);"),
    spares="let mut orders = load();\norders.sort();\nreturn orders;",
)
def dropped_call(node: Node) -> Iterator[Mutation]:
    """A call that is made for its effect, such as `push`, `insert` or `sort`, is missing."""
    call = bare(node)
    owner = method_owner(call, MUTATORS.pattern)
    if owner and not re.search(r"cache|pool|memo", owner.text):
        yield Mutation(node, REMOVE, f"`{called_name(call)}` is never called, so its effect is missing")


@operator(
    "control-flow",
    "expression_statement",
    fires=("send(item);\nself.sent += 1;", "send(item);"),
    spares="send(item);\nself.last = item;",
)
def dropped_state_update(node: Node) -> Iterator[Mutation]:
    """A field that counts or flags something is not updated."""
    step = bare(node)
    is_flag = step.type == "assignment_expression" and step.text_of("right") == "true"
    if (is_flag or step.type == "compound_assignment_expr") and root_of(step["left"]).type == "self":
        yield Mutation(node, REMOVE, f"`{step.text_of('left')}` keeps its old value")


@operator(
    "concurrency",
    "let_declaration",
    fires=("let _permit = slots.acquire().await;\nwork();", "let _ = slots.acquire().await;\nwork();"),
    spares="let _unused = slots.count();\nwork();",
)
def dropped_lock(node: Node) -> Iterator[Mutation]:
    """A guard is dropped at once. A standard lock is not taken at all, since `rustc` refuses `let _` for it."""
    if _GUARD.fullmatch(node.text_of("pattern")) and node.later_siblings() and "span" not in node.text:
        is_standard = _STD_LOCK.search(node.text)
        code = REMOVE if is_standard else node.with_text((node["pattern"], "_"))
        yield Mutation(node, code, "the code after it runs without the guard")


@operator(
    "concurrency",
    "scoped_identifier",
    fires=("ready.store(true, Ordering::Release);", "ready.store(true, Ordering::Relaxed);"),
    spares="count.fetch_add(1, Ordering::SeqCst);\nfence(Ordering::Acquire);",
)
def relaxed_ordering(node: Node) -> Iterator[Mutation]:
    """An atomic that publishes other data is `Relaxed`. `SeqCst` is spared, as it is often more than is needed."""
    call = node.parent.parent if node.parent else None
    is_paired = re.fullmatch(r"(\w+::)*Ordering::(Acquire|Release|AcqRel)", node.text)
    if is_paired and call and method_owner(call, r"load|store|swap|fetch_\w+"):
        new = node.with_text((node["name"], "Relaxed"))
        yield Mutation(node, new, "another thread may see the atomic change before the data that it guards")


@operator(
    "concurrency",
    "expression_statement",
    fires=("queue.push(job);\nready.notify_one();", "queue.push(job);"),
    spares='queue.push(job);\nnames.join(",");',
)
def dropped_synchronisation(node: Node) -> Iterator[Mutation]:
    """A `notify_one()`, `notify_all()` or a thread's `join()` is missing."""
    if _SIGNAL.fullmatch(node.text):
        yield Mutation(node, REMOVE, "a thread is not woken, or not waited for")
