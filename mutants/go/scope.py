"""Which declaration a local name refers to. Go refuses to compile a variable that is never read."""

from mutants.treesitter.tree import Node

_SCOPES = {
    *("block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"),
    *("expression_case", "type_case", "default_case", "communication_case"),
    *("function_declaration", "method_declaration", "func_literal"),
}


def declares(name: Node) -> bool:
    if not (names := name.parent) or name.type != "identifier":
        return False
    if names.type == "expression_list" and names.role in ("left", "alias") and names.parent:
        return any(child.type == ":=" for child in names.parent.children)
    return name.role == "name"


def is_read(name: Node) -> bool:
    names = name.parent or name
    return not declares(name) and not (names.type == "expression_list" and names.role == "left")


def scope_of(name: Node) -> Node | None:
    """Where a name that is declared here can be seen. A function's body and its parameters share one."""
    scope = name.enclosing(*_SCOPES)
    return scope.parent if scope and scope.role == "body" and scope.parent is scope.function else scope


def declaration(name: Node) -> Node | None:
    """The first declaration in the nearest scope; a later `:=` there only assigns. None outside functions."""
    for scope in (up for up in name.ancestors() if up.type in _SCOPES):
        for other in scope.mentions(name.text):
            if declares(other) and scope_of(other) is scope and (other is name or _precedes(other, name)):
                return other
    return None


def _precedes(declared: Node, name: Node) -> bool:
    """In `x := x + 1`, the second `x` is an outer one."""
    holder = declared.parent or declared
    if holder.role == "left" and holder.parent:
        holder = holder.parent
    elif holder.role == "alias" and holder.parent:
        holder = holder.parent["value"]
    return holder.end <= name.start


def references(declared: Node) -> list[Node]:
    """Every mention of the variable, the declaration first."""
    scope = scope_of(declared) or declared
    return [other for other in scope.mentions(declared.text) if declaration(other) is declared]
