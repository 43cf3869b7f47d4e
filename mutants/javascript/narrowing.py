"""Whether an edit takes away what TypeScript has learnt of a type from a condition."""

import re
from collections.abc import Iterator

from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import LOGICAL, arguments, bare, called_name, receiver, statements, symbol
from mutants.treesitter.tree import Node

_EQUALITY = ("===", "!==", "==", "!=")
_REFERENCES = ("identifier", "this", "member_expression", "subscript_expression")
_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")
_BRANCHING = ("else_clause", "if_statement", "statement_block")
_PREDICATE = re.compile(r"_?(is|has)([A-Z_]\w*)?")
# Properties by which the members of a union are commonly told apart.
_TAG = re.compile(
    r"_?(type|kind|tag|method|mode|op|action|role|status|state|ok|success|valid|done|error)|\w+(Type|Kind)"
)


def breaks_types(edit: Mutation) -> bool:
    if not (condition := _changed_condition(edit)):
        return False
    whole = condition
    while whole.parent and _passes_on(whole.parent):
        whole = whole.parent
    holder = whole.parent or whole
    if holder.type == "arrow_function" and _is_filter(holder):
        return any(not literal for _, literal in _narrowed(whole))
    # What the edit removes, or marks with `!`, needs no narrowing.
    start = edit.end if not edit.code or edit.reads_like else 0
    region = [node for part in _region(whole) for node in part.walk() if node.type in _REFERENCES]
    for reference, literal in _narrowed(whole):
        name = _spelling(reference)
        uses = (
            node for node in region if node.start >= max(start, reference.end) and _spelling(node) == name
        )
        if any(_is_compared(use) if literal else not _is_only_tested(use) for use in uses):
            return True
    return False


def _changed_condition(edit: Mutation) -> Node | None:
    target = edit.target
    if target.type == "if_statement":
        return target["condition"]
    is_default = symbol(target) in ("||", "??") and edit.reads_like
    return (
        target
        if (_is_logical(target) or symbol(target) in _EQUALITY or _is_chain(target)) and not is_default
        else None
    )


def _is_chain(node: Node) -> bool:
    return node.type in ("member_expression", "call_expression") and "?." in node.text


def _passes_on(node: Node) -> bool:
    """Whether what its parts tell of types holds for the whole."""
    is_wrapper = node.type == "parenthesized_expression" or _is_chain(node)
    return is_wrapper or _is_logical(node) or symbol(node) in (*_EQUALITY, "typeof")


def _is_logical(node: Node) -> bool:
    return symbol(node) in (*LOGICAL, "!")


def _is_filter(function: Node) -> bool:
    """`filter(x => x !== undefined)` narrows what it returns."""
    call = function.parent.parent if function.parent else None
    return bool(function.get("return_type") or (call and called_name(call) in ("filter", "find")))


def _narrowed(condition: Node) -> Iterator[tuple[Node, bool]]:
    """Each value whose type the condition may narrow, and whether only by comparing it with a literal."""
    pending = [condition]
    while pending:
        node = bare(pending.pop())
        literal = False
        if _is_logical(node):
            pending += node.parts
            continue
        if symbol(node) in _EQUALITY:
            node, other = bare(node["left"]), node["right"]
            if symbol(node) == "typeof":
                node = node["argument"]
            else:
                literal = other.text not in ("null", "undefined")
        elif symbol(node) in ("instanceof", "in"):
            node = node["right" if symbol(node) == "in" else "left"]
        elif node.type == "call_expression" and _is_predicate(node):
            node = next(iter(arguments(node)), receiver(node) or node)
        node = bare(node)
        if node.type == "assignment_expression":
            node = node["left"]
        if node.type in _REFERENCES:
            yield node, literal
        if _TAG.fullmatch(node.text_of("property")):
            yield node["object"], False
        yield from (
            (part["object"], False)
            for part in node.walk()
            if part.get("optional_chain") and part.get("object")
        )


def _is_predicate(call: Node) -> bool:
    """By its name, or by its `value is Type` in this file."""
    name = called_name(call)
    declared = rf"\b{re.escape(name)}(?: = )?\([^()]*\): \w+ is ".encode()
    return bool(_PREDICATE.fullmatch(name) or re.search(declared, call.tree.data))


def _region(condition: Node) -> list[Node]:
    """The code in which the condition is known to hold, or not to."""
    holder = condition.parent or condition
    if holder.type == "variable_declarator" and holder.parent:
        return [condition, *holder.parent.later_siblings()]
    if condition.role != "condition":
        return [condition]
    top = holder
    # What holds at the end of a branch may hold after the `if` around it.
    while (
        top.parent
        and top.parent.type in _BRANCHING
        and (top.role == "consequence" or not top.later_siblings())
    ):
        top = top.parent
    ends = [body[-1] for branch in _branches(holder) if (body := statements(branch))]
    reaches_on = any(end.type in _EXITS or bare(end).type == "assignment_expression" for end in ends)
    return [holder, *top.later_siblings()] if reaches_on else [holder]


def _branches(statement: Node) -> Iterator[Node]:
    for node in statement.walk() if statement.type == "if_statement" else ():
        if node.role == "consequence" or node.parent_type == "else_clause":
            yield node


def _spelling(reference: Node) -> str:
    return reference.text.replace("?.", ".")


def _is_compared(use: Node) -> bool:
    """Two literals that cannot both match are an error."""
    parent = use.parent or use
    return symbol(parent) in _EQUALITY or parent.parent_type == "switch_statement"


def _is_only_tested(use: Node) -> bool:
    """Whether any type would do here."""
    while use.parent and use.parent_type == "parenthesized_expression":
        use = use.parent
    parent = use.parent or use
    return (
        use.role == "condition"
        or (use.role == "left" and (parent.type == "assignment_expression" or _is_logical(parent)))
        or symbol(parent) in ("!", "typeof", *_EQUALITY)
        or parent.type in ("template_substitution", "non_null_expression")
    )
