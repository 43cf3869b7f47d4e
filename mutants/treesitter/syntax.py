"""Small questions about nodes, which the grammars of C-like languages answer alike."""

import re

from mutants.treesitter.tree import Node

LOGICAL = ("&&", "||", "??")
CALLS = ("call_expression", "method_invocation")
IFS = ("if_statement", "if_expression")
ARGUMENTS = ("arguments", "argument_list")
SWITCHES = ("switch", "select", "expression_switch", "type_switch")
_BODIES = ("block", "statement_block", "statement_list")


def symbol(node: Node | None) -> str:
    """The node's operator, or nothing."""
    if node and node.type == "unary_expression":
        return node.children[0].text
    return node.text_of("operator") if node else ""


def callee(node: Node) -> str:
    """What is called, as it is written: `a.b.trim`, or `println!`. Nothing for any other node."""
    if node.type == "macro_invocation":
        return node.text_of("macro") + "!"
    if node.type == "method_invocation":
        return ".".join(filter(None, (node.text_of("object"), node.text_of("name"))))
    return node.text_of("function") if node.type == "call_expression" else ""


def called_name(node: Node) -> str:
    """The last part of the callee: `trim` for `a.b.trim()`."""
    return re.split(r"\.|::", callee(node))[-1].strip()


def called_node(call: Node) -> Node:
    """Where `called_name` stands."""
    node = call.get("function") or call["name"]
    return node.get("property") or node.get("field") or node.get("name") or node


def receiver(call: Node) -> Node | None:
    """`a.b` for `a.b.trim()`."""
    node = call.get("function") or call
    return node.get("object") or node.get("operand") or node.get("value")


def arguments(call: Node) -> list[Node]:
    found = call.get("arguments")
    return found.parts if found and found.type in ARGUMENTS else []


def statements(body: Node) -> list[Node]:
    """Those of a block, or the one that stands in its place."""
    found = [body]
    while len(found) == 1 and found[0].type in _BODIES:
        found = found[0].parts
        if body.type == "statement_block":
            break
    return found


def bare(node: Node) -> Node:
    """The expression inside parentheses, a statement or a list of one."""
    wrappers = ("parenthesized_expression", "expression_statement", "expression_list")
    while node.type in wrappers and len(node.parts) == 1:
        node = node.parts[0]
    return node


def statement_of(node: Node) -> Node:
    """The statement that only wraps the node, or else the node."""
    return node.parent if node.parent and node.parent_type == "expression_statement" else node


def is_loop(node: Node) -> bool:
    return bool(re.fullmatch(r"(for|for_in|enhanced_for|while|do|loop)_(statement|expression)", node.type))


def is_tested(node: Node) -> bool:
    """Whether only the truth of the expression is used."""
    while node.parent and (
        node.parent.type == "parenthesized_expression" or symbol(node.parent) in ("&&", "||")
    ):
        node = node.parent
    return node.role == "condition" or symbol(node.parent) == "!"


def guard_exit(node: Node) -> Node | None:
    """The only statement of an `if` without an `else`."""
    body = statements(node["consequence"])
    return bare(body[0]) if len(body) == 1 and not node.get("alternative") else None


def parameter_types(function: Node | None) -> dict[str, str]:
    """The declared type of each parameter whose name is not declared again in the function."""
    if not function or not (parameters := function.get("parameters")):
        return {}
    declares = function.tree.grammar.declares
    return {
        name.text: parameter.text_of("type").lstrip(": ")
        for parameter in parameters.parts
        for name in parameter.parts
        if name.role in ("name", "pattern") and name.type == "identifier" and parameter.get("type")
        if parameter.type not in ("optional_parameter", "variadic_parameter_declaration")
        if not any(each is not name and declares(each) for each in function.mentions(name.text))
    }
