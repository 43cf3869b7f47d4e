"""What a guard or a call is there for. Each has one role, so that its loss falls in one category."""

import re
from typing import Literal

import libcst as cst

from mutants.python.editing import is_removable
from mutants.python.ignored import is_output
from mutants.python.syntax import called_name, statements
from mutants.python.tree import Site

Role = Literal["permission", "path", "signature", "validation", "exit", "close", "synchronise", "other"]

LOCK = re.compile(r"(?<![bc])lock|mutex|semaphore|(\b|_)(sem|cond|condition|cv)\b", re.IGNORECASE)
_CHECKS: dict[Role, re.Pattern[str]] = {
    "signature": re.compile(
        r"compare_digest|constant_time|hmac|csrf|(check|verify|valid\w*)_(password|token|sig|pin|hash)"
        r"|(signature|digest|checksum)\w*(\(\))? [!=]=|[!=]= [\w.]*(signature|digest|checksum)|\.verify\("
    ),
    "path": re.compile(
        r"is_relative_to|commonpath|commonprefix|isabs|is_absolute|is_symlink|\.parents\b|[\"']\.\./?[\"']"
        r"|pardir|startswith\((str\()?[\w.]*(root|base|dir)|safe_(path|url)|is_(within|inside)|traversal",
        re.IGNORECASE,
    ),
    "permission": re.compile(
        r"permission|forbidden|authori[sz]|authenticat|access_?denied|is_(admin|staff|superuser|owner)"
        r"|has_(perm|role|access|scope)|(require|check|ensure)_(admin|login|auth|role|access|owner|scope)"
        r"|\.roles?\b|owner(_id)? !=|!= [\w.]*owner|(\(|=|, )40[13]\b|SecurityError|is_trusted"
        r"|user\.can|\bcan_(edit|view|delete|access)",
        re.IGNORECASE,
    ),
}
_CHECKING_CALL = re.compile(
    r"(.*[._])?(check|verify|require|ensure|assert|validate|authori[sz]e|authenticate)\w*"
)
_VALIDATING_CALL = re.compile(r"(.*[._])?(check|verify|ensure|validate|raise_for|rollback)(_\w+)?")
_CLOSING_CALL = re.compile(
    r"(?!.*\bon_)(.*[._])?(a?close|disconnect|dispose|shutdown|terminate|cleanup|unlink|rmtree|putconn|release)(_\w+)?"
    r"|os\.remove"
)
_SYNCHRONISING_CALL = re.compile(
    r".*\.(wait|wait_for|notify|notify_all|task_done|gather)|.*(event|done)\.set"
)


def guard_role(node: cst.If, site: Site) -> Role | None:
    """For a removable `if` that has no `else` and ends by leaving."""
    if node.orelse:
        return None
    last = statements(node.body)[-1]
    aborts = isinstance(last, cst.Expr) and called_name(last.value).endswith(("abort", ".fail", "sys.exit"))
    if not (aborts or isinstance(last, cst.Raise | cst.Return | cst.Continue | cst.Break)):
        return None
    if not is_removable(site):
        return None
    # The words of a message say nothing reliable about the check.
    outcome = re.split("[\"']", site.code(last))[0]
    refusal: Role = "validation" if aborts or isinstance(last, cst.Raise) else "exit"
    return check_role(f"{site.code(node.test)}\n{outcome}") or refusal


def check_role(code: str) -> Role | None:
    if "isinstance(" in code.partition("\n")[0]:
        return None  # A check of type, whatever the type is called.
    return next((role for role, pattern in _CHECKS.items() if pattern.search(code)), None)


def call_of(node: cst.Expr) -> cst.Call | None:
    value = node.value.expression if isinstance(node.value, cst.Await) else node.value
    return value if isinstance(value, cst.Call) else None


def call_role(node: cst.Expr, site: Site) -> Role | None:
    """For a removable statement that is only a call, and does more than report."""
    call = call_of(node)
    if not call or is_output(call) or not is_removable(site):
        return None
    name = called_name(call)
    if _CHECKING_CALL.fullmatch(name) and (role := check_role(f"{name}(")):
        return role
    joins = name.endswith(".join") and all(argument.keyword for argument in call.args)
    if joins or _SYNCHRONISING_CALL.fullmatch(name) or (name.endswith(".release") and LOCK.search(name)):
        return "synchronise"
    if _CLOSING_CALL.fullmatch(name):
        return "close"
    return "validation" if _VALIDATING_CALL.fullmatch(name) else "other"
