"""Code that runs when it should not, or stops too soon."""

import re
from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import is_removable, later_in_block
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.roles import check_role, guard_role
from mutants.python.syntax import dotted_name, statements
from mutants.python.tree import Site

_SAVES_TIME = re.compile(r"cache|memo|fast|short.?c|optimi|speed|perf", re.IGNORECASE)
_EMPTY_OR_SAME = re.compile(r"not [\w.]+|len\([\w.]+\) (== [01]|<= 1|< 2)|[\w.]+ (is|==) [a-z_][\w.]*")
_EMPTY_RESULT = re.compile(r"return( (\[\]|\{\}|\(\)|b?''|b?\"\"|0|set\(\)|[a-z_][\w.]*))?")
_CONDITIONS = (cst.If, cst.While, cst.CompIf)


@operator(
    "control-flow",
    cst.BooleanOperation,
    fires=("if paid and not cancelled:\n    ship()", "if paid:\n    ship()"),
    spares="if rows and len(rows) > 2:\n    ship()",
)
def dropped_clause(node: cst.BooleanOperation, site: Site) -> Iterator[Mutation]:
    """The last part of a condition is missing."""
    decides = isinstance(site.parent_node, cst.Return) and isinstance(node.right, cst.Comparison)
    if not decides and not isinstance(site.parent_node, _CONDITIONS):
        return
    left, right = site.code(node.left), site.code(node.right)
    # A lone operand in brackets over several lines would show that another stood there.
    lonely = "\n" in site.code() and "\n" not in left
    only_guards = isinstance(node.left, cst.Name | cst.Attribute) and f"len({left})" in right
    if not lonely and not only_guards and not _SAVES_TIME.search(right) and not check_role(right):
        yield Mutation(node, node.left, f"`{' '.join(right.split())}` is no longer considered", node.right)


def _is_shortcut(node: cst.If, site: Site) -> bool:
    """Whether the code after the guard may well give the same answer, only more slowly."""
    test, body = site.code(node.test), statements(node.body)
    if _SAVES_TIME.search(site.code()) or re.fullmatch(r"self\._\w+( is not None)?", test):
        return True
    outcome = site.code(body[-1])
    trivial = outcome == "continue" or _EMPTY_RESULT.fullmatch(outcome)
    same_object = " is " in test and outcome == "return True"
    return len(body) == 1 and bool(_EMPTY_OR_SAME.fullmatch(test) and (trivial or same_object))


@operator(
    "control-flow",
    cst.If,
    fires=("if order.cancelled:\n    return\nship(order)", "ship(order)"),
    spares="if not rows:\n    return []\nreturn [clean(row) for row in rows]",
)
def dropped_guard(node: cst.If, site: Site) -> Iterator[Mutation]:
    """An `if` that returns early, or skips an item, is missing."""
    if guard_role(node, site) != "exit" or len(statements(node.body)) > 2:
        return
    if not site.code(node.test).endswith(" is None") and not _is_shortcut(node, site):
        yield Mutation(node, REMOVE, "the case that it deals with is treated like any other")


@operator(
    "control-flow",
    cst.Assign,
    cst.AugAssign,
    fires=("send(item)\nself.sent += 1", "send(item)"),
    spares="total = 0\nself._cache[key] = total\nreturn total",
)
def dropped_state_update(node: cst.Assign | cst.AugAssign, site: Site) -> Iterator[Mutation]:
    """A counter, a flag or an entry is not updated."""
    target = node.targets[0].target if isinstance(node, cst.Assign) else node.target
    name = site.code(target)
    if isinstance(node, cst.Assign):
        if len(node.targets) > 1 or not isinstance(target, cst.Attribute | cst.Subscript):
            return
        if re.search(r"(init|new|setstate)__$", site.function_name or ""):
            return  # The attribute would not exist, so any use would crash.
    elif any(isinstance(outer.node, cst.While) for outer in site.ancestors()) and "." not in name:
        return  # The loop might never end.
    if is_removable(site) and not _SAVES_TIME.search(name) and not _is_remembered(name, site):
        yield Mutation(node, REMOVE, f"`{name}` is not updated")


def _is_remembered(name: str, site: Site) -> bool:
    """Whether the function also returns what it stores, as one that caches its answer does."""
    return site.function is not None and f"return {name}\n" in site.function.code()


@operator(
    "control-flow",
    cst.Continue,
    fires=(
        "for row in rows:\n    if row.blank:\n        continue\n    add(row)",
        "for row in rows:\n    if row.blank:\n        break\n    add(row)",
    ),
    spares="for row in rows:\n    add(row)",
)
def break_for_continue(node: cst.Continue, site: Site) -> Iterator[Mutation]:
    """`continue` becomes `break`."""
    yield Mutation(node, cst.Break(), "the loop stops at the first item that it should only skip")


@operator(
    "control-flow",
    cst.Break,
    cst.Continue,
    cst.Return,
    fires=("if late:\n    refund()\n    return\nship()", "if late:\n    refund()\nship()"),
    spares="if late:\n    refund()\n    return",
)
def dropped_exit(node: cst.Break | cst.Continue | cst.Return, site: Site) -> Iterator[Mutation]:
    """A branch does its work, but lacks the `return`, `break` or `continue` that should end it."""
    if isinstance(node, cst.Return) and node.value and dotted_name(node.value) != "None":
        return
    branch = next((outer for outer in site.ancestors() if isinstance(outer.node, cst.BaseSuite)), None)
    if not branch or not branch.parent or type(branch.parent_node) is not cst.If or not is_removable(site):
        return
    if _SAVES_TIME.search(branch.parent.code()):
        return
    if isinstance(node, cst.Break) or later_in_block(branch.parent):
        yield Mutation(node, REMOVE, "the code runs on where it should have left")


@operator(
    "control-flow",
    cst.CompFor,
    fires=("return [row.id for row in rows if row.active]", "return [row.id for row in rows]"),
    spares="return [row.id for row in rows]",
)
def dropped_filter(node: cst.CompFor, site: Site) -> Iterator[Mutation]:
    """A comprehension lacks its `if`."""
    # `[x for x in xs]` would show that something is missing.
    if node.ifs and not isinstance(getattr(site.parent_node, "elt", None), cst.Name):
        effect = "items that should be left out are included"
        yield Mutation(node, node.with_changes(ifs=node.ifs[:-1]), effect, node.ifs[-1].test)
