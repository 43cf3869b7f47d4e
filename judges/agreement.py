"""How well a judge's answers agree with labels."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Confusion:
    true_accepts: int
    false_accepts: int
    true_rejects: int
    false_rejects: int

    @classmethod
    def of(cls, rows: Sequence[tuple[bool, bool | None]]) -> "Confusion":
        """Rows are (label, answer); those with no answer are left out."""
        cells = ((True, True), (False, True), (False, False), (True, False))
        return cls(*(rows.count(cell) for cell in cells))

    @property
    def n(self) -> int:
        return self.true_accepts + self.false_accepts + self.true_rejects + self.false_rejects

    @property
    def agreement(self) -> float | None:
        return _share(self.true_accepts + self.true_rejects, self.n)

    @property
    def false_accept_rate(self) -> float | None:
        return _share(self.false_accepts, self.false_accepts + self.true_rejects)

    @property
    def false_reject_rate(self) -> float | None:
        return _share(self.false_rejects, self.false_rejects + self.true_accepts)

    @property
    def kappa(self) -> float | None:
        """Cohen's: agreement beyond what the two would reach by chance."""
        labelled, accepted = self.true_accepts + self.false_rejects, self.true_accepts + self.false_accepts
        by_chance = labelled * accepted + (self.n - labelled) * (self.n - accepted)
        return _share(self.n * (self.true_accepts + self.true_rejects) - by_chance, self.n**2 - by_chance)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
