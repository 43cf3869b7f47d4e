"""The terminal view of a run."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from calibrate.render import summary
from calibrate.render.figures import place_of, span
from calibrate.render.noise import false_alarms
from calibrate.render.plants import Nearby, diff_legend, misses_by_category, told_findings, with_status
from calibrate.render.precision import evidence_sentence, likely_bugs
from calibrate.render.terminal import MOST_SHOWN, bar, heading, line, listed, more, plant_lines
from calibrate.schema.report import Report
from calibrate.schema.scores import GroupScore
from calibrate.system.text import clip, percent

COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow", "empty": "yellow", "partial": "cyan"}
EXAMPLES = 2


def scorecard(report: Report) -> Iterator[Text]:
    badge = (f" {summary.LABELS[report.verdict]} ", f"bold reverse {COLOURS[report.verdict]}")
    verdict = line(badge, " ", (summary.headline(report), "bold"))
    yield verdict
    if not report.reviews or report.stopped_early:
        return
    for gate in report.gates:
        yield line("  ", (summary.MARKS[gate.result], COLOURS[gate.result]), " ", summary.gate_sentence(gate))
    yield line()
    yield from _facts(summary.answers(report))
    yield from _misses(report)
    yield from _false_alarms(report)
    yield from _likely_bugs(report)
    yield from heading("This run")
    yield from _facts(summary.facts(report))
    for title, groups in summary.breakdowns(report).items():
        yield from _table(title, groups)
    yield from listed(
        "Findings with no place",
        [clip(f.text, 100) for f in told_findings(report) if f.outcome == "unlocated"],
    )
    yield from listed(
        "Excluded plants", [f"{e.file}:{e.line}: {clip(e.reason, 200)}" for e in report.exclusions]
    )
    yield from listed("Warnings", report.warnings)
    yield from listed("What to do next", summary.next_steps(report))
    yield from (line(), verdict)  # By now the first line has scrolled away.


def _facts(facts: Mapping[str, str]) -> Iterator[Text]:
    return (line((f"{name:<11}", "bold"), fact) for name, fact in facts.items())


def _table(title: str, groups: Mapping[str, GroupScore]) -> Iterator[Text]:
    yield from heading(title)
    width = min(30, max(map(len, groups), default=0))
    for name, group in groups.items():
        yield line(
            f"  {clip(name, 30):<{width}}  ",
            *bar(group.recall),
            f" {f'{group.caught}/{group.total}':>7} {percent(group.recall):>5}",
            (f"  ({span(group.recall_interval)})", "dim"),
        )


def _misses(report: Report) -> Iterator[Text]:
    nearby, by_category = Nearby(report), misses_by_category(report)
    missed = [each for own in by_category.values() for each in own]
    for title, plants in (("Missed", missed), ("Could not be judged", with_status(report, "unjudged"))):
        if plants:
            yield from heading(f"{title} ({diff_legend(plant for plant, _ in plants)})")
        for plant, left_out in plants[:MOST_SHOWN]:
            if plants is missed and plant is by_category[plant.category][0][0]:
                yield line((f" {plant.category} ({len(by_category[plant.category])})", "bold"))
            yield from plant_lines(plant, left_out)
            for finding, verdict in nearby(plant)[:1]:
                yield line(("    reviewer: ", "dim"), clip(finding.text, 160))
                yield line(("    judge:    ", "dim"), clip(verdict.reason, 160))
        yield from more(len(plants))


def _false_alarms(report: Report) -> Iterator[Text]:
    if kinds := false_alarms(report):
        yield from heading("False alarms")
    for title, findings in kinds:
        yield line((f" {title}", "bold"))
        for finding in findings[:EXAMPLES]:
            yield line("  ", (place_of(finding), "cyan"), f"  {clip(finding.text, 160)}")
            if finding.assessment and finding.noise != "repeat":
                yield line((f"    {clip(evidence_sentence(finding.assessment), 200)}", "dim"))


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
