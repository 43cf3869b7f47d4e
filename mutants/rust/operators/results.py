"""Mistakes with `Result` and `Option`."""

import re
from collections.abc import Iterator

from mutants.operator import operator
from mutants.rust.syntax import NUMBER, method_owner, result_type
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import called_name, called_node, callee
from mutants.treesitter.tree import Node

_EXPLAINS = r"map_err|ok_or(_else)?|(with_)?context"
_OPPOSITES = {"is_some": "is_none", "is_none": "is_some", "is_ok": "is_err", "is_err": "is_ok"}


def _can_fail(node: Node) -> bool:
    """Formatting all but never does."""
    return bool(result_type(node)) and not result_type(node).endswith("fmt::Result")


@operator(
    "error-handling",
    "try_expression",
    fires=(
        "fn save() -> Result<()> { write()?; Ok(()) }",
        "fn save() -> Result<()> { let _ = write(); Ok(()) }",
    ),
    spares='fn fmt(f: &mut Formatter) -> fmt::Result { f.write_str("a")?; Ok(()) }',
)
def swallowed_result(node: Node) -> Iterator[Mutation]:
    """A failure is thrown away with `let _ =`, or a number that does not parse becomes zero."""
    value, statement = node.parts[0], node.parent
    if not statement or not _can_fail(node) or "\n" in node.text or callee(value) == "Err":
        return
    source = method_owner(value, _EXPLAINS) or value
    if re.fullmatch(rf".*\.parse::<({NUMBER})>|({NUMBER})::from_str(_radix)?", callee(source)):
        yield Mutation(node, f"{source.text}.unwrap_or_default()", "text that is no number counts as zero")
    elif statement.type == "expression_statement" and source is value and value.type != "identifier":
        yield Mutation(statement, f"let _ = {value.text};", "a failure is ignored and the code carries on")


@operator(
    "error-handling",
    "try_expression",
    fires=("fn load() -> Result<u8> { Ok(read()?) }", "fn load() -> Result<u8> { Ok(read().unwrap()) }"),
    spares="fn load() -> Result<u8> { Ok(read().map_err(wrap)?) }",
)
def unwrap_for_try(node: Node) -> Iterator[Mutation]:
    """`unwrap()` stands for `?`."""
    value = node.parts[0]
    is_used = node.parent_type != "expression_statement"
    if _can_fail(node) and is_used and not method_owner(value, _EXPLAINS) and "\n" not in node.text:
        yield Mutation(node, f"{value.text}.unwrap()", "it panics where it should tell the caller")


@operator(
    "null-handling",
    "call_expression",
    "try_expression",
    fires=("return ports.get(name).unwrap_or(&80);", "return ports.get(name).unwrap();"),
    spares="return line.split(',').next().unwrap_or(line);",
)
def dropped_default(node: Node) -> Iterator[Mutation]:
    """`unwrap()` stands for a default, or for the error that a missing value should give."""
    is_tried = node.type == "try_expression"
    call = node.parts[0] if is_tried else node
    owner = method_owner(call, r"ok_or(_else)?" if is_tried else r"unwrap_or(_else|_default)?")
    # Splitting always gives a first part.
    if owner and not re.search(r"split\w*\(.*\)\s*\.(next|last)\(\)$", owner.text):
        head = node.tree.data[node.start : called_node(call).start].decode()
        yield Mutation(node, f"{head}unwrap()", "it panics when the value is missing")


@operator(
    "null-handling",
    "call_expression",
    fires=("return user.is_some();", "return user.is_none();"),
    spares="return user.is_some_and(active);",
)
def inverted_none_check(node: Node) -> Iterator[Mutation]:
    """`is_some` is confused with `is_none`, or `is_ok` with `is_err`."""
    if method_owner(node, "|".join(_OPPOSITES)):
        new = node.with_text((called_node(node), _OPPOSITES[called_name(node)]))
        yield Mutation(node, new, "the test is inverted")
