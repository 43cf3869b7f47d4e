"""A past bug's category and its sentence for the judge, made by rules."""

from dataclasses import dataclass

from calibrate.history.commit_message import gist
from calibrate.history.fix import Fix
from calibrate.proving.runners.runner import FailedTest
from calibrate.system.redaction import redact
from calibrate.system.text import clip
from mutants.catalogue import OTHER
from mutants.fixes.shape import category_of
from mutants.plant import BugSeverity

_FAULTS = {
    "security": "hostile input can do harm",
    "concurrency": "threads or tasks can interfere",
    "resource-leak": "a resource is left open",
    "error-handling": "an error is handled wrongly",
    "missing-validation": "invalid input is not rejected",
    "null-handling": "a missing value is handled wrongly",
    "off-by-one": "an index, count or bound is out by one",
    "logic-inversion": "a test or flag is inverted",
    "wrong-operator": "the wrong operator is used",
    "wrong-variable": "the wrong variable is used",
    "unhandled-case": "one kind of input is not handled",
    "wrong-condition": "code runs for the wrong cases",
    "stale-state": "state is not kept up to date",
    "control-flow": "steps run in the wrong order or end at the wrong point",
    "missing-call": "a step is left out",
    "wrong-function": "the wrong function is called",
    "wrong-literal": "a string, pattern or number is wrong",
    "wrong-argument": "a call gets the wrong arguments",
    "unwanted-step": "something is done that should not be",
    OTHER: "there is a bug",
}


@dataclass(frozen=True)
class Description:
    category: str
    defect: str
    severity: BugSeverity | None = None
    severity_reason: str | None = None
    hunks: tuple[int, ...] = ()
    """Those of the fix that it is about, counted from 1; empty for all."""


def describe(fix: Fix, failure: FailedTest | None) -> Description:
    said = clip(redact(gist(fix.subject, fix.message)), 400)
    summary, test = (failure.summary, failure.test.rpartition("::")[2]) if failure else ("", "")
    category = "security" if fix.is_security else category_of(fix.hunks, summary, f"{said} {test}")
    *others, last = dict.fromkeys(f"`{hunk.unit.name}`" for hunk in fix.hunks)
    names = f"{', '.join(others)} and {last}" if others else last
    sentences = [f"In {names}, {_FAULTS[category]}."]
    if said:
        sentences.append(f'Its fix says: "{said}".')
    if failure:
        sentences.append(f"With the bug, `{clip(test, 100)}` fails ({summary}).")
    return Description(category, " ".join(sentences))
