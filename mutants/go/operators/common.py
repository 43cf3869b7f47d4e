"""The shared operators, as Go has them."""

import re

from mutants.go.syntax import compared_with_nil, tests_error
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared import calls, expressions, flow
from mutants.treesitter.syntax import guard_exit, symbol


def _is_suspect(edit: Mutation) -> bool:
    """`go vet` knows that `x != 1 || x != 2` always holds."""
    left, right = edit.target["left"], edit.target["right"]
    return (
        symbol(left) == symbol(right)
        and symbol(left) in ("==", "!=")
        and left["left"].text == right["left"].text
    )


def _has_own_operator(edit: Mutation) -> bool:
    """Checks of `nil`, of an error and of `ok` are for the operators that know what follows from them."""
    return any(compared_with_nil(node) or node.text == "ok" for node in edit.target["condition"].walk())


def _does_nothing_at_boundary(edit: Mutation) -> bool:
    """As `if len(b) > n { b = b[:n] }` does, or `if len(b) > 0 { write(b) }`."""
    node, check = edit.target, edit.target.parent
    if not check or check.type != "if_statement" or check.get("alternative"):
        return False
    left, right = (re.sub(r"^(\w+\()+|\)+$", "", node[side].text) for side in ("left", "right"))
    body, only = check["consequence"].text, guard_exit(check)
    if (symbol(node), right) == (">", "0"):
        return left in body and not re.search(rf"{re.escape(left)}\[[^:]|\breturn\b", body)
    return bool(only and only.type == "assignment_statement") and left in body and right in body


comparison_boundary = expressions.comparison_boundary.given(
    fires=("return i < len(items)", "return i <= len(items)"),
    spares="if size > most {\n\tmost = size\n}",
    unless=_does_nothing_at_boundary,
)
dropped_offset = expressions.dropped_offset.given(
    fires=("return items[len(items)-1]", "return items[len(items)]"), spares="return make([]int, 0, n+1)"
)
dropped_not = expressions.dropped_not.given(
    fires=("if !ready {\n\tstop()\n}", "if ready {\n\tstop()\n}"), spares="return -n"
)
inverted_comparison = expressions.inverted_comparison.given(
    fires=("return a == b", "return a != b"),
    spares="if err != nil {\n\treturn err\n}",
    unless=lambda edit: tests_error(edit.target),
)
and_for_or = expressions.and_for_or.given(
    anywhere=True,
    fires=("return a && b", "return a || b"),
    spares="return c == 1 || c == 2",
    unless=_is_suspect,
)
wrong_arithmetic = expressions.wrong_arithmetic.given(
    fires=("return end - start", "return end + start"), spares="return dir + name"
)
wrong_update = expressions.wrong_update.given(fires=("s.total += n", "s.total = n"), spares="total += n")
similar_name = expressions.similar_name.given(
    fires=(
        "func move(from, to string) {\n\topen(from)\n\tdrop(from, to)\n}",
        "func move(from, to string) {\n\topen(to)\n\tdrop(from, to)\n}",
    ),
    spares="func move(from string, n int) {\n\topen(from)\n\tdrop(from, n)\n}",
)
dropped_validation = flow.dropped_validation.given(
    fires=(
        "func pay(n int) error {\n\tif n < 0 {\n\t\treturn ErrAmount\n\t}\n\treturn send(n)\n}",
        "func pay(n int) error {\n\treturn send(n)\n}",
    ),
    spares="func pay(n int) error {\n\tif n < 0 {\n\t\treturn nil\n\t}\n\treturn send(n)\n}",
    unless=_has_own_operator,
)
dropped_guard = flow.dropped_guard.given(
    fires=("if user.Banned {\n\treturn\n}\nsend(user)", "send(user)"),
    spares="if len(items) == 0 {\n\treturn\n}\nsend(items)",
    unless=_has_own_operator,
)
break_for_continue = flow.break_for_continue.given(
    fires=(
        "for _, v := range all {\n\tif v.Old {\n\t\tcontinue\n\t}\n\tuse(v)\n}",
        "for _, v := range all {\n\tif v.Old {\n\t\tbreak\n\t}\n\tuse(v)\n}",
    ),
    spares="for {\n\tif busy() {\n\t\tcontinue\n\t}\n\treturn 1\n}",
)
dropped_close = flow.dropped_close.given(
    names="Close|close|Stop|Release|Rollback",
    fires=("use(file)\nfile.Close()", "use(file)"),
    spares="use(file)\n// Free the handle.\nfile.Close()",
)
min_for_max = calls.min_for_max.given(
    callees=r"(math\.|slices\.)?\w+",
    fires=("return min(a, b)", "return max(a, b)"),
    spares="return box.Min()",
)
sibling_method = calls.sibling_method.given(
    pairs={
        **{f"{verb}Prefix": f"{verb}Suffix" for verb in ("Has", "Trim", "Cut")},
        **{f"Index{kind}": f"LastIndex{kind}" for kind in ("", "Byte", "Any")},
        "TrimLeft": "TrimRight",
    },
    fires=("return strings.HasPrefix(name, dir)", "return strings.HasSuffix(name, dir)"),
    spares="return value.Index(i)",
    unless=lambda edit: (edit.target.parent or edit.target).text_of("operand") not in ("strings", "bytes"),
)
swapped_arguments = calls.swapped_arguments.given(
    ordered=r"(strings|bytes)\.((Has|Trim|Cut)(Prefix|Suffix)|Contains|Index)|(file)?path\.(Join|Rel)|os\.Rename",
    fires=("return filepath.Rel(root, file)", "return filepath.Rel(file, root)"),
    spares="return max(a, b)",
)
dropped_normalisation = calls.dropped_normalisation.given(
    methods="UTC",
    functions=r"(strings|bytes)\.(To(Lower|Upper)|Trim(Space|Prefix|Suffix|Left|Right)?)|(file)?path\.Clean"
    r"|math\.Abs|(slices|maps|bytes)\.Clone",
    fires=("return strings.Fields(strings.ToLower(name))", "return strings.Fields(name)"),
    spares="return strings.Repeat(name, 2)",
)
dropped_escaping = calls.dropped_escaping.given(
    names=r"(Query|Path)Escape|(HTML|JS)?EscapeString|QuoteMeta|([sS]anitize|[rR]edact)\w*",
    fires=("return url.Parse(base + url.PathEscape(name))", "return url.Parse(base + name)"),
    spares='return url.Parse(url.PathEscape("a b"))',
)
