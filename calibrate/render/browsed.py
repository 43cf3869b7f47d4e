"""Terminal views of the store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from calibrate.records.naming import reviewer_name
from calibrate.records.report import FindingResult, Report
from calibrate.records.stored import Hit, RunSummary, ShownOutput
from calibrate.render import words
from calibrate.render.precision import evidence_sentence, span
from calibrate.render.terminal import bar, heading, line, plant_lines, scorecard
from calibrate.system.text import clip, percent


def trend_lines(runs: Sequence[RunSummary]) -> Iterator[Text]:
    by_reviewer = defaultdict(list)
    for run in runs:
        by_reviewer[reviewer_name(run)].append(run)
    yield line(
        "Oldest first. Recall can be compared only within one suite and judge."
        if runs
        else "No runs are stored."
    )
    for reviewer, own in by_reviewer.items():
        yield from heading(reviewer)
        for run in own:
            figures = (
                f" {percent(run.recall):>5} ({span(run.recall_interval)}) of {run.total}" if run.total else ""
            )
            judge = f", {clip(run.judge.model or run.judge.name, 24)}" if run.judge else ""
            yield line(
                f"  {run.run_id}  ",
                *bar(run.recall),
                figures,
                f"  {run.verdict}",
                (f"  suite {(run.suite or '?')[:6]}{judge}", "dim"),
            )


def whole_run(report: Report) -> Iterator[Text]:
    yield from scorecard(report)
    nearby = words.Nearby(report)
    yield from heading(f"Every plant ({words.diff_legend(report.plants)})")
    for plant in report.plants:
        yield line((f"  {plant.status}", "bold"))
        yield from plant_lines(plant)
        for finding, verdict in nearby(plant):
            yield _finding(finding)
            yield line((f"      judge: {words.answer(verdict)}. {clip(verdict.reason, 500)}", "dim"))
    if others := [finding for finding in report.findings if not finding.verdicts]:
        yield from heading("Findings near no plant")
        yield from map(_finding, others)


def output_lines(outputs: Sequence[ShownOutput]) -> Iterator[Text]:
    for each in outputs:
        ended = "" if each.exit_code is None else f", exit code {each.exit_code}"
        yield from heading(f"Review {each.review}, of {each.commit[:12]}{ended}")
        yield line(each.text.rstrip() or ("(nothing)", "dim"))
        if each.log.strip():
            yield line((f"stderr:\n{each.log.rstrip()}", "dim"))


def hit_lines(hits: Sequence[Hit], cut: bool) -> Iterator[Text]:
    for hit in hits:
        yield line(
            f"{hit.run} {hit.commit[:12]} {hit.kind} ", (f"{hit.file or 'unlocated'}:{hit.line or 0}", "cyan")
        )
        yield line(f"    {clip(hit.excerpt, 240)}")
    if cut or not hits:
        yield line(
            f"Cut after {len(hits)} matches; raise --limit for more." if cut else "Nothing holds that phrase."
        )


def _finding(finding: FindingResult) -> Text:
    checked = f" ({clip(evidence_sentence(finding.assessment), 500)})" if finding.assessment else ""
    return line(
        "    ",
        (words.place_of(finding), "cyan"),
        f" {finding.triage or finding.outcome}{checked}: {clip(finding.text, 4000)}",
    )
