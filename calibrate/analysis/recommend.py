"""Which reviewer to choose, and why, in a few plain sentences. Pure."""

from collections.abc import Sequence

from calibrate.analysis.paired import more_needed
from calibrate.analysis.standings import Standings
from calibrate.schema.ranking import RankedReviewer
from calibrate.system.text import dollars, duration, percent


def best_first(rows: Sequence[RankedReviewer]) -> list[int]:
    return sorted(range(len(rows)), key=lambda index: (rows[index].rank, -rows[index].recall))


def recommendation(rows: Sequence[RankedReviewer], standings: Standings) -> tuple[RankedReviewer, str]:
    """`rows` are in the order of `standings.bounds`."""
    # Failing on the hard cases must not win the choice, so those count against a reviewer here.
    # Of two that caught as many, the lighter leads.
    has_costs = all(row.cost_per_review is not None for row in rows)
    everyone = sorted(
        best_first(rows),
        key=lambda index: (
            rows[index].rank,
            -standings.bounds[index].floor,
            has_costs and rows[index].cost_per_review,
            rows[index].seconds_per_review,
        ),
    )
    # Recall alone rewards a reviewer that flags every line.
    best, *rivals = [index for index in everyone if not rows[index].failed_precision_gate] or everyone
    barred = [rows[index].label for index in everyone[: everyone.index(best)]]
    chosen, reason = _choice(rows, standings, best, rivals)
    why_not = (
        f" {' and '.join(barred)} caught as much or more, but failed a precision gate." if barred else ""
    )
    return rows[chosen], f"Choose {rows[chosen].label}: {reason}.{why_not}"


def _choice(
    rows: Sequence[RankedReviewer], standings: Standings, best: int, rivals: Sequence[int]
) -> tuple[int, str]:
    top, caught = rows[best], percent(rows[best].recall)
    if not rivals:
        return best, f"it caught {caught}, and there is no other to choose"
    near = [index for index in rivals if not standings.beats(best, index)]
    if not near:
        runner_up = max(rows[index].recall for index in rivals)
        return best, f"it caught {caught}, surely more than the next, at {percent(runner_up)}"
    by_cost = all(rows[index].cost_per_review is not None for index in (best, *near))
    is_lighter = _is_cheaper if by_cost else _is_faster
    lighter = sorted(
        (index for index in near if is_lighter(rows[index], top)),
        key=lambda index: (by_cost and rows[index].cost_per_review, rows[index].seconds_per_review),
    )
    price = dollars if by_cost else duration

    def prices(row: RankedReviewer) -> str:
        own, other = (each.cost_per_review if by_cost else each.seconds_per_review for each in (row, top))
        return f"{price(own)} a review against {price(other)}"

    for index in lighter:
        if standings.is_no_worse(index, best):
            return index, (
                f"it is the {'cheapest' if by_cost else 'fastest'} that is no worse than the best, {top.label}. "
                f"It caught {percent(rows[index].recall)} against {caught}, for {prices(rows[index])}"
                + ("" if by_cost else "; not all report a cost")
            )
    lead = f"it caught {caught}, and no other caught more bugs"
    if not lighter:
        names = " and ".join(rows[index].label for index in near)
        return best, (
            f"{lead}. It cannot be told from {names}, "
            f"{'which is' if len(near) == 1 else 'which are'} {'no cheaper' if by_cost else 'not surely faster'}"
        )
    rival, change = rows[lighter[0]], standings.lead(lighter[0], best)
    more = more_needed(change, standings.margin) if change.verdict == "inconclusive" else None
    return best, (
        f"{lead}. {rival.label} ({percent(rival.recall)}) takes {prices(rival)} and may be as good, but that is "
        "not shown" + (f"; about {more:,} more plants would settle it" if more else "")
    )


def _is_cheaper(one: RankedReviewer, other: RankedReviewer) -> bool:
    return (one.cost_per_review or 0) < (other.cost_per_review or 0)


def _is_faster(one: RankedReviewer, other: RankedReviewer) -> bool:
    """Times vary with the machine and the hour, so only a clear gap counts."""
    own, theirs = one.seconds_interval, other.seconds_interval
    return bool(
        own and theirs and own[1] < theirs[0] and one.seconds_per_review < 0.8 * other.seconds_per_review
    )
