"""An error, or the `ok` of a lookup, goes unheeded."""

import re
from collections.abc import Iterator

from mutants.go.scope import declaration, references
from mutants.go.syntax import compared_with_nil, returned_error, tests_error
from mutants.operator import operator
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import bare, called_name, guard_exit, statements
from mutants.treesitter.tree import Node

_ASSIGNMENTS = ("short_var_declaration", "assignment_statement")
# Writing to a buffer cannot fail, and a stream that has failed once says so again at the next step.
_SELDOM_FAILS = re.compile(r"Write(String|Byte|Rune)?|Fprint\w*|Set\w*Deadline|Close")


def _checked_assignment(check: Node) -> Node | None:
    """The assignment of one value that opens this `if`, or stands before it, when the `if` only leaves."""
    leaves = guard_exit(check)
    if not leaves or leaves.type not in ("return_statement", "continue_statement") or not check.parent:
        return None
    earlier = [part for part in check.parent.parts if part.end <= check.start]
    found = check.get("initializer") or (earlier[-1] if earlier else check)
    is_plain = check.parent_type == "statement_list" and found.type in _ASSIGNMENTS
    return found if is_plain and len(found["right"].parts) == 1 else None


def _is_only_for(check: Node, name: Node) -> bool:
    """Whether nothing after the check reads the value that is assigned to this name."""
    declared = declaration(name)
    later = [other for other in references(declared) if other.start >= check.end] if declared else [name]
    return not later or (later[0] is not name and (later[0].parent or name).role == "left")


def _declares_another(assignment: Node) -> bool:
    """`:=` needs a new variable on its left."""
    others = [name for name in assignment["left"].parts[:-1] if name.text != "_"]
    return assignment.type == "assignment_statement" or any(declaration(name) is name for name in others)


@operator(
    "error-handling",
    "if_statement",
    fires=("n, err := parse(text)\nif err != nil {\n\treturn err\n}\nuse(n)", "n, _ := parse(text)\nuse(n)"),
    spares="n, err := parse(text)\nif err != nil {\n\treturn err\n}\nerr = use(n)\nreturn err",
)
def ignored_error(node: Node) -> Iterator[Mutation]:
    """The error of a call is thrown away, with its check."""
    condition, assignment = node["condition"], _checked_assignment(node)
    if not assignment or not tests_error(condition) or not (error := compared_with_nil(condition, "!=")):
        return
    *values, last = assignment["left"].parts
    call = bare(assignment["right"])
    if last.text != error.text or call.type != "call_expression" or not _is_only_for(node, last):
        return
    # `go vet` asks for the check before a response is closed.
    closes_response = any(re.match(r"defer \w+\.Body\.", later.text) for later in node.later_siblings()[:1])
    if _SELDOM_FAILS.fullmatch(called_name(call)) or closes_response:
        return
    effect = f"a failure of `{called_name(call)}` goes unnoticed and the code carries on"
    first, until = (node, None) if node.holds(assignment) else (assignment, node)
    if all(value.text == "_" for value in values):
        yield Mutation(first, call.text, effect, until)
    elif _declares_another(assignment) and (until or assignment.type == "assignment_statement"):
        yield Mutation(first, assignment.with_text((last, "_")), effect, until)


@operator(
    "error-handling",
    "if_statement",
    fires=(
        "func run() error {\n\tif err := save(); err != nil {\n\t\treturn err\n\t}\n\treturn send()\n}",
        "func run() error {\n\tif err := save(); err != nil {\n\t\treturn nil\n\t}\n\treturn send()\n}",
    ),
    spares="func run() error {\n\tif err := save(); err == nil {\n\t\treturn err\n\t}\n\treturn send()\n}",
)
def swallowed_error(node: Node) -> Iterator[Mutation]:
    """`nil` is returned in place of the error."""
    condition, body = node["condition"], statements(node["consequence"])
    if body and tests_error(condition) and (error := compared_with_nil(condition, "!=")):
        returned = returned_error(body[-1])
        if returned and returned.mentions(error.text):
            yield Mutation(returned, "nil", "the caller is told that all went well")


@operator(
    "null-handling",
    "if_statement",
    fires=("user, ok := value.(*User)\nif !ok {\n\treturn\n}\nuse(user)", "user := value.(*User)\nuse(user)"),
    spares="_, ok := users[id]\nif !ok {\n\treturn\n}\nuse(id)",
)
def dropped_ok(node: Node) -> Iterator[Mutation]:
    """The `ok` of a type assertion, a map lookup or a receive is not checked."""
    assignment = _checked_assignment(node)
    if not assignment or node.holds(assignment) or len(assignment["left"].parts) != 2:
        return
    value, ok = assignment["left"].parts
    effect = {
        "type_assertion_expression": "it panics on a value of another type",
        "index_expression": "a missing key is taken for the zero value",
        "unary_expression": "a closed channel is taken for one that sends zero values",
    }.get(bare(assignment["right"]).type)
    is_checked = node["condition"].text == f"!{ok.text}" and _is_only_for(node, ok)
    if effect and is_checked and value.text != "_" and _declares_another(assignment):
        yield Mutation(assignment, assignment.with_text((assignment["left"], value.text)), effect, node)
