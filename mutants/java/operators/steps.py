"""Statements that are forgotten."""

import re
from collections.abc import Iterator

from mutants.java.syntax import assigned, completes, is_field
from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import bare, called_name, receiver
from mutants.treesitter.tree import Node

_EFFECTS = re.compile(r"add(All|First|Last)?|put(All)?|remove|push|offer|sort|flip|commit|rollback|save")


@operator(
    "control-flow",
    "break_statement",
    fires=(
        "switch (kind) {\ncase 1:\n  open();\n  break;\ndefault:\n  shut();\n}",
        "switch (kind) {\ncase 1:\n  open();\ndefault:\n  shut();\n}",
    ),
    spares="switch (kind) {\ncase 1:\n  open();\n  break;\ndefault:\n  break;\n}",
)
def dropped_break(node: Node) -> Iterator[Mutation]:
    """A case of a `switch` falls through to the next."""
    group = node.parent
    if not group or group.type != "switch_block_statement_group" or node.parts or not _steps(group)[1:]:
        return
    following = next(filter(None, map(_steps, group.later_siblings())), None)
    if following and following[0].type != "break_statement" and completes(_steps(group)[-2]):
        yield Mutation(node, REMOVE, "the next case runs too")


def _steps(group: Node) -> list[Node]:
    return [part for part in group.parts if part.type != "switch_label"]


@operator(
    "missing-call",
    "expression_statement",
    fires=("check(order);\norders.add(order);", "check(order);"),
    spares="check(order);\ncache.put(id, order);",
)
def dropped_call(node: Node) -> Iterator[Mutation]:
    """A call that is made for its effect, such as `add`, `remove` or `commit`, is missing."""
    name, owner = called_name(bare(node)), receiver(bare(node))
    if _EFFECTS.fullmatch(name) and owner and not re.search(r"(?i)cache|pool|memo", owner.text):
        yield Mutation(node, REMOVE, f"`{name}` is never called, so its effect is missing")


@operator(
    "control-flow",
    "expression_statement",
    fires=(
        "private int sent;\nint send() {\nwrite();\nsent++;\nreturn sent;\n}",
        "private int sent;\nint send() {\nwrite();\nreturn sent;\n}",
    ),
    spares="int sent = 0;\nsent++;\nreturn sent;",
)
def dropped_state_update(node: Node) -> Iterator[Mutation]:
    """A field that counts or flags something is not updated."""
    step, function = bare(node), node.function
    place, is_flag = assigned(step), step.text_of("right") == "true"
    is_update = is_flag or step.type == "update_expression" or step.text_of("operator") in ("+=", "-=")
    if place and is_update and is_field(place) and function and function.type == "method_declaration":
        yield Mutation(node, REMOVE, f"`{place.text}` keeps its old value")
