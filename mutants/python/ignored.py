"""Code that no reviewer should be marked down for passing over."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import libcst as cst

from mutants.python.syntax import called_name, dotted_name, statements
from mutants.python.tree import Site

_LOGGING = re.compile(
    r"(.*[._])?(log|logger|logging|getlogger)?\.(debug|info|warn|warning|critical|isenabledfor)"
    r"|(.*[._])?(log|logger|logging)\.\w+|\.(error|exception)|(.*\.)?_?log(_\w+)?|warn|warnings\.\w+",
    re.IGNORECASE,
)
_PRINTING = re.compile(r"(.*\.)?(p?print|print_exc|s?echo)|sys\.stderr\.write")
_REPORTING_FUNCTION = re.compile(r"__(rich_)?repr__|_?log(_(?!in$|out$|on$|off$)\w+)?")
_MATHS = re.compile(r"(math|cmath|np|numpy|torch)\..*")
_TYPING = re.compile(r"(\w+\.)?(TypeVar|NewType|ParamSpec|Literal|Annotated|TypeAlias)")
_TUNING = re.compile(
    r"(.*[._])?(timeout|sleep|delay|backoff|stacklevel|maxsize|(chunk|buf|buffer|batch|pool|cache)_?size"
    r"|buffering|max_workers|max_retries|poll_interval|compresslevel|usedforsecurity)",
    re.IGNORECASE,
)
_WORDING = re.compile(r"(.*[._])?(msg|message|help|_doc__)|(.*\.)?(_|n?gettext)")
_SET_UP = re.compile(r"\b(TYPE_CHECKING|__name__ ==|version_info)")


def _whole(node: cst.CSTNode, site: Site) -> Iterable[cst.CSTNode]:
    return (node,)


def _is_logging(node: cst.CSTNode) -> bool:
    name = called_name(node)
    return bool(_LOGGING.fullmatch(name)) and not _MATHS.fullmatch(name)


def is_output(node: cst.CSTNode) -> bool:
    """Whether this call only logs, prints, words a message or pauses."""
    name = called_name(node)
    return bool(name) and (_is_logging(node) or bool(_PRINTING.fullmatch(name)) or is_wording_or_tuning(name))


def _call(node: cst.Call, site: Site) -> Iterable[cst.CSTNode]:
    name = dotted_name(node.func)
    if is_output(node) or _TYPING.fullmatch(name):
        return (node,)
    if (
        isinstance(node.func, cst.Attribute)
        and node.func.attr.value == "format"
        and is_output(node.func.value)
    ):
        return (node,)  # A translated message, being filled in.
    if name.rpartition(".")[2] == "cast":
        return node.args[:1]
    return [arg.value for arg in node.args if arg.keyword and is_wording_or_tuning(arg.keyword.value)]


def is_wording_or_tuning(name: str) -> bool:
    return bool(_WORDING.fullmatch(name) or _TUNING.fullmatch(name))


def _expression_statement(node: cst.Expr, site: Site) -> Iterable[cst.CSTNode]:
    return (node,) if isinstance(node.value, cst.BaseString) else ()


def _if(node: cst.If, site: Site) -> Iterable[cst.CSTNode]:
    if _SET_UP.search(site.code(node.test)):
        return (node,) if "TYPE_CHECKING" in site.code(node.test) else (node.test,)
    only_logs = all(isinstance(part, cst.Expr) and is_output(part.value) for part in statements(node.body))
    return (node,) if only_logs and node.orelse is None else ()


def _function(node: cst.FunctionDef, site: Site) -> Iterable[cst.CSTNode]:
    return (node,) if _REPORTING_FUNCTION.fullmatch(node.name.value) else node.decorators


def _raise(node: cst.Raise, site: Site) -> Iterable[cst.CSTNode]:
    return (node.exc,) if isinstance(node.exc, cst.Call) else ()


def _subscript(node: cst.Subscript, site: Site) -> Iterable[cst.CSTNode]:
    return (node,) if _TYPING.fullmatch(dotted_name(node.value)) else ()


def _assignment(node: cst.Assign | cst.AnnAssign | cst.AugAssign, site: Site) -> Iterable[cst.CSTNode]:
    if isinstance(node, cst.AnnAssign) and _TYPING.fullmatch(dotted_name(node.annotation.annotation)):
        return (node,)
    target = node.targets[0].target if isinstance(node, cst.Assign) else node.target
    return (node,) if is_wording_or_tuning(dotted_name(target)) else ()


def _arithmetic(node: cst.BinaryOperation, site: Site) -> Iterable[cst.CSTNode]:
    return (node,) if _is_constant(node) else ()


def _is_constant(node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.BinaryOperation):
        return _is_constant(node.right) and _is_constant(node.left)
    return isinstance(node, cst.BaseNumber)


# Each rule gives the node itself, or those of its children, in which nothing is planted.
IGNORED_RULES: dict[type[cst.CSTNode], Callable[[Any, Site], Iterable[cst.CSTNode]]] = {
    **dict.fromkeys((cst.Annotation, cst.TypeAlias, cst.TypeParameters, cst.Assert), _whole),
    **dict.fromkeys((cst.FormattedStringExpression, cst.TemplatedStringExpression), _whole),
    **dict.fromkeys((cst.Assign, cst.AnnAssign, cst.AugAssign), _assignment),
    cst.BinaryOperation: _arithmetic,
    cst.Call: _call,
    cst.Expr: _expression_statement,
    cst.FunctionDef: _function,
    cst.If: _if,
    cst.Raise: _raise,
    cst.Subscript: _subscript,
}
