"""A ranking, in words and tables that every format shares, and in the terminal."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from calibrate.render.figures import change, letter_for, span, unit_costs, with_interval
from calibrate.render.plants import diff_legend, told
from calibrate.render.precision import precision_figure
from calibrate.render.terminal import MOST_SHOWN, heading, line, listed, more, plant_lines
from calibrate.schema.ranking import RankedPair, RankedReviewer, Ranking
from calibrate.system.text import amount, clip, count, dollars, duration, percent, printable

Rows = list[list[str]]
"""The first is the head."""


def letters(ranking: Ranking) -> dict[str, str]:
    return {row.label: letter_for(index) for index, row in enumerate(ranking.reviewers)}


def place(ranking: Ranking, row: RankedReviewer) -> str:
    is_shared = sum(other.rank == row.rank for other in ranking.reviewers) > 1
    return f"{row.rank}, shared" if is_shared else str(row.rank)


def figures(row: RankedReviewer) -> dict[str, str]:
    failed = f"; {row.failed_reviews} of {row.review_count} reviews failed" if row.failed_reviews else ""
    elsewhere = f"; {row.caught_elsewhere} away from the bug's lines" if row.caught_elsewhere else ""
    cost = with_interval(row.cost_per_review, row.cost_interval, dollars) + ", estimated" * row.cost_estimated
    return {
        "Recall": with_interval(row.recall, row.recall_interval, percent) + elsewhere + failed,
        "Noise a review": amount(row.noise_per_review),
        "Precision": precision_figure(row) + (", failed its gate" if row.failed_precision_gate else ""),
        "Strict": with_interval(row.precision, row.precision_interval, percent),
        "Findings a review": f"{row.findings_per_review:.1f}",
        **unit_costs(row),
        **({"Cost a review": cost} if row.cost_interval else {}),
        "Time a review": with_interval(row.seconds_per_review, row.seconds_interval, duration),
    }


def grid(ranking: Ranking) -> Rows:
    def cell(row: RankedReviewer, name: str) -> str:
        score = row.per_category[name]
        return f"{percent(score.recall)} ({score.caught}/{score.total})"

    names = ranking.reviewers[0].per_category
    body = ([name, *(cell(row, name) for row in ranking.reviewers)] for name in names)
    return [["Category", *letters(ranking).values()], *body]


def pair_verdict(pair: RankedPair, letter: dict[str, str]) -> str:
    return f"{letter[pair.better]} catches more" if pair.better else "not told apart"


def pair_rows(ranking: Ranking) -> Rows:
    letter = letters(ranking)
    body = (
        [
            f"{letter[pair.first]} over {letter[pair.second]}",
            change(pair.recall_delta, pair.recall_delta_interval),
            pair_verdict(pair, letter),
            f"{percent(pair.together.recall)} ({pair.together.gain * 100:+.0f} points)",
        ]
        for pair in ranking.pairs
    )
    return [["Pair", "Lead in recall", "Verdict", "Together"], *body]


def together_sentence(ranking: Ranking) -> str:
    """Empty for one reviewer."""
    union, letter = ranking.all_together, letters(ranking)
    if not union or not ranking.pairs:
        return ""
    best = max(ranking.pairs, key=lambda pair: pair.together.recall)
    two = (
        f"The best two together are {letter[best.first]} and {letter[best.second]}, at "
        f"{percent(best.together.recall)}. "
    )
    return (
        f"{two if len(letter) > 2 else ''}All together catch {percent(union.recall)} "
        f"({span(union.recall_interval)}); all missed {count(len(ranking.none_caught), 'plant')}."
    )


def ranking_lines(ranking: Ranking) -> Iterator[Text]:
    verdict = line((ranking.summary, "bold green" if ranking.recommended else "bold yellow"))
    yield verdict
    letter = letters(ranking)
    for row in ranking.reviewers:
        yield line()
        yield line((f"{letter[row.label]}  {row.label}", "bold"), f"  rank {place(ranking, row)}")
        yield from (line(f"  {name:<19}{figure}") for name, figure in figures(row).items())
        if row.ruled_out:
            yield line((f"  Ruled out: it {row.ruled_out}", "red"))
    yield from heading("Recall by category")
    yield from _columns(grid(ranking))
    if ranking.pairs:
        yield from heading("Pairs, with intervals widened for their number")
        yield from _columns(pair_rows(ranking))
        yield line(f"  {together_sentence(ranking)}")
    if plants := told(ranking.none_caught):
        yield from heading(f"Caught by none ({diff_legend(plants)})")
        yield from (row for plant in plants[:MOST_SHOWN] for row in plant_lines(plant))
        yield from more(len(plants))
    yield from listed("Warnings", ranking.warnings, cut=False)
    yield from (line(), verdict)  # By now the first line has scrolled away.


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[Text]:
    cells = [[printable(clip(cell, 30)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        yield line((f"  {'  '.join(map(set_cell_size, row, widths))}".rstrip(), "" if number else "dim"))
