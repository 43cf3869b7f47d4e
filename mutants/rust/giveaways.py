"""Edits that one of `rustc`'s default warnings would point at."""

import re

from mutants.rust.syntax import MUTATORS, UPDATES, is_pattern, next_method, root_of
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import is_loop
from mutants.treesitter.tree import Node

_USELESS = re.compile(r".* (>=|<) 0\w*|0\w* (<=|>) .*|.* (<=|>) (255|0x[fF]+|\S*MAX)", re.DOTALL)
_NOT_MADE = ("token_tree", "use_declaration")
_SCOPES = (
    "block",
    "match_arm",
    "function_item",
    "closure_expression",
    "for_expression",
    "if_expression",
    "while_expression",
)


def would_warn(edit: Mutation) -> bool:
    target = edit.target
    if _USELESS.fullmatch(edit.code) and target.type == "binary_expression":
        return True
    if not edit.code and (_has_attribute(target) or _loses_way_out(target)):
        return True
    kept = set(re.findall(r"\w+", edit.code))
    lost = [node for node in target.walk() if not node.children and node.text not in kept]
    return any(
        _leaves_dead_member(node, target)
        or _leaves_dead_variant(node, target)
        or _leaves_unused_binding(node, target)
        for node in lost
    )


def _has_attribute(statement: Node) -> bool:
    """It would pass to the next statement."""
    siblings = statement.parent.parts if statement.parent else [statement]
    return siblings[siblings.index(statement) - 1].type == "attribute_item"


def _loses_way_out(statement: Node) -> bool:
    loop = next(filter(is_loop, statement.ancestors()), None)
    is_left = any(node.type in ("break_expression", "return_expression") for node in statement.walk())
    return bool(loop and is_left and loop.type == "loop_expression" and "break" in statement.text)


def _others(name: Node, target: Node, scope: Node) -> list[Node]:
    return [other for other in scope.mentions(name.text) if not target.holds(other)]


def _leaves_dead_member(name: Node, target: Node) -> bool:
    """A field or method of this file that nothing else uses."""
    if name.type != "field_identifier":
        return False
    data, word = name.tree.data, re.escape(name.text).encode()
    is_declared = re.search(rb"(?m)^\s*(pub\(\w+\) )?((\w+ )?fn %b\b|%b:)" % (word, word), data)
    rest = data[: target.start] + data[target.end :]
    return bool(is_declared) and not re.search(rb"\.%b\b(?! [-+]?= )" % word, rest)


def _leaves_dead_variant(name: Node, target: Node) -> bool:
    """`Kind::Late`, made nowhere else in the file. Only the variants of a public enum may go unused."""
    if not name.type.endswith("identifier") or not name.text[0].isupper() or name.role == "path":
        return False
    others = _others(name, target, name.tree.nodes[0])
    owner = name.parent.text_of("path") if name.parent else ""
    if declared := next((other for other in others if other.parent_type == "enum_variant"), None):
        if next(up for up in declared.ancestors() if up.type == "enum_item").text.startswith("pub enum"):
            return False
    elif not owner or owner.endswith(("io::ErrorKind", "Ordering")):
        return False
    made = (other for other in others if other is not declared)
    return all(
        any(up.role == "pattern" or up.type in _NOT_MADE for up in (each, *each.ancestors())) for each in made
    )


def _leaves_unused_binding(name: Node, target: Node) -> bool:
    """A variable that is left unread, or with a `mut` that nothing needs."""
    if name.type == "string_content":
        return bool(re.search(r"\{[a-z_]", name.text))  # It may be the only use of what it formats.
    if name.type != "identifier" or not (binding := _binding(name)) or target.holds(binding):
        return False
    uses = [other for other in _others(name, target, _scope(binding)) if _binding(other) is binding]
    is_mut = name.tree.data[: binding.start].endswith(b"mut ")
    is_read = any(use.role != "left" or use.parent_type not in UPDATES for use in uses)
    return not is_read or (is_mut and not any(map(_is_changed, uses)))


def _scope(binding: Node) -> Node:
    return binding.enclosing(*_SCOPES) or binding


def _binding(name: Node) -> Node | None:
    """The pattern that a variable's use refers to. A `let` does not yet hold in its own value."""
    function = name.enclosing("function_item")
    if not function or is_pattern(name):
        return None
    for other in reversed(function.mentions(name.text)):
        if other.start < name.start and is_pattern(other) and _scope(other).holds(name):
            value = next(filter(None, (above.get("value") for above in other.ancestors())), None)
            if not (
                value
                and value.holds(name)
                and value.parent_type.startswith(("let_", "for_"))
                and _scope(other).holds(value)
            ):
                return other
    return None


def _is_changed(name: Node) -> bool:
    return any(
        (place.role == "left" and place.parent_type in UPDATES)
        or MUTATORS.fullmatch(next_method(place))
        or (place.parent and place.parent.text.startswith("&mut "))
        for place in (name, *name.ancestors())
        if root_of(place) is name
    )
