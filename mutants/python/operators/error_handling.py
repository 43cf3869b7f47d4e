"""A failure that is hidden, not caught, or not noticed."""

from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import in_place_of, is_removable, without_guard
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.roles import call_role, guard_role
from mutants.python.syntax import dotted_name, statements
from mutants.python.tree import Site

_NARROWER = {
    "BaseException": "Exception",
    "Exception": "ValueError",
    "OSError": "FileNotFoundError",
    "IOError": "FileNotFoundError",
    "ConnectionError": "ConnectionResetError",
    "LookupError": "KeyError",
}
_SIBLING = {"KeyError": "IndexError", "IndexError": "KeyError", "ValueError": "TypeError"}


@operator(
    "error-handling",
    cst.ExceptHandler,
    fires=(
        "try:\n    save()\nexcept OSError:\n    undo()\n    raise",
        "try:\n    save()\nexcept OSError:\n    undo()",
    ),
    spares="try:\n    save()\nexcept OSError:\n    undo()",
)
def swallowed_exception(node: cst.ExceptHandler, site: Site) -> Iterator[Mutation]:
    """A handler carries on, or returns None, where it should raise."""
    last = statements(node.body)[-1]
    if not isinstance(last, cst.Raise) or not site.function:
        return
    effect = "the error is swallowed, so the caller never learns of the failure"
    # `return None` would stand out in a function that returns nothing.
    returns = (part.node for part in site.function.descendants() if isinstance(part.node, cst.Return))
    leave = cst.Return(cst.Name("None") if any(each.value for each in returns) else None)
    if is_removable(site.of(last)):
        yield Mutation(last, REMOVE, effect)
    elif node.name:
        # The `as` name would be left unused.
        body = node.body.with_changes(body=[cst.SimpleStatementLine([leave])])
        if isinstance(body, cst.IndentedBlock):
            yield Mutation(node, node.with_changes(name=None, body=body), effect, last)
    else:
        yield Mutation(last, leave, effect)


@operator(
    "error-handling",
    cst.ExceptHandler,
    fires=(
        "try:\n    return int(text)\nexcept (TypeError, ValueError):\n    return 0",
        "try:\n    return int(text)\nexcept TypeError:\n    return 0",
    ),
    spares="try:\n    load()\nexcept ParseError:\n    reset()",
)
def narrowed_exception(node: cst.ExceptHandler, site: Site) -> Iterator[Mutation]:
    """A handler catches less than it should."""
    caught = node.type
    if isinstance(caught, cst.Tuple) and len(caught.elements) > 1:
        *kept, lost = caught.elements
        effect = f"`{site.code(lost.value)}` is no longer caught"
        if len(kept) == 1:
            yield Mutation(node, node.with_changes(type=kept[0].value), effect, caught)
        else:
            kept[-1] = kept[-1].with_changes(comma=lost.comma)
            yield Mutation(caught, caught.with_changes(elements=kept), effect, lost.value)
    elif caught and (new := _NARROWER.get(dotted_name(caught))):
        yield Mutation(caught, cst.Name(new), f"any failure other than `{new}` escapes the handler")


@operator(
    "error-handling",
    cst.ExceptHandler,
    fires=(
        "try:\n    return prices[sku]\nexcept KeyError:\n    return 0",
        "try:\n    return prices[sku]\nexcept IndexError:\n    return 0",
    ),
    spares="try:\n    load()\nexcept ParseError:\n    reset()",
)
def wrong_exception(node: cst.ExceptHandler, site: Site) -> Iterator[Mutation]:
    """A handler names an exception that the code does not raise."""
    new = _SIBLING.get(old := dotted_name(node.type) if node.type else "")
    if node.type and new and site.parent and new not in site.parent.code():
        yield Mutation(node.type, cst.Name(new), f"the `{old}` that can occur is not caught")


@operator(
    "error-handling",
    cst.Try,
    fires=("try:\n    return int(text)\nexcept ValueError:\n    return 0", "return int(text)"),
    spares="try:\n    import fast\nexcept ImportError:\n    fast = None",
)
def dropped_handler(node: cst.Try, site: Site) -> Iterator[Mutation]:
    """A `try` and its handler are missing."""
    if len(node.handlers) != 1 or node.orelse or node.finalbody or not site.function:
        return
    handler = node.handlers[0]
    caught = site.code(handler.type) if handler.type else "an exception"
    # Without a handler that raises, the caller still gets an error.
    if "ImportError" not in caught and not isinstance(statements(handler.body)[-1], cst.Raise):
        yield Mutation(node, in_place_of(node, *node.body.body), f"nothing handles `{caught}` any more")


@operator(
    "error-handling",
    cst.If,
    cst.Expr,
    fires=("if amount < 0:\n    raise ValueError(amount)\npay(amount)", "pay(amount)"),
    spares="if amount < 0:\n    amount = 0\npay(amount)",
)
def dropped_validation(node: cst.If | cst.Expr, site: Site) -> Iterator[Mutation]:
    """A check that raises, a `raise_for_status()` or a `rollback()` is missing."""
    if isinstance(node, cst.Expr):
        if call_role(node, site) == "validation":
            yield Mutation(node, REMOVE, "a failure goes unnoticed or is not undone")
    elif guard_role(node, site) == "validation" and not site.code(node.test).endswith(" is None"):
        yield without_guard(site, "the bad case is accepted, where it should raise an error")


@operator(
    "error-handling",
    cst.Raise,
    fires=("if late:\n    raise Expired(token)", "if late:\n    return Expired(token)"),
    spares="raise NotImplementedError()",
)
def returned_exception(node: cst.Raise, site: Site) -> Iterator[Mutation]:
    """An exception is returned, not raised."""
    if not isinstance(node.exc, cst.Call) or node.cause or not site.function:
        return
    if not dotted_name(node.exc.func).endswith(("NotImplementedError", "AssertionError")):
        effect = "the error is handed back as if it were a result"
        yield Mutation(node, cst.Return(node.exc), effect, node.exc.func)
