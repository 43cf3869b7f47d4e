"""The shared operators, with Rust's names and examples."""

import re

from mutants.rust.syntax import NUMBER, UPDATES, next_method
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared import calls, equivalents, expressions, flow
from mutants.treesitter.syntax import (
    arguments,
    bare,
    called_name,
    is_loop,
    parameter_types,
    receiver,
    statement_of,
)

_COPIED = re.compile(rf"{NUMBER}|bool|char|&(?!mut |'\w+ mut ).*")
_ON_ANY_TEXT = re.compile(r"to_(owned|string)|is_empty|len|parse|chars|contains|(starts|ends)_with|split\w*")


def _moves_a_value(edit: Mutation) -> bool:
    return not _COPIED.fullmatch(parameter_types(edit.target.function)[edit.code])


def _changes_what_follows(edit: Mutation) -> bool:
    """A `loop` changes its type when it gains a `break`, and a step to the next item would be left unread."""
    block = statement_of(edit.target).parent
    has_step = block is not None and any(bare(part).type in UPDATES for part in block.parts)
    return has_step or next(filter(is_loop, edit.target.ancestors())).type == "loop_expression"


def _appends_text(edit: Mutation) -> bool:
    """A `String` takes a `&str` with `+=`, but not with `=`."""
    return edit.target["right"].type in ("string_literal", "reference_expression")


def _may_change_type(edit: Mutation) -> bool:
    """`trim` makes a `&str` of a `String`, and `to_lowercase` the reverse."""
    call, name = edit.target, called_name(edit.target)
    if name == "abs" or _ON_ANY_TEXT.fullmatch(next_method(call).partition("::")[0]):
        return False
    if name == "rev":
        return not next_method(call) and call.parent_type != "for_expression"
    return not (name.startswith("trim") and parameter_types(call.function).get(edit.code) == "&str")


def _may_lack_counterpart(edit: Mutation) -> bool:
    """Iterators and the project's own types have some of these methods, but not both of a pair."""
    call = next(above for above in edit.target.ancestors() if above.type == "call_expression")
    owner, given = receiver(call), arguments(call)
    if edit.code in ("find", "rfind"):
        return not given or given[0].type not in ("char_literal", "string_literal")
    if edit.code in ("first", "last"):
        return bool(owner and owner.type == "call_expression")
    return bool(owner and owner.text == "self")


comparison_boundary = expressions.comparison_boundary.given(
    fires=("return i < items.len();", "return i <= items.len();"),
    spares="return items.len() > 0;",
)
dropped_offset = expressions.dropped_offset.given(
    fires=("return items[items.len() - 1];", "return items[items.len()];"),
    spares="return Vec::with_capacity(size + 1);",
)
dropped_not = expressions.dropped_not.given(
    fires=("if !ok { stop() }", "if ok { stop() }"), spares="return flags & !mask;"
)
inverted_comparison = expressions.inverted_comparison.given(
    fires=("return a == b;", "return a != b;"), spares="assert!(a == b);"
)
and_for_or = expressions.and_for_or.given(
    fires=("return paid && packed;", "return paid || packed;"), spares="return a && b && c;", anywhere=True
)
wrong_arithmetic = expressions.wrong_arithmetic.given(
    fires=("return total - discount;", "return total + discount;"), spares='return name + ".txt";'
)
wrong_update = expressions.wrong_update.given(
    fires=("self.total += size;", "self.total = size;"),
    spares="let mut total = 0;\ntotal += size;",
    unless=_appends_text,
)
similar_name = expressions.similar_name.given(
    fires=("fn area(w: u32, h: u32) { check(w); w * h }", "fn area(w: u32, h: u32) { check(h); w * h }"),
    spares="fn join(a: String, b: String) { check(a); b + a }",
    unless=_moves_a_value,
)
dropped_validation = flow.dropped_validation.given(
    fires=("if amount > limit {\n    return Err(too_much());\n}\npay(amount)", "pay(amount)"),
    spares="if amount > limit {\n    return Err(Kind::TooMuch);\n}\npay(amount)",
)
dropped_guard = flow.dropped_guard.given(
    fires=("if user.banned {\n    return;\n}\nsend(user);", "send(user);"),
    spares="loop {\n    if done() {\n        break;\n    }\n    step();\n}",
    unless=equivalents.guard_is_shortcut,
)
break_for_continue = flow.break_for_continue.given(
    fires=(
        "for a in all { if a.blank { continue; } add(a); }",
        "for a in all { if a.blank { break; } add(a); }",
    ),
    spares="loop { if blank() { continue; } return 1; }",
    unless=_changes_what_follows,
)
dropped_close = flow.dropped_close.given(
    fires=("send(&path);\nfs::remove_file(&path)?;", "send(&path);"),
    spares="send(&file);\ndrop(file);",
    names=r"remove_(file|dir|dir_all)|kill|shutdown|abort|dealloc|drop_in_place",
)
min_for_max = calls.min_for_max.given(
    fires=("return width.min(limit);", "return width.max(limit);"), spares="return range.min();", callees=".*"
)
sibling_method = calls.sibling_method.given(
    fires=("return name.starts_with(prefix);", "return name.ends_with(prefix);"),
    spares="return items.find(|item| item.ready);",
    pairs={
        "starts_with": "ends_with",
        "strip_prefix": "strip_suffix",
        "trim_start": "trim_end",
        "find": "rfind",
        "split_once": "rsplit_once",
        "first": "last",
        "pop_front": "pop_back",
        "push_front": "push_back",
    },
    unless=_may_lack_counterpart,
)
swapped_arguments = calls.swapped_arguments.given(
    fires=("fs::rename(old, new)", "fs::rename(new, old)"),
    spares="cmp::max(a, b)",
    ordered=r"(std::)?fs::(rename|copy|hard_link)",
)
dropped_normalisation = calls.dropped_normalisation.given(
    fires=("return line.trim().is_empty();", "return line.is_empty();"),
    spares="return find(name.to_lowercase());",
    methods=r"trim(_start|_end)?|to(_ascii)?_(lower|upper)case|rev|abs",
    unless=_may_change_type,
)
