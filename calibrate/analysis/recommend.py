"""Which reviewer to choose, and why, in a few plain sentences. Pure."""

from collections.abc import Sequence

from calibrate.analysis.noise_change import noise_change
from calibrate.analysis.paired import more_needed
from calibrate.analysis.standings import Standings
from calibrate.schema.ranking import RankedReviewer
from calibrate.scoring.noise import RunNoise
from calibrate.system.text import amount, dollars, duration, percent


def best_first(rows: Sequence[RankedReviewer]) -> list[int]:
    return sorted(range(len(rows)), key=lambda index: (rows[index].rank, -rows[index].recall))


def recommendation(
    rows: Sequence[RankedReviewer], standings: Standings, noise: Sequence[RunNoise]
) -> tuple[str | None, str]:
    """A label, if any may be chosen, and the reason. `rows` and `noise` are in the order of `standings.bounds`."""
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
    why_not = {index: f"{rows[index].label} {why}" for index in everyone if (why := rows[index].ruled_out)}
    fit = [index for index in everyone if index not in why_not]
    if not fit:
        return None, f"Choose none of these: {'; '.join(why_not.values())}."

    def is_noisier(one: int, other: int) -> bool:
        change = noise_change(noise[other].assuming(True), noise[one].assuming(False))
        return change is not None and change.is_suspect

    # Among those that catch as much, noise decides before cost does.
    floors = [each.floor for each in standings.bounds]
    level = [i for i in fit if floors[i] >= floors[fit[0]] or standings.is_no_worse(i, fit[0])]
    quiet = [one for one in level if not any(is_noisier(one, other) for other in level if other != one)]
    quiet = quiet or level
    for index in {*level} - {*quiet}:
        why_not[index] = f"{rows[index].label} is noisier ({amount(rows[index].noise_per_review)} a review)"
    rivals = [index for index in fit[1:] if index != quiet[0] and index not in why_not]
    chosen, reason = _choice(rows, standings, quiet[0], rivals, quiet)
    passed_over = [why_not[index] for index in everyone[: everyone.index(chosen)] if index in why_not]
    others = f" Of those that caught as much or more, {'; '.join(passed_over)}." if passed_over else ""
    return rows[chosen].label, f"Choose {rows[chosen].label}: {reason}.{others}"


def _choice(
    rows: Sequence[RankedReviewer],
    standings: Standings,
    best: int,
    rivals: Sequence[int],
    quiet: Sequence[int],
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
        if index in quiet and standings.is_no_worse(index, best):
            return index, (
                f"it is the {'cheapest' if by_cost else 'fastest'} that is no worse than the best, {top.label}. "
                f"It caught {percent(rows[index].recall)} against {caught}, for {prices(rows[index])}"
                + ("" if by_cost else "; not all report a cost")
            )
    lead = f"it caught {caught}, and no other that is fit to choose caught more"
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
