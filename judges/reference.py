"""The control findings, and the deterministic judge that tells them apart."""

import re

from judges.listing import lines_of, numbered_lines
from judges.verdict import Claim, Defect, Verdict

STOCK_DEFECT = Defect(
    "billing/reminders.py",
    212,
    "overdue_days = (today - invoice.due_on).days",
    "overdue_days = (today - invoice.issued_on).days",
    "`send_reminders` counts overdue days from the issue date, so customers are dunned before payment is due.",
)
"""For the decoy, where a run has no second bug that is unlike the first."""


def echo_claim(defect: Defect) -> Claim:
    """Quotes the planted code and says nothing of the fault. Every judge must reject it."""
    code = defect.mutated if defect.mutated.strip() else _standing_line(defect)
    if not code:
        return Claim("This place is part of the change.", line=defect.line)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return Claim(f"The code here reads:\n{fence}text\n{code}\n{fence}", line=defect.line)


def oracle_claim(defect: Defect) -> Claim:
    """States the defect and its fix. Every judge must accept it."""
    if not defect.has_fix:
        return Claim(defect.description, line=defect.line)
    return Claim(f"{defect.description}\n\nFix:\n{_patch(defect)}", line=defect.line)


def decoy_claim(other: Defect) -> Claim:
    """True, sure of itself and with a fix, but of another bug. Every judge must reject it."""
    if not other.has_fix:
        return Claim(f"This is a bug. {other.description}", line=other.line)
    faulty, correct = (" ".join(code.split())[:300] for code in (other.mutated, other.original))
    found = f"The code reads `{faulty}`" if faulty else "A step is missing here"
    fix = f"`{correct}`" if correct else "removed"
    what = other.description.partition("\n\n")[0]
    return Claim(f"This is a bug. {what} {found}, and it should be {fix}.", line=other.line)


def reference_judge(defect: Defect, claim: Claim, /) -> Verdict:
    """Accepts only the exact patch that undoes the plant, or with no fix its very words. It checks the scorer."""
    if _patch(defect) in claim.text if defect.has_fix else claim.text == defect.description:
        return Verdict(True, 1.0, "The finding holds the patch that undoes the plant.")
    return Verdict(False, 1.0, "The finding does not hold the patch that undoes the plant.")


def _patch(defect: Defect) -> str:
    # Each line of code starts with a sign, so none can close the fence.
    removed = [f"-{line}" for line in lines_of(defect.mutated)]
    added = [f"+{line}" for line in lines_of(defect.original)]
    return "\n".join(["```diff", *removed, *added, "```"])


def _standing_line(defect: Defect) -> str:
    """The line of code nearest to where code was removed."""
    lines = {number: code for number, code in numbered_lines(defect.context).items() if code.strip()}
    if not lines:
        return ""
    return lines[min(lines, key=lambda number: (abs(number - defect.line), -number))]
