"""The shared operators, as JavaScript has them."""

import re

from mutants.javascript.syntax import is_typed
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared import calls, expressions, flow
from mutants.treesitter.syntax import called_name, callee, is_loop, symbol


def _overruns_quietly(edit: Mutation) -> bool:
    """Past the end of a string, `charCodeAt` gives `NaN` and `charAt` nothing, which seldom changes a result."""
    tests = (edit.target, edit.target.parent or edit.target)
    test = next((node for node in tests if symbol(node) in ("<", "<=", ">", ">=")), None)
    guarded = test and test.parent
    return bool(guarded and re.search(r"\.(charCodeAt|charAt|codePointAt)\(", guarded.text))


def _only_skips_empty(edit: Mutation) -> bool:
    """`items.length > 0` mostly saves work, unless an item is then taken by its index."""
    found = re.fullmatch(r"(.+)\.(length|size) > 0", edit.target.text)
    check = next((above for above in edit.target.ancestors() if above.type.endswith("_statement")), None)
    return bool(found and check and check.type == "if_statement" and f"{found[1]}[" not in check.text)


def _starts_a_loop_past_the_end(edit: Mutation) -> bool:
    """A loop that counts down would first meet `undefined`, which it often passes over."""
    in_head = any(above.role == "initializer" for above in edit.target.ancestors())
    return in_head and edit.target.text.endswith(".length - 1")


def _folds_header_name(edit: Mutation) -> bool:
    """`Headers` gives its names in lower case."""
    loops = (up.text_of("right") if is_loop(up) else callee(up) for up in edit.target.ancestors())
    over_names = any(re.search(r"headers\.(forEach|keys|entries)\b", loop) for loop in loops)
    return over_names and called_name(edit.target) == "toLowerCase"


def _may_mix_types(edit: Mutation) -> bool:
    """A key and its value, or a version and its range, seldom have one type."""
    return is_typed(edit.target) and called_name(edit.target) in ("set", "setHeader", "satisfies")


comparison_boundary = expressions.comparison_boundary.given(
    fires=("return i < items.length", "return i <= items.length"),
    spares="return a > b ? a : b",
    unless=lambda edit: _overruns_quietly(edit) or _only_skips_empty(edit),
)
dropped_offset = expressions.dropped_offset.given(
    fires=("return items[items.length - 1]", "return items[items.length]"),
    spares="return 'page ' + 1",
    unless=lambda edit: _overruns_quietly(edit) or _starts_a_loop_past_the_end(edit),
)
dropped_not = expressions.dropped_not.given(fires=("if (!ok) stop()", "if (ok) stop()"), spares="return !!ok")
inverted_comparison = expressions.inverted_comparison.given(
    fires=("return a === b", "return a !== b"), spares="return a + b"
)
and_for_or = expressions.and_for_or.given(
    fires=("if (a && b) go()", "if (a || b) go()"), spares="return name || 'x'"
)
wrong_update = expressions.wrong_update.given(
    fires=("this.total += size", "this.total = size"), spares="this.total ??= size"
)
dropped_validation = flow.dropped_validation.given(
    fires=("if (amount < 0) throw new Error('amount')\nreturn pay(amount)", "return pay(amount)"),
    spares="const reason = check()\nif (reason) throw new Error(reason)\nreturn 1",
)
dropped_guard = flow.dropped_guard.given(
    fires=("if (user.banned) return\nsend(user)", "send(user)"),
    spares="if (items.length === 0) return\nitems.forEach(send)",
)
dropped_close = flow.dropped_close.given(
    names=r"close(Sync)?|destroy|dispose|release(Lock)?|unlock|disconnect|unsubscribe"
    r"|clear(Timeout|Interval)|remove(Event)?Listener",
    fires=("use(file)\nfile.close()", "use(file)"),
    spares="use(file)\n// Free the handle.\nfile.close()",
)
min_for_max = calls.min_for_max.given(
    callees=r"Math\.\w+", fires=("return Math.min(a, b)", "return Math.max(a, b)"), spares="return a.min()"
)
sibling_method = calls.sibling_method.given(
    pairs={"some": "every", "startsWith": "endsWith", "indexOf": "lastIndexOf", "shift": "pop"},
    fires=("return name.startsWith(prefix)", "return name.endsWith(prefix)"),
    spares="return name.indexOf(part) !== -1",
    # A class's own `pop` says nothing of a `shift`.
    unless=lambda edit: (edit.target.parent or edit.target).text_of("object") in ("this", "super"),
)
swapped_arguments = calls.swapped_arguments.given(
    ordered=r"(.*\.)?(relative|slice|set|setHeader|rename|copyFile|satisfies|lte?|gte?)|path\.(join|resolve)",
    fires=("return path.relative(root, file)", "return path.relative(file, root)"),
    spares="return Math.max(a, b)",
    unless=_may_mix_types,
)
dropped_normalisation = calls.dropped_normalisation.given(
    methods="trim|trimStart|trimEnd|toLowerCase|toUpperCase|sort|toSorted|reverse",
    fires=("return name.trim().length", "return name.length"),
    spares="names.sort()",
    unless=_folds_header_name,
)
dropped_escaping = calls.dropped_escaping.given(
    names=r"encodeURI(Component)?|(escape|sanitize|redact)\w*",
    fires=("return base + encodeURIComponent(name)", "return base + name"),
    spares="return encodeURIComponent('a b')",
)
