"""Terminal views of the store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from calibrate.render.figures import place_of, span
from calibrate.render.plants import Nearby, diff_legend, judge_answer
from calibrate.render.precision import evidence_sentence
from calibrate.render.scorecard import scorecard
from calibrate.render.terminal import bar, heading, line, plant_lines
from calibrate.schema.listings import Hit, Pushed, ShownOutput, StoreStatus, Trend
from calibrate.schema.naming import reviewer_name
from calibrate.schema.report import FindingResult, Report
from calibrate.schema.stored import RecordState
from calibrate.system.text import amount, clip, count, percent


def trend_lines(trend: Trend) -> Iterator[Text]:
    runs, by_reviewer = trend.runs, defaultdict(list)
    for run in runs:
        by_reviewer[reviewer_name(run)].append(run)
    yield line(
        "Oldest first. Recall can be compared only on the same bugs, with the same judge."
        if runs
        else "No runs are stored."
    )
    for reviewer, own in by_reviewer.items():
        yield from heading(reviewer)
        for run in own:
            figures = (
                f" {percent(run.recall):>5} ({span(run.recall_interval)}) of {run.total}"
                if run.recall is not None
                else ""
            )
            if run.shared and run.shared.total != run.total:
                figures += f", {percent(run.shared.recall)} on the {run.shared.plants} shared since {run.shared.since}"
            figures += f", noise {amount(run.noise_per_review)}" if run.noise_per_review else ""
            judge = f", {clip(run.judge.model or run.judge.name, 24)}" if run.judge else ""
            yield line(
                f"  {run.run_id}  ",
                *bar(run.recall),
                figures,
                f"  {run.verdict}",
                (
                    f"  suite {(run.suite or '?')[:6]}{judge}{'' if run.in_store else ', from the record'}",
                    "dim",
                ),
            )
    yield from record_lines(trend.record)


def record_sentence(state: RecordState) -> str:
    if not state.last_sync:
        return "The record has not been synced."
    held = f"was read at commit {state.commit[:12]}" if state.commit else "holds no runs"
    return f"The record {state.remote} {held}; last synced {state.last_sync}."


def record_lines(state: RecordState | None) -> Iterator[Text]:
    if state:
        yield line((record_sentence(state), "dim"))
        if state.last_error:
            yield line((f"The last sync failed: {state.last_error}", "yellow"))


def status_lines(status: StoreStatus) -> Iterator[Text]:
    yield line(status.path)
    yield line(
        f"{count(status.runs, 'run')} ({status.unfinished} unfinished), "
        f"{count(status.cached_verdicts, 'cached verdict')}, {status.bytes / 1e6:.1f} MB"
    )
    if (record := status.record) and record.commit:
        others = f", and {count(record.other_files, 'other file')}" if record.other_files else ""
        yield line(f"{count(record.runs, 'run')} in the record{others}")
    yield from record_lines(record)


def pushed_lines(pushed: Pushed) -> Iterator[Text]:
    where = "is now" if pushed.added else "was already"
    yield line(f"Run {pushed.run_id} {where} in the record {pushed.remote}, at commit {pushed.commit[:12]}.")


def whole_run(report: Report) -> Iterator[Text]:
    yield from scorecard(report)
    nearby = Nearby(report)
    yield from heading(f"Every plant ({diff_legend(report.plants)})")
    for plant in report.plants:
        yield line((f"  {plant.status}{', optional' if plant.optional else ''}", "bold"))
        yield from plant_lines(plant)
        for finding, verdict in nearby(plant):
            yield _finding(finding)
            yield line((f"      judge: {judge_answer(verdict)}. {clip(verdict.reason, 500)}", "dim"))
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
            f"Cut after {count(len(hits), 'match', 'matches')}; raise --limit for more."
            if cut
            else "Nothing holds that phrase."
        )


def _finding(finding: FindingResult) -> Text:
    checked = f" ({clip(evidence_sentence(finding.assessment), 500)})" if finding.assessment else ""
    return line(
        "    ",
        (place_of(finding), "cyan"),
        f" {finding.triage or finding.outcome}{checked}: {clip(finding.text, 4000)}",
    )
