"""Mistakes with `try`: what is caught, and what is cleaned up."""

import re
from collections.abc import Iterator

from mutants.java.giveaways import may_be_only_thrower
from mutants.java.syntax import UNCHECKED, assigned, completes, declaration, indent_of, modifiers, unwrapped
from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.tree import Node

_CLEAN_UP = re.compile(r"\.(close\w*|shutdown\w*|release|unlock|disconnect|dispose|delete\w*)\(")
_NOT_A_RESOURCE = re.compile(r"new (String|CharArray|ByteArray)\w+\(")
_EMPTY = {
    "boolean": "false",
    **dict.fromkeys(("int", "long", "short", "byte", "char", "float", "double"), "0"),
}


@operator(
    "error-handling",
    "catch_clause",
    fires=(
        "try {\n  return load();\n} catch (IOException e) {\n  throw new Failed(e);\n}",
        "try {\n  return load();\n} catch (IOException e) {\n  return null;\n}",
    ),
    spares="Object data;\ntry {\n  data = load();\n} catch (IOException e) {\n  throw e;\n}\nreturn data;",
)
def swallowed_exception(node: Node) -> Iterator[Mutation]:
    """A handler carries on, or returns an empty value, where it should throw."""
    steps, attempt, function = node["body"].parts, node.parent, node.function
    if not (steps and attempt and function) or steps[-1].type != "throw_statement":
        return
    # Only what cannot happen is turned into an error of this kind.
    is_impossible = re.search(
        r"AssertionError|UnsupportedEncoding|CloneNotSupported|NoSuchAlgo|ParserConfig", node.text
    )
    is_described = any(part.is_comment for part in node["body"].children)
    if is_impossible or is_described or may_be_only_thrower(steps[-1]):
        return
    effect, result = "the failure is hidden from the caller", function.text_of("type")
    if completes(attempt["body"]) or result == "void":
        if not any(map(_gives_first_value, attempt["body"].walk())):
            name = node.parts[0].text_of("name")
            yield Mutation(steps[-1], REMOVE if steps[1:] else f"{name}.printStackTrace();", effect)
    elif result:
        yield Mutation(steps[-1], f"return {_EMPTY.get(result, 'null')};", effect)


def _gives_first_value(node: Node) -> bool:
    place = assigned(node)
    if not place or not (declared := declaration(place)):
        return False
    is_local = declared.type == "local_variable_declaration"
    return "final" in modifiers(declared) or (is_local and not declared["declarator"].get("value"))


@operator(
    "error-handling",
    "catch_type",
    fires=(
        "try { load(); } catch (IOException | NumberFormatException e) { reset(); }",
        "try { load(); } catch (IOException e) { reset(); }",
    ),
    spares="try { load(); } catch (IOException | SQLException e) { reset(); }",
)
def narrowed_exception(node: Node) -> Iterator[Mutation]:
    """A handler of several exceptions lacks an unchecked one."""
    for lost in node.parts if node.parts[1:] and "\n" not in node.text else ():
        if UNCHECKED.fullmatch(lost.text):
            kept = " | ".join(kind.text for kind in node.parts if kind is not lost)
            yield Mutation(node, kept, f"`{lost.text}` is not handled")


@operator(
    "resource-leak",
    "try_with_resources_statement",
    fires=("try (Reader in = open()) {\n  return in.read();\n}", "Reader in = open();\nreturn in.read();"),
    spares="try (Reader in = new StringReader(text)) {\n  return in.read();\n}",
)
def lost_with(node: Node) -> Iterator[Mutation]:
    """A resource is opened without try-with-resources, and never closed."""
    resources, body = node["resources"].parts, node["body"]
    opening = resources[0].text
    if resources[1:] or not resources[0].get("value") or "\n" in opening or _NOT_A_RESOURCE.search(opening):
        return
    effect = f"`{resources[0].text_of('name')}` is never closed"
    if not body.mentions(resources[0].text_of("name")):
        return
    if not body.later_siblings():
        if code := unwrapped(node, body):
            yield Mutation(node, f"{opening};\n{indent_of(node)}{code}", effect)
    elif body.text.startswith("{\n"):
        rest = node.tree.data[body.start + 1 : node.end].decode()
        yield Mutation(node, f"try {{\n{indent_of(body.parts[0])}{opening};{rest}", effect)


@operator(
    "resource-leak",
    "try_statement",
    fires=("try {\n  send(link);\n} finally {\n  link.close();\n}", "send(link);\nlink.close();"),
    spares="try {\n  return send(link);\n} finally {\n  link.close();\n}",
)
def lost_finally(node: Node) -> Iterator[Mutation]:
    """The clean-up follows the work, not in a `finally`, so an exception skips it."""
    body, clause = node.parts[:2]
    can_throw = any(step.type == "method_invocation" for step in body.walk())
    cleans_up = clause.type == "finally_clause" and _CLEAN_UP.search(clause.text)
    if cleans_up and can_throw and completes(body) and (code := unwrapped(node, body, clause.parts[0])):
        yield Mutation(node, code, "an exception skips the clean-up")
