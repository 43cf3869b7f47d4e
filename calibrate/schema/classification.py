"""The result of `classify`."""

from typing import Literal

from calibrate.schema.finding import Usage
from mutants.record import Record


class RuleRow(Record):
    rule: str
    """Its name."""
    verdict: Literal["holds", "broken"] | None
    """Null when the model gave no valid answer; `reason` then says why."""
    certainty: float | None
    reason: str


class Classification(Record):
    verdict: Literal["holds", "broken"]
    """`holds` only when every rule does."""
    rows: tuple[RuleRow, ...]
    base: str
    head: str
    model: str
    usage: Usage
