"""Edits of the shared operators that would change nothing, or only the speed."""

import re

from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import IFS, bare, guard_exit, is_loop, statements, symbol
from mutants.treesitter.tree import Node

_GROWTH = re.compile(r"(?i)grow|resize|copyOf|capacity|expand|reserve|= new \w+\[")
_INEXACT = re.compile(r"(?i)time|nanos|millis|elapsed|deadline|\bnow\b|threshold|size_of|\d\.\d")
_SAME_OBJECT = re.compile(r"this == \w+|\w+ == this|.*ptr(_|::)eq\(.*")
_NOTHING = re.compile(r"return( (Ok\()?(0|\(\))\)?)?;?")


def boundary_is_harmless(test: Node) -> bool:
    """Whether the two sides cannot be equal, or both ways do the same when they are."""
    left, right = test["left"].text, test["right"].text
    if _INEXACT.search(test.text) or _were_told_apart(test, {left, right}):
        return True
    holder = next((above for above in test.ancestors() if above.type != "parenthesized_expression"), test)
    if not (branch := holder.get("consequence")):
        return False
    # A clamp or a running maximum does the same on either side of its boundary.
    other = holder.get("alternative") or next(iter(holder.later_siblings()), branch)
    if {left, right} in ({_value(branch.text), _value(other.text)}, set(map(_value, branch.text.split("=")))):
        return True
    steps = [bare(step) for step in statements(branch)]
    # At the boundary a difference is zero, a negation changes nothing, and a loop has no turns.
    is_zero = any(text in branch.text for text in (f"{left} - {right}", f"{right} - {left}"))
    is_negated = right == "0" and re.search(rf"(^|[=({{] ?)-{re.escape(left)}\b", branch.text)
    only_loops = len(steps) == 1 and is_loop(steps[0]) and not holder.get("alternative")
    return bool(is_zero or is_negated or only_loops or _GROWTH.search(holder.text))


def _value(branch: str) -> str:
    return re.sub(r"^(else\b|return\b|[{\s])+|[};\s]+$", "", branch)


def _were_told_apart(test: Node, sides: set[str]) -> bool:
    """Whether an `if` around the test, or just before it, has dealt with equal sides."""
    for place in test.ancestors():
        before = [bare(part) for part in place.parts if part.end <= test.start][-1:]
        for other in (place, *before):
            if other.type in IFS and not (condition := bare(other["condition"])).holds(test):
                wanted = "!=" if other["consequence"].holds(test) else "=="
                if symbol(condition) == wanted and {part.text for part in condition.parts} == sides:
                    return True
    return False


def guard_is_shortcut(edit: Mutation) -> bool:
    """The same object is equal to itself anyway, and there is nothing to do for a count of zero."""
    guard = bare(edit.target)
    condition, leaves = bare(guard["condition"]).text, guard_exit(guard)
    is_idle = condition.endswith(" == 0") and leaves and _NOTHING.fullmatch(leaves.text)
    return bool(is_idle or _SAME_OBJECT.fullmatch(condition))
