"""A pull request comment."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from calibrate.render import compare, rank, summary
from calibrate.render.checks import Result
from calibrate.render.figures import change, place_of, span
from calibrate.render.markdown_text import bullets, diff_block, escape, fenced, table
from calibrate.render.noise import false_alarms
from calibrate.render.plants import misses_by_category, notes_on, tags_of, told
from calibrate.render.precision import likely_bugs
from calibrate.schema.comparison import Comparison
from calibrate.schema.failure import Failure
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.schema.scores import GroupScore
from calibrate.system.text import count, percent
from mutants.plant import Plant

# GitHub takes 65,536 characters; bytes are counted here, which is never fewer.
LIMIT_BYTES = 60_000
MOST_PLANTS = 20
_ORIGINS = {
    False: "Planted bugs were put in a throwaway copy; they are not in this pull request. "
    "Minus is the correct code, and plus the bug.",
    True: "Past bugs are from this repository's history, and were fixed since. "
    "Minus is the later fix, and plus the bug.",
}
_IMPORTED = "These bugs are comments of a public benchmark, each shown with the lines that it is on."


def markdown(result: Result) -> str:
    if isinstance(result, Failure):
        title = "### Reviewer calibration: could not measure"
        blocks: Iterable[str] = (
            title,
            "This is neither a pass nor a miss.",
            fenced(result.message[:4000], "text"),
        )
    elif isinstance(result, Ranking):
        blocks = _ranking(result)
    else:
        blocks = _run(result) if isinstance(result, Report) else _comparison(result)
    kept, room = [], LIMIT_BYTES
    for block in blocks:  # Whole blocks only, so that no fence or table is left open.
        room -= len(block.encode()) + 2
        if room < 0:
            kept.append("The rest is in the full report.")
            break
        kept.append(block)
    return "\n\n".join(kept) + "\n"


def _plants(title: str, plants: Sequence[tuple[Plant, bool]]) -> Iterator[str]:
    """Each plant comes with whether the reviewer left its file out."""
    shown, room = [], LIMIT_BYTES // 3
    for plant, left_out in plants[:MOST_PLANTS]:
        notes = "".join(f" {note}" for note in notes_on(plant, left_out))
        entry = (
            f"In {escape(f'{plant.file}:{plant.line}')} ({escape(tags_of(plant), 90)})."
            f"{notes}{f' {escape(plant.defect)}' if plant.is_imported else ''}\n\n{diff_block(plant)}"
        ) + "".join(f"\n\nAnd in {escape(f'{e.file}:{e.line}')}:\n\n{diff_block(e)}" for e in plant.also)
        room -= len(entry.encode())
        if room < 0:
            break
        shown.append(entry)
    if plants:
        rest = (
            [f"And {len(plants) - len(shown)} more in the full report."] if len(shown) < len(plants) else []
        )
        own = sorted({plant.in_commit for plant, _ in plants if not plant.is_imported})
        note = " ".join(_ORIGINS[past] for past in own) or _IMPORTED
        yield _folded(title, len(plants), note, *shown, *rest)


def _folded(title: str, number: int, *blocks: str) -> str:
    return "\n\n".join([f"<details><summary>{title} ({number})</summary>", *blocks, "</details>"])


def _recall_rows(groups: Mapping[str, GroupScore]) -> list[list[str]]:
    return [
        [name, f"{g.caught} of {g.total}", percent(g.recall), span(g.recall_interval)]
        for name, g in groups.items()
    ]


def _run(report: Report) -> Iterator[str]:
    yield f"### Reviewer calibration: {summary.LABELS[report.verdict].lower()}"
    yield f"**{escape(summary.headline(report))}**"
    if not report.reviews:
        return
    gates = sorted(report.gates, key=lambda gate: gate.result == "pass")
    yield bullets([f"{summary.MARKS[gate.result]} {summary.gate_sentence(gate)}" for gate in gates])
    yield _facts(summary.answers(report))
    if report.warnings:
        yield f"**Warnings**\n\n{bullets(report.warnings)}"
    yield from _plants("Missed", [each for own in misses_by_category(report).values() for each in own])
    if kinds := false_alarms(report):
        listed = (
            f"**{escape(title)}**\n\n{bullets([f'{place_of(each)}: {each.text}' for each in own[:3]])}"
            for title, own in kinds
        )
        yield _folded("False alarms", sum(len(own) for _, own in kinds), *listed)
    if found := likely_bugs(report):
        bugs = bullets([f"{where}: {finding.text}" for finding, where in found])
        yield _folded("Likely real bugs in your code", len(found), bugs)
    yield _facts(summary.facts(report))
    for title, groups in summary.breakdowns(report).items():
        head = [title.removeprefix("By ").capitalize(), "Caught", "Recall", "95% interval"]
        yield table(head, _recall_rows(groups))


def _facts(facts: Mapping[str, str]) -> str:
    return "\n".join(f"- **{name}:** {escape(fact, 1000)}" for name, fact in facts.items())


def _comparison(comparison: Comparison) -> Iterator[str]:
    yield f"### Reviewer comparison: {compare.badge(comparison).lower()}"
    yield f"**{escape(comparison.summary, 1000)}**"
    yield bullets(compare.changes(comparison))
    yield bullets(compare.names(comparison))
    yield table(["", "Old", "New"], compare.side_by_side(comparison))
    yield table(
        ["Category", "Plants", "Old", "New", "Change", "Verdict"],
        [
            [
                name,
                str(c.plants),
                percent(c.old_recall),
                percent(c.new_recall),
                change(c.recall_delta, c.recall_delta_interval),
                c.verdict,
            ]
            for name, c in comparison.per_category.items()
        ],
    )
    if comparison.warnings:
        yield f"**Warnings**\n\n{bullets(comparison.warnings, None)}"
    yield from _plants("Newly missed", [(p, p.not_reviewed) for p in told(comparison.newly_missed)])
    yield from _plants("Newly caught", [(p, False) for p in told(comparison.newly_caught)])


def _ranking(ranking: Ranking) -> Iterator[str]:
    yield f"### Reviewer ranking: {count(len(ranking.reviewers), 'reviewer')}"
    yield f"**{escape(ranking.summary, 1000)}**"
    letter = rank.letters(ranking)
    yield table(
        ["Rank", "Reviewer", *rank.figures(ranking.reviewers[0])],
        [
            [rank.place(ranking, row), f"{letter[row.label]}: {row.label}", *rank.figures(row).values()]
            for row in ranking.reviewers
        ],
        width=140,
    )
    for head, *rows in (rank.grid(ranking), rank.pair_rows(ranking)):
        if rows:
            yield table(head, rows)
    if ranking.pairs:
        yield f"The intervals of pairs are widened for their number. {escape(rank.together_sentence(ranking))}"
    if ranking.warnings:
        yield f"**Warnings**\n\n{bullets(ranking.warnings)}"
    yield from _plants("Caught by none", [(plant, False) for plant in told(ranking.none_caught)])


def comment_marker(key: str) -> str:
    return f"<!-- review-calibration {hashlib.sha256(key.encode()).hexdigest()[:12]} -->"
