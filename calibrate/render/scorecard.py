"""The terminal view of a run."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from calibrate.render import summary
from calibrate.render.figures import span
from calibrate.render.plants import Nearby, diff_legend, with_status
from calibrate.render.precision import evidence_sentence, likely_bugs, precision_figure
from calibrate.render.terminal import MOST_SHOWN, bar, heading, line, listed, more, plant_lines
from calibrate.schema.report import Report
from calibrate.schema.scores import CategoryScore, GroupScore
from calibrate.system.text import clip, percent

COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow", "empty": "yellow", "partial": "cyan"}


def scorecard(report: Report) -> Iterator[Text]:
    badge = (f" {summary.LABELS[report.verdict]} ", f"bold reverse {COLOURS[report.verdict]}")
    verdict = line(badge, " ", (summary.headline(report), "bold"))
    yield verdict
    if not report.reviews:
        return
    for gate in report.gates:
        yield line("  ", (summary.MARKS[gate.result], COLOURS[gate.result]), " ", summary.gate_sentence(gate))
    yield line()
    yield from (line((f"{name:<11}", "bold"), fact) for name, fact in summary.facts(report).items())
    if report.per_suite:
        yield from _table("By suite", report.per_suite)
    yield from _table("By category", report.per_category)
    for title, groups in summary.breakdowns(report).items():
        yield from _table(title, groups)
    yield from _misses(report)
    yield from _likely_bugs(report)
    yield from listed(
        "Findings with no place", [clip(f.text, 100) for f in report.findings if f.outcome == "unlocated"]
    )
    yield from listed(
        "Excluded plants", [f"{e.file}:{e.line}: {clip(e.reason, 200)}" for e in report.exclusions]
    )
    yield from listed("Warnings", report.warnings)
    yield from listed("What to do next", summary.next_steps(report))
    yield from (line(), verdict)  # By now the first line has scrolled away.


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
    nearby = Nearby(report)
    for status, title in (("missed", "Missed"), ("unjudged", "Could not be judged")):
        plants = with_status(report, status)
        if plants:
            yield from heading(f"{title} ({diff_legend(plant for plant, _ in plants)})")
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
