"""Edits that several operators make, done so that the layout stays natural."""

from collections.abc import Sequence

import libcst as cst

from mutants.python.mutation import REMOVE, Mutation
from mutants.python.syntax import statements
from mutants.python.tree import Site


def is_removable(site: Site) -> bool:
    """Whether this statement of a function has its lines to itself, and leaves real code in its block."""
    block = site.parent
    if block and isinstance(block.node, cst.SimpleStatementLine):
        block = block.parent if len(block.node.body) == 1 else None
    if not block or not isinstance(block.node, cst.IndentedBlock) or not site.function:
        return False
    return any(other is not site.node and not _is_docstring(other) for other in statements(block.node))


def _is_docstring(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Expr) and isinstance(node.value, cst.BaseString)


def without_guard(site: Site, effect: str) -> Mutation:
    """Remove an `if`, along with the assignments just before it that nothing else would read."""
    block, function = site.parent_node, site.function
    assert isinstance(block, cst.IndentedBlock) and function
    body = list(block.body)
    first = last = next(index for index, statement in enumerate(body) if statement is site.node)
    while first and _feeds_only(body[first - 1], range(site.of(body[first - 1]).index, site.stop), function):
        first -= 1
    kept, rest = body[:first], body[last + 1 :]
    if first == last or not rest:
        return Mutation(site.node, REMOVE, effect)
    blank = [line for line in getattr(body[first], "leading_lines", ()) if not line.comment]
    own = [line for line in getattr(rest[0], "leading_lines", ()) if line.comment or (kept and not blank)]
    rest[0] = rest[0].with_changes(leading_lines=blank + own)
    return Mutation(block, block.with_changes(body=kept + rest), effect, site.node)


def _feeds_only(statement: cst.CSTNode, sites: range, function: Site) -> bool:
    match statement:
        case cst.SimpleStatementLine(body=[cst.Assign(targets=[cst.AssignTarget(target=cst.Name(name))])]):
            uses = (
                use for use in function.descendants() if type(use.node) is cst.Name and use.node.value == name
            )
            return all(use.index in sites for use in uses)
    return False


def unwrapped(
    site: Site, inner: cst.BaseExpression, effect: str, focus: cst.CSTNode | None = None
) -> Mutation:
    """Replace a call with what it was applied to. Where that would give `x = x`, the statement goes."""
    outer = site.parent
    assigned = outer.node.targets[0].target if outer and isinstance(outer.node, cst.Assign) else None
    if outer and assigned and site.code(assigned) == site.code(inner) and is_removable(outer):
        return Mutation(outer.node, REMOVE, effect)
    return Mutation(site.node, inner, effect, focus)


def in_place_of(old: cst.With | cst.Try, *parts: cst.CSTNode) -> tuple[cst.BaseStatement, ...]:
    """Statements to stand where a block stood, after the same blank lines but not its comment."""
    first, *rest = (
        cst.SimpleStatementLine([part]) if isinstance(part, cst.BaseSmallStatement) else part
        for part in parts
    )
    blank = [line for line in old.leading_lines if not line.comment]
    comments = [line for line in getattr(first, "leading_lines", ()) if line.comment]
    moved = (first.with_changes(leading_lines=blank + comments), *rest)
    return tuple(part for part in moved if isinstance(part, cst.BaseStatement))


def without_argument(call: cst.Call, index: int) -> cst.Call:
    arguments = list(call.args)
    gone = arguments.pop(index)
    if not arguments:
        return call.with_changes(args=[], whitespace_before_args=cst.SimpleWhitespace(""))
    if index == len(arguments):
        arguments[-1] = arguments[-1].with_changes(
            comma=gone.comma, whitespace_after_arg=gone.whitespace_after_arg
        )
    return call.with_changes(args=arguments)


def with_values(call: cst.Call, values: dict[int, cst.BaseExpression]) -> cst.Call:
    """The call with the values of some arguments replaced."""
    arguments = [arg.with_changes(value=values.get(i, arg.value)) for i, arg in enumerate(call.args)]
    return call.with_changes(args=arguments)


def later_in_block(site: Site) -> Sequence[Site]:
    """Every site after this statement, up to the end of its block."""
    block = next(outer for outer in site.ancestors() if isinstance(outer.node, cst.BaseSuite))
    return site.tree.sites[site.stop : block.stop]
