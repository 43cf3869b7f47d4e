"""What the compiler, `go vet` or `gofmt` would say of an edit."""

import re

from mutants.go.scope import declaration, declares, is_read, references, scope_of
from mutants.go.syntax import is_endless
from mutants.treesitter.giveaways import lost_nodes
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import bare, symbol
from mutants.treesitter.tree import Node

_SUMS = ("+", "-", "|", "^")
_PRODUCTS = ("*", "/", "%", "<<", ">>", "&", "&^")
_TRAILING_COMMENT = re.compile(r"\S\s+(//|/\*)")


def is_giveaway(edit: Mutation) -> bool:
    lost = lost_nodes(edit)
    return any(_is_missed(name, lost) for name in lost) or any(
        check(edit) for check in (_assigns_itself, _changes_last_exit, _respaces, _realigns)
    )


def _is_missed(name: Node, lost: set[Node]) -> bool:
    """Whether a variable, label or import ends up unused, or a variable undeclared."""
    if name.type == "label_name":
        return sum(other not in lost for other in (name.function or name).mentions(name.text)) < 2
    if not (declared := declaration(name)):
        others = (other for other in name.tree.mentions[name.text] if other not in lost)
        return _is_imported(name) and _may_be_package(name) and not any(map(_may_be_package, others))
    left = [other for other in references(declared) if other not in lost]
    if left and not (declares(left[0]) and scope_of(left[0]) is scope_of(declared)):
        return True
    return bool(left) and left[0].parent_type != "parameter_declaration" and not any(map(is_read, left))


def _is_imported(name: Node) -> bool:
    imports = (part for part in name.tree.nodes[0].parts if part.type == "import_declaration")
    return any(re.search(rf"\b{re.escape(name.text)}\b", each.text) for each in imports)


def _may_be_package(name: Node) -> bool:
    is_qualifier = name.parent_type in ("selector_expression", "qualified_type")
    return is_qualifier and not declaration(name)


def _assigns_itself(edit: Mutation) -> bool:
    statement = edit.target.enclosing("assignment_statement")
    return bool(statement and bare(statement["right"]) is edit.target and statement["left"].text == edit.code)


def _changes_last_exit(edit: Mutation) -> bool:
    """An endless loop needs no `return` after it, and can have no code after it without a `break`."""
    loop = edit.target.enclosing("for_statement")
    if not loop or not is_endless(loop):
        return False
    had = any(node.type == "break_statement" for each in edit.targets for node in each.walk())
    return had != bool(re.search(r"\bbreak\b", edit.code))


def _respaces(edit: Mutation) -> bool:
    """The spaces around arithmetic depend on how deep it stands, and on the operators beside it."""
    target, kept = edit.target, edit.replacement
    if not isinstance(kept, Node):
        return False
    if target.type == "binary_expression" and target.parent and target.parent_type == "slice_expression":
        bounds = [part for part in target.parent.parts[1:] if part is not target]
        if bounds and not any(bound.type == "binary_expression" for bound in (kept, *bounds)):
            return True
    if target.type == "unary_expression" or (symbol(target) in _SUMS and symbol(kept) in _SUMS):
        return False
    return any(n.type == "binary_expression" and symbol(n) in _SUMS + _PRODUCTS for n in kept.walk())


def _realigns(edit: Mutation) -> bool:
    """Comments at the ends of neighbouring lines stand in one column."""
    lines, (first, last) = edit.target.tree.lines, edit.lines
    above, *own, below = (
        bool(_TRAILING_COMMENT.search(line)) for line in ["", *lines, ""][first - 1 : last + 2]
    )
    if len(edit.code) == edit.end - edit.target.start:
        return False
    return (any(own) and (above or below)) or (above and below and not edit.code)
