"""The scorecard."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from calibrate.render import words
from calibrate.render.notes import notes_on, with_status
from calibrate.render.precision import evidence_sentence, likely_bugs, precision_figure, span
from calibrate.schema.comparison import ChangedPlant
from calibrate.schema.ranking import UncaughtPlant
from calibrate.schema.report import PlantResult, Report
from calibrate.schema.scores import CategoryScore, GroupScore
from calibrate.system.text import clip, percent, printable
from mutants.plant import Plant

COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow", "empty": "yellow", "partial": "cyan"}
MARKS = {"pass": "✓", "fail": "✗", "inconclusive": "?"}
BAR_WIDTH = 16
MOST_SHOWN = 12
MOST_DIFF_LINES = 10


def line(*parts: str | tuple[str, str]) -> Text:
    """Parts are text, or (text, style). They are never markup, and never hold a control character."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((printable(text), style) for text, style in pairs))


def bar(share: float | None) -> tuple[tuple[str, str], ...]:
    filled = round((share or 0) * BAR_WIDTH)
    return ("█" * filled, "green"), ("░" * (BAR_WIDTH - filled), "dim")


def heading(title: str) -> Iterator[Text]:
    yield line()
    yield line((title, "bold"))


def scorecard(report: Report) -> Iterator[Text]:
    badge = (f" {words.LABELS[report.verdict]} ", f"bold reverse {COLOURS[report.verdict]}")
    verdict = line(badge, " ", (words.headline(report), "bold"))
    yield verdict
    if not report.reviews:
        return
    for gate in report.gates:
        yield line("  ", (MARKS[gate.result], COLOURS[gate.result]), " ", words.gate_sentence(gate))
    yield line()
    yield from (line((f"{name:<11}", "bold"), fact) for name, fact in words.facts(report).items())
    if report.per_suite:
        yield from _table("By suite", report.per_suite)
    yield from _table("By category", report.per_category)
    for title, groups in words.breakdowns(report).items():
        yield from _table(title, groups)
    yield from _misses(report)
    yield from _likely_bugs(report)
    yield from listed(
        "Findings with no place", [clip(f.text, 100) for f in report.findings if f.outcome == "unlocated"]
    )
    yield from listed(
        "Excluded plants", [f"{e.file}:{e.line}: {clip(e.reason, 200)}" for e in report.exclusions]
    )
    yield from listed("Warnings", list(report.warnings))
    yield from listed("What to do next", words.next_steps(report))
    yield from (line(), verdict)  # By now the first line has scrolled away.


def plant_lines(plant: Plant, left_out: bool = False) -> Iterator[Text]:
    yield _title(plant)
    for edit in plant.edits:
        if edit is not plant:
            yield line("    and ", (f"{edit.file}:{edit.line}", "cyan"))
        rows = words.short_diff(edit, MOST_DIFF_LINES)
        indent = min(
            (len(text) - len(text.lstrip()) for _, text in rows if text.strip() not in ("", "…")), default=0
        )
        for sign, text in rows:
            code = text if text == "…" else text[indent:][:160]
            yield line((f"    {sign} {code}", {"-": "red", "+": "green", " ": "dim"}[sign]))
    yield line((f"    {clip(plant.defect, 300)}", "dim"))
    yield from (line((f"    {note}", "yellow")) for note in notes_on(plant, left_out))


def more(total: int) -> Iterator[Text]:
    if total > MOST_SHOWN:
        yield line((f"  … and {total - MOST_SHOWN} more; --json has them all", "dim"))


def _title(plant: Plant) -> Text:
    commit = (
        f", in {plant.commit[:8]}" if isinstance(plant, PlantResult | ChangedPlant | UncaughtPlant) else ""
    )
    return line("  ", (f"{plant.file}:{plant.line}", "cyan"), f"  {plant.category}, {plant.proof}{commit}")


def _table(title: str, groups: Mapping[str, GroupScore]) -> Iterator[Text]:
    yield from heading(title)
    width = min(30, max(map(len, groups), default=0))
    for name, group in groups.items():
        precision = (
            precision_figure(group) if isinstance(group, CategoryScore) and group.precision_range else None
        )
        yield line(
            f"  {clip(name, 30):<{width}}  ",
            *bar(group.recall),
            f" {f'{group.caught}/{group.total}':>7} {percent(group.recall):>5}",
            (f"  ({span(group.recall_interval)})", "dim"),
            "" if precision is None else f"  precision {precision}",
        )


def _misses(report: Report) -> Iterator[Text]:
    nearby = words.Nearby(report)
    for status, title in (("missed", "Missed"), ("unjudged", "Could not be judged")):
        plants = with_status(report, status)
        if plants:
            yield from heading(f"{title} ({words.diff_legend(plant for plant, _ in plants)})")
        for plant, left_out in plants[:MOST_SHOWN]:
            yield from plant_lines(plant, left_out)
            for finding, verdict in nearby(plant)[:1]:
                yield line(("    reviewer: ", "dim"), clip(finding.text, 160))
                yield line(("    judge:    ", "dim"), clip(verdict.reason, 160))
        yield from more(len(plants))


def _likely_bugs(report: Report) -> Iterator[Text]:
    if found := likely_bugs(report):
        yield from heading("Likely real bugs in your code")
    for finding, where in found[:MOST_SHOWN]:
        yield line("  ", (where, "cyan"), (f"  {finding.id}", "dim"))
        yield line(f"    {clip(finding.text, 300)}")
        yield line(
            (f"    {clip(evidence_sentence(finding.assessment), 200)}" if finding.assessment else "", "dim")
        )
    yield from more(len(found))


def listed(title: str, items: list[str]) -> Iterator[Text]:
    if items:
        yield from heading(title)
        yield from (line(f"  • {item}") for item in items[:MOST_SHOWN])
        yield from more(len(items))
