"""A file, connection or the like that is not always given back."""

import re
from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import in_place_of
from mutants.python.ignored import is_output
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.roles import call_role
from mutants.python.syntax import called_name, statements
from mutants.python.tree import Site

# Those that work without `with` too. Any other would crash at its first use.
# The `with` of an sqlite3 or psycopg2 connection ends a transaction, and closes nothing.
_OPENS = re.compile(
    r"(?!sqlite3|psycopg2)(.*\.)?(open|fdopen|urlopen|scandir|socket|create_connection|cursor|Popen|Session|Client|ZipFile|SMTP"
    r"|(Named|Spooled)?TemporaryFile|(Thread|Process)PoolExecutor|Pool|ClientSession|AsyncClient|connect)"
)


@operator(
    "resource-leak",
    cst.With,
    fires=("with open(path) as file:\n    return file.read()", "file = open(path)\nreturn file.read()"),
    spares="with suppress(OSError):\n    remove(path)",
)
def lost_with(node: cst.With, site: Site) -> Iterator[Mutation]:
    """A resource is opened without `with`, and never closed."""
    opened: list[cst.CSTNode] = []
    for item in node.items:
        resource = item.item
        if isinstance(resource, cst.Call) and called_name(resource).endswith("closing") and resource.args:
            resource = resource.args[0].value
        elif not _OPENS.fullmatch(name := called_name(resource)) or (node.asynchronous and name.islower()):
            return
        if not item.asname:
            return
        opened.append(cst.Assign([cst.AssignTarget(item.asname.name)], resource))
    if site.function:
        new = in_place_of(node, *opened, *node.body.body)
        yield Mutation(
            node, new, "without the `with`, what is opened here is never closed", node.items[0].item
        )


@operator(
    "resource-leak",
    cst.Expr,
    cst.Try,
    fires=("rows = conn.fetch()\nconn.close()\nreturn rows", "rows = conn.fetch()\nreturn rows"),
    spares="rows = conn.fetch()\nconn.commit()\nreturn rows",
)
def dropped_close(node: cst.Expr | cst.Try, site: Site) -> Iterator[Mutation]:
    """A `close()` or another clean-up is missing, with its `finally` if that held nothing else."""
    effect = "the resource is never released"
    if isinstance(node, cst.Expr):
        if call_role(node, site) == "close":
            yield Mutation(node, REMOVE, effect)
    elif node.finalbody and site.function:
        match statements(node.finalbody.body):
            case [cst.Expr(value=value)] if re.search(r"close\(", site.code(value)):
                new = (
                    (node.with_changes(finalbody=None),)
                    if node.handlers
                    else in_place_of(node, *node.body.body)
                )
                yield Mutation(node, new, f"`{site.code(value)}` is gone, so {effect}", value)


@operator(
    "resource-leak",
    cst.Try,
    fires=("try:\n    send(conn)\nfinally:\n    conn.close()", "send(conn)\nconn.close()"),
    spares="try:\n    return send(conn)\nfinally:\n    conn.close()",
)
def lost_finally(node: cst.Try, site: Site) -> Iterator[Mutation]:
    """The clean-up follows the work, not in a `finally`, so an exception skips it."""
    if not node.finalbody or node.handlers or not site.function:
        return
    if isinstance(statements(node.body)[-1], cst.Return | cst.Raise):
        return  # The clean-up would be dead code, which gives the plant away.
    if not all(
        isinstance(part, cst.Expr) and is_output(part.value) for part in statements(node.finalbody.body)
    ):
        new = in_place_of(node, *node.body.body, *node.finalbody.body.body)
        yield Mutation(node, new, "without the `finally`, an exception skips the clean-up")
