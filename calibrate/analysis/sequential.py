"""A group-sequential test: a comparison is looked at three times before the end, and stops when it is sure. Pure.

Each look is one more chance of a wrong verdict, so it asks for more confidence than the last one, which is `compare`'s
own. A wrong pass is the graver fault, and gets O'Brien and Fleming's bounds. A regression gets flatter ones, since that
is where the reviews are saved. `benchmarks/simulate_stopping.py` measures the error rates of the whole.
"""

from collections.abc import Callable, Sequence
from math import ceil
from random import Random
from typing import NamedTuple, Protocol, TypeVar

from calibrate.schema.comparison import ChangeVerdict


class Look(NamedTuple):
    share: float
    """Of the groups of reviews."""
    to_fail: float
    """The confidence that `regressed` needs; likewise `to_pass` for `no-worse`."""
    to_pass: float


LOOKS = (Look(0.25, 0.998, 0.9999), Look(0.5, 0.99, 0.996), Look(0.75, 0.99, 0.99))
# Fewer say too little of how commits differ.
LEAST_GROUPS = 5


class _Compared(Protocol):
    @property
    def verdict(self) -> ChangeVerdict: ...

    @property
    def noise_verdict(self) -> ChangeVerdict | None: ...


Compared = TypeVar("Compared", bound=_Compared)


def stages(groups: Sequence[str], seed: str) -> list[tuple[list[str], Look | None]]:
    """The groups in a random order, cut where the looks are. The last stage has no look."""
    order = sorted(set(groups))
    Random(seed).shuffle(order)
    ends = {ceil(look.share * len(order)): look for look in LOOKS}
    cuts = [end for end in ends if LEAST_GROUPS <= end < len(order)]
    return [
        (order[start:end], ends[end] if end else None)
        for start, end in zip([0, *cuts], [*cuts, None], strict=True)
    ]


def sure_at(look: Look, compared: Callable[[float], Compared]) -> Compared | None:
    """The comparison, if the run may stop here. `compared` makes it at a confidence."""
    result = compared(look.to_fail)
    if result.verdict != "no-worse":
        return result if result.verdict == "regressed" else None
    result = compared(look.to_pass)
    # The remaining reviews could still show more noise, unless that is ruled out too.
    return result if result.verdict == result.noise_verdict == "no-worse" else None
