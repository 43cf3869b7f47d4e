"""Turn a chosen mutation into a plant, or say why it is none."""

import libcst as cst

from mutants.apply import Drift, apply_edits, last_line, mutated_lines
from mutants.authored import removes_code
from mutants.operator import Operator
from mutants.parent import shows_in_diff
from mutants.plant import Edit, Exclusion, Plant, Problem
from mutants.python import compiled
from mutants.python.giveaways import layout_giveaway, lint_giveaway, lint_giveaway_in_part
from mutants.python.mutation import Mutation
from mutants.python.precedence import fit
from mutants.python.regions import standalone
from mutants.python.tree import Site
from mutants.text import common_ends
from mutants.wording import describe_edit

_UNWRITABLE = (cst.CSTValidationError, RecursionError, Drift)


def render(site: Site, operator: Operator, mutation: Mutation) -> Plant | Exclusion:
    source = site.tree.file.source
    target = site.of(mutation.target)
    try:
        edit = _edit(target, mutation)
        problem = _find_problem(target, edit)
    except _UNWRITABLE as error:
        reason = f"the edit cannot be written: {error}"
        return Exclusion(file=source.path, line=target.lines[0], kind="invalid", reason=reason)
    if problem:
        return Exclusion(file=source.path, line=edit.line, kind=problem[0], reason=problem[1])

    function = site.function
    removes = (
        not edit.mutated
        or isinstance(mutation.replacement, tuple)
        or (
            isinstance(target.node, cst.BaseStatement | cst.BaseSmallStatement | cst.ExceptHandler)
            and removes_code(edit.original, edit.mutated)
        )
    )
    defect = describe_edit(*_quotes(target, mutation, edit), mutation.effect)
    return operator.plant(edit, defect, site.function_name, function.lines if function and removes else None)


def edits_wanted_lines(site: Site, mutation: Mutation) -> bool:
    """Whether the lines that really change are among those that may take a plant."""
    try:
        edit = _edit(site.of(mutation.target), mutation)
    except _UNWRITABLE:
        return False
    return site.tree.file.source.touches(edit.line, last_line(edit))


def _quotes(target: Site, mutation: Mutation, edit: Edit) -> tuple[str, str]:
    new = mutation.replacement
    if isinstance(new, cst.BaseExpression):
        return target.code(), target.tree.module.code_for_node(fit(target, new))
    return edit.original, edit.mutated


def _edit(target: Site, mutation: Mutation) -> Edit:
    """The fewest whole lines that hold the mutation."""
    tree = target.tree
    old, new = (
        text.split("\n")[tree.added_lines : -1] for text in (tree.text, _mutate(target, mutation).code)
    )
    head, tail = common_ends(old, new)
    # An edit cannot be a pure insertion, and a lone blank line would read as a removal.
    if head + tail == len(old) or new[head : len(new) - tail] == [""]:
        head, tail = (head - 1, tail) if head else (head, max(0, tail - 1))
    return Edit(
        file=tree.file.source.path,
        line=tree.region.first + head,
        original="\n".join(old[head : len(old) - tail]),
        mutated="\n".join(new[head : len(new) - tail]),
    )


def _mutate(target: Site, mutation: Mutation) -> cst.Module:
    old, new = target.node, mutation.replacement
    if isinstance(new, tuple):
        # A statement alone on its line takes the line, and the comments above it, along.
        if isinstance(line := target.parent_node, cst.SimpleStatementLine) and len(line.body) == 1:
            target = target.of(line)
        old = target.parent_node or target.tree.module
        new = _with_statements(old, target.node, new)
    elif isinstance(old, cst.BaseExpression) and isinstance(new, cst.BaseExpression):
        new = fit(target, new)
    return cst.ensure_type(target.tree.module.deep_replace(old, new), cst.Module)


def _with_statements(block: cst.CSTNode, old: cst.CSTNode, new: tuple[cst.BaseStatement, ...]) -> cst.CSTNode:
    if not isinstance(block, cst.BaseSuite | cst.SimpleStatementLine | cst.Module):
        raise cst.CSTValidationError("only a statement of a block can be removed or become several")
    body: list[cst.CSTNode] = list(block.body)
    index = next(i for i, statement in enumerate(body) if statement is old)
    body[index : index + 1] = new
    if index == 0 and body and isinstance(body[0], cst.SimpleStatementLine | cst.BaseCompoundStatement):
        # A block that opens with a blank line would show where code was taken out.
        body[0] = body[0].with_changes(leading_lines=[line for line in body[0].leading_lines if line.comment])
    return block.with_changes(body=body)


def _find_problem(target: Site, edit: Edit) -> Problem | None:
    source = target.tree.file.source
    if not source.touches(edit.line, last_line(edit)):
        return "invalid", "it falls outside the changed lines"
    if giveaway := _giveaway_in_region(target, edit):
        return "invalid", f"it would give itself away by {giveaway}"
    planted = apply_edits(source.path, source.data, [edit]).data
    if compiled.compiles(source.data):
        problem = compiled.find_problem(source.data, planted)
    else:
        problem = _find_problem_in_part(target, edit)
    if problem:
        return problem
    if not shows_in_diff(source, edit):
        return "invalid", "it restores the parent's code, so the diff would not show it"
    file = target.tree.file
    versions = (source.data, planted) if file.module else (target.tree.text, _planted_region(target, edit))
    giveaway = layout_giveaway(file.lines, edit) or lint_giveaway(*versions)
    return ("invalid", f"it would give itself away by {giveaway}") if giveaway else None


def _giveaway_in_region(target: Site, edit: Edit) -> str | None:
    """Most giveaways show here. Any number of candidates may have one, so they must not each cost the whole file."""
    file = target.tree.file
    if file.module is None:
        return None
    before, after = target.tree.text, _planted_region(target, edit)
    giveaway = layout_giveaway(file.lines, edit) or lint_giveaway_in_part(file.source.data, before, after)
    # The other reasons come first, and the whole file has the last word on those.
    return (
        giveaway
        if giveaway and not compiled.find_problem(before, after) and shows_in_diff(file.source, edit)
        else None
    )


def _find_problem_in_part(target: Site, edit: Edit) -> Problem | None:
    """For a file too new for this Python: compile the largest part around the edit that is not."""
    lines = target.tree.file.lines
    for site in reversed([target, *target.ancestors()]):
        first, last = site.lines
        if isinstance(site.node, cst.BaseStatement) and first <= edit.line and last_line(edit) <= last:
            before = standalone(lines[first - 1 : last])[0]
            if compiled.compiles(before):
                return compiled.find_problem(before, _planted_part(lines, first, last, edit))
    # Only the region is known to be shallow enough for libcst.
    try:
        cst.parse_module(_planted_region(target, edit))
    except (cst.ParserSyntaxError, SyntaxError):
        return "invalid", "the planted file does not parse"
    return None


def _planted_region(target: Site, edit: Edit) -> str:
    return _planted_part(target.tree.file.lines, target.tree.region.first, target.tree.region.last, edit)


def _planted_part(lines: list[str], first: int, last: int, edit: Edit) -> str:
    planted = lines[first - 1 : edit.line - 1] + mutated_lines(edit) + lines[last_line(edit) : last]
    return standalone(planted)[0]
