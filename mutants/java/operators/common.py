"""The shared operators, with Java's names and examples."""

import re

from mutants.java.syntax import is_endless, null_tested, type_of
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared import calls, equivalents, expressions, flow
from mutants.treesitter.syntax import arguments, bare, is_loop, receiver, symbol

_NEVER_NEGATIVE = re.compile(r".*\b(size|length)(\(\))? (>=|<) 0")
_IN_MEMORY = re.compile(r"(String|CharArray)(Reader|Writer)|ByteArray\w+Stream")


def _is_no_boundary(edit: Mutation) -> bool:
    """A size is never below zero, and linters say so."""
    return bool(_NEVER_NEGATIVE.fullmatch(edit.code))


def _is_shortcut_or_null_check(edit: Mutation) -> bool:
    condition = edit.target["condition"]
    return equivalents.guard_is_shortcut(edit) or any(null_tested(condition, sign) for sign in ("==", "!="))


def _fails_anyway(edit: Mutation) -> bool:
    """Without its check, a null mostly throws a little later. An `AssertionError` is an assertion."""
    tests = [node for node in edit.target["condition"].walk() if node.type == "binary_expression"]
    only_null = tests and all(symbol(test) == "||" or null_tested(test, "==") for test in tests)
    return bool(only_null) or "AssertionError" in edit.target.text


def _is_in_endless_loop(edit: Mutation) -> bool:
    """The method may have no `return` after it."""
    return is_endless(next(filter(is_loop, edit.target.ancestors())))


def _is_of_another_class(edit: Mutation) -> bool:
    owner = receiver(edit.target.parent or edit.target)
    kind = type_of(owner) if owner else ""
    return not re.match(r"$|String|(Array|Linked)?(List|Deque)<", kind) or bool(
        owner and owner.text[0].isupper()
    )


def _is_in_memory(edit: Mutation) -> bool:
    owner = receiver(bare(edit.target))
    return bool(owner and _IN_MEMORY.fullmatch(type_of(owner)))


def _is_not_text(edit: Mutation) -> bool:
    """Another class's method of the same name may give another type."""
    return type_of(arguments(edit.target)[0]) not in ("", "String")


comparison_boundary = expressions.comparison_boundary.given(
    fires=("return i < items.length;", "return i <= items.length;"),
    spares="if (size > items.length) grow();",
    unless=_is_no_boundary,
)
dropped_offset = expressions.dropped_offset.given(
    fires=("return items[items.length - 1];", "return items[items.length];"),
    spares="return new StringBuilder(size + 1);",
)
dropped_not = expressions.dropped_not.given(
    fires=("if (!ok) stop();", "if (ok) stop();"),
    spares="if (!(shape instanceof Box box)) return null;\nreturn box;",
)
inverted_comparison = expressions.inverted_comparison.given(
    fires=("return a == b;", "return a != b;"), spares="assert a == b;"
)
and_for_or = expressions.and_for_or.given(
    fires=("return paid && packed;", "return paid || packed;"),
    spares="if (open && (next = read()) > 0) use(next);",
    anywhere=True,
)
wrong_arithmetic = expressions.wrong_arithmetic.given(
    fires=("return total - discount;", "return total + discount;"), spares='return "page " + 2;'
)
wrong_update = expressions.wrong_update.given(
    fires=("this.total += size;", "this.total = size;"), spares="int total = 0;\ntotal += size;"
)
similar_name = expressions.similar_name.given(
    fires=(
        "static int area(int w, int h) { check(w); return w * h; }",
        "static int area(int w, int h) { check(h); return w * h; }",
    ),
    spares="static int area(int w, long h) { check(w); return w * h; }",
)
dropped_validation = flow.dropped_validation.given(
    fires=("if (amount < 0) throw new IllegalArgumentException();\npay(amount);", "pay(amount);"),
    spares="try {\nif (late) throw new IOException();\npay();\n} catch (IOException e) {\nundo();\n}",
    unless=_fails_anyway,
)
dropped_guard = flow.dropped_guard.given(
    fires=("if (user.banned) return null;\nreturn send(user);", "return send(user);"),
    spares="if (this == other) return true;\nreturn same(other);",
    unless=_is_shortcut_or_null_check,
)
break_for_continue = flow.break_for_continue.given(
    fires=("while (next()) { if (blank) continue; add(); }", "while (next()) { if (blank) break; add(); }"),
    spares="while (next()) { switch (kind) { case 1: continue; } add(); }",
    unless=_is_in_endless_loop,
)
dropped_close = flow.dropped_close.given(
    fires=("use(file);\nfile.close();", "use(file);"),
    spares="StringWriter text = open();\nuse(text);\ntext.close();",
    names=r"close(Quietly)?|shutdown(Now)?|release|disconnect|dispose|remove\w*Listener",
    unless=_is_in_memory,
)
min_for_max = calls.min_for_max.given(
    fires=("return Math.min(a, b);", "return Math.max(a, b);"),
    spares="return range.min(a);",
    callees=r"(Math|Integer|Long|Double|Collections)\.\w+",
)
sibling_method = calls.sibling_method.given(
    fires=("return name.startsWith(prefix);", "return name.endsWith(prefix);"),
    spares="Scanner input = open();\nreturn input.startsWith(prefix);",
    pairs={
        "startsWith": "endsWith",
        "indexOf": "lastIndexOf",
        "anyMatch": "allMatch",
        **{f"{verb}First": f"{verb}Last" for verb in ("add", "remove", "poll", "peek")},
    },
    unless=_is_of_another_class,
)
swapped_arguments = calls.swapped_arguments.given(
    fires=("return text.substring(start, end);", "return text.substring(end, start);"),
    spares="return Math.max(a, b);",
    ordered=r".*\.(substring|subList)|(Integer|Long|Double)\.compare|Files\.move",
)
dropped_normalisation = calls.dropped_normalisation.given(
    fires=("return users.get(name.trim());", "return users.get(name);"),
    spares="names.reverse();",
    methods=r"trim|strip(Leading|Trailing)?|to(Lower|Upper)Case|normalize|sorted|distinct",
    functions=r"Math\.abs|Character\.to(Lower|Upper)Case",
)
dropped_escaping = calls.dropped_escaping.given(
    fires=("return base + escapeHtml(name);", "return base + name;"),
    spares='return escapeHtml("a b");',
    names=r"(escape|saniti[sz]e|redact)\w*|htmlEscape|quoteReplacement",
    unless=_is_not_text,
)
