"""What an operator for Python gives: a change to a libcst tree."""

from dataclasses import dataclass

import libcst as cst

REMOVE: tuple[cst.BaseStatement, ...] = ()


@dataclass(frozen=True, slots=True)
class Mutation:
    """One edit of the tree."""

    target: cst.CSTNode
    """The node to replace: the operator's own, or one near it. The defect sentence quotes it."""
    replacement: cst.CSTNode | tuple[cst.BaseStatement, ...]
    """An expression is parenthesised as its place needs. A statement may become several, or `REMOVE`."""
    effect: str
    """What goes wrong, as the end of a sentence."""
    focus: cst.CSTNode | None = None
    """The part of the target that changes, when that is not all of it."""
