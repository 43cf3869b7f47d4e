"""Steps that are forgotten or confused: a guard, an exit, a clean-up."""

import re
from collections.abc import Iterator

from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.shared import shared
from mutants.treesitter.syntax import IFS, SWITCHES, bare, called_name, guard_exit, is_loop, statement_of
from mutants.treesitter.tree import Node

_SHORTCUT = re.compile(r"\.(length|size|len|isEmpty|is_empty)\b|\blen\([^()]*\) == 0|[cC]ache")


@shared("error-handling", *IFS)
def dropped_validation(node: Node) -> Iterator[Mutation]:
    """A check that reports a failure is forgotten."""
    if (leaves := guard_exit(node)) and node.tree.grammar.fails(leaves):
        yield Mutation(statement_of(node), REMOVE, "the failure is not reported and the code carries on")


@shared("control-flow", *IFS)
def dropped_guard(node: Node) -> Iterator[Mutation]:
    """An early `return`, `continue` or `break` is forgotten, with its condition."""
    leaves, statement = guard_exit(node), statement_of(node)
    if not leaves or not leaves.type.startswith(("return_", "continue_", "break_")):
        return
    # Leaving early for an empty collection or a cached result often only saves time.
    if statement.later_siblings() and not _SHORTCUT.search(node.text) and not node.tree.grammar.fails(leaves):
        yield Mutation(statement, REMOVE, "the code after it also runs for the case that it kept out")


@shared("control-flow", "continue_statement", "continue_expression")
def break_for_continue(node: Node) -> Iterator[Mutation]:
    """A loop ends where it should skip one item."""
    # Inside a `switch`, `break` would only leave that.
    left = next((up for up in node.ancestors() if is_loop(up) or up.type.startswith(SWITCHES)), None)
    if left and is_loop(left) and not node.parts:
        yield Mutation(node, node.with_text((node.children[0], "break")), "the remaining items are skipped")


@shared("resource-leak", "expression_statement")
def dropped_close(node: Node, *, names: str) -> Iterator[Mutation]:
    """A handle, timer or listener is never released."""
    call = bare(node)
    if call.type in ("await_expression", "try_expression"):
        call = call.parts[0]
    if re.fullmatch(names, called_name(call)):
        yield Mutation(node, REMOVE, "the resource is not released")
