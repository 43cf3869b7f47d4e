"""The categories of plants, and a choice among them and the operators."""

from dataclasses import dataclass

CATEGORIES = (
    "off-by-one",
    "logic-inversion",
    "null-handling",
    "wrong-operator",
    "wrong-variable",
    "wrong-argument",
    "missing-call",
    "error-handling",
    "control-flow",
    "resource-leak",
    "concurrency",
    "security",
)
"""Those that operators plant."""

OTHER = "other"

DEFINITIONS = {
    "security": "Hostile input can inject code, reach other data or pass a check of rights.",
    "concurrency": "Threads or tasks interfere: the fix adds or moves a lock or an `await`.",
    "resource-leak": "A file, connection or the like stays open: the fix closes it.",
    "error-handling": "An error escapes, is swallowed or has the wrong type: the fix changes what is caught, or "
    "which error is raised.",
    "missing-validation": "Invalid input is accepted or fails obscurely: the fix adds or tightens a check that "
    "raises an error.",
    "null-handling": "`None` or null is used as a value, or confused with empty or zero: the fix is a test or a "
    "default for it.",
    "off-by-one": "An index, count or bound is out by one: the fix is `+ 1`, `<=` for `<`, or the like.",
    "logic-inversion": "A test or flag is the opposite of what is meant: the fix only negates it.",
    "wrong-operator": "The fix only puts one operator for another, such as `and` for `or`.",
    "wrong-variable": "The fix only puts one variable or attribute for another that was at hand.",
    "unhandled-case": "One kind of input needs treatment of its own and gets none: the fix adds a branch or an "
    "early exit for it, or an entry to a list or table of cases.",
    "wrong-condition": "Code that was there runs for the wrong cases: the fix changes its condition, or puts it "
    "under one.",
    "stale-state": "An attribute, cache or shared object is not set, updated, reset or copied: the fix adds that.",
    "control-flow": "The right steps run in the wrong order, or a loop or function ends too early or too late: "
    "the fix moves code, or changes a `return`, `break` or `continue`.",
    "missing-call": "A step is left out for all input, such as escaping, converting or flushing: the fix adds the "
    "call.",
    "wrong-function": "The wrong function, method or class is used: the fix calls another in its place.",
    "wrong-literal": "A string, regular expression or number in the code is wrong: the fix edits it.",
    "wrong-argument": "The right function is called with an argument missing, extra or wrong: the fix changes "
    "what is passed.",
    "unwanted-step": "The code does something that it should not do at all: the fix only removes it.",
    OTHER: "None of these fits, as when the fix computes the result in a new way.",
}
"""Every category that a past bug can have. Where two fit, the earlier wins."""


class BadOperator(Exception):
    """An installed operator cannot be loaded, or raised."""


@dataclass(frozen=True)
class Selection:
    """The operators to use; an empty field allows all."""

    categories: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()

    def allows(self, category: str, operator: str) -> bool:
        return category in (self.categories or [category]) and operator in (self.operators or [operator])
