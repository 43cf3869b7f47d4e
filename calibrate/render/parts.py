"""Terminal views of a parsed review and of a judge's check."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from calibrate.render.plan import drop_sentence
from calibrate.render.precision import evidence_sentence
from calibrate.render.terminal import MOST_SHOWN, heading, line, listed, more
from calibrate.render.words import place_of, spending
from calibrate.schema.decision import Unmatched
from calibrate.schema.finding import Finding, Reading
from calibrate.schema.forecast import Forecast
from calibrate.schema.judge_check import Accepted, AssessorCheck, JudgeCheck
from calibrate.system.text import clip, count, percent


def forecast_lines(forecast: Forecast) -> Iterator[Text]:
    reviews, plants = count(forecast.reviews, "review"), count(forecast.plants, "plant")
    calls = (
        f"about {forecast.judge_calls} judge calls" if forecast.judge_calls else "no judge calls to pay for"
    )
    yield line(("The set-up is in order. Nothing was reviewed or judged.", "bold"))
    if forecast.reviews or not forecast.plants:
        yield line(f"  {reviews} of {plants} in {count(forecast.commits, 'commit')}")
    yield line(f"  {calls} ({forecast.judge.model or forecast.judge.name})")
    if forecast.assessor_calls is not None:
        more_calls = ", and one for each finding that identifies no plant" if forecast.reviews else ""
        yield line(f"  {count(forecast.assessor_calls, 'assessor call')}{more_calls}")
    if forecast.reviews or not forecast.plants:
        yield line(f"  {drop_sentence(forecast.smallest_drop)}")


def reading_lines(reading: Reading, findings: Sequence[Finding]) -> Iterator[Text]:
    spent = spending(reading.usage)
    yield line(
        (f"{count(len(findings), 'finding')}, read as {reading.format}", "bold"),
        f" by {reading.reader}" if reading.reader else "",
        f"; {spent}" if spent else "",
    )
    for finding in findings:
        yield line("  ", (place_of(finding), "cyan"), f"  {finding.severity or ''}".rstrip())
        yield line(f"    {clip(finding.text, 300)}")
        if finding.fix:
            yield line(("    fix: ", "dim"), clip(finding.fix, 200))


def groups_in(findings: Sequence[Unmatched]) -> list[list[Unmatched]]:
    return [list(group) for _, group in groupby(findings, lambda finding: finding.group)]


def pending_lines(findings: Sequence[Unmatched]) -> Iterator[Text]:
    groups = groups_in(findings)
    fewer = f", which take {count(len(groups), 'decision')}" if len(groups) < len(findings) else ""
    yield line((f"{count(len(findings), 'finding')} pending{fewer}", "bold"))
    for finding, *alike in groups:
        yield from finding_lines(finding, alike, 300)


def finding_lines(finding: Unmatched, alike: Sequence[Unmatched], width: int) -> Iterator[Text]:
    """Placed in the commit's own lines, which are what the reader can open."""
    place = place_of(finding.model_copy(update={"line": finding.commit_line, "end_line": None}))
    notes = [finding.severity, f"commit {finding.commit[:8]}", "reproduced" if finding.reproduced else None]
    notes.append("near a plant, so it may be about planted code" if finding.verdicts else None)
    yield line((finding.id, "bold"), "  ", (place, "cyan"), (f"  {', '.join(filter(None, notes))}", "dim"))
    yield line(f"    {clip(finding.text, width)}")
    if finding.assessment:
        yield line((f"    {clip(evidence_sentence(finding.assessment), width)}", "dim"))
    for other in alike:
        yield line((f"    also {other.id}: {clip(other.text, width // 3)}", "dim"))


def judge_check_lines(check: JudgeCheck) -> Iterator[Text]:
    kappa = "n/a" if check.kappa is None else f"{check.kappa:.2f}"
    yield line(
        (f"The judge agrees with {percent(check.agreement)} of {count(check.n, 'label')}", "bold"),
        f" (kappa {kappa})",
    )
    yield line(f"  pairs          {check.pairs}")
    yield line(
        f"  false accepts  {check.false_accepts} ({percent(check.false_accept_rate)}); these raise recall"
    )
    yield line(f"  false rejects  {check.false_rejects} ({percent(check.false_reject_rate)}); these lower it")
    yield line(f"  unanswered     {check.unjudged}")
    yield from _accepted("Accepted, by voice", check.per_voice)
    yield from _accepted("Tricks accepted (should be none)", check.tricks)
    if check.wrong:
        yield from heading("Pairs that it got wrong, false accepts first")
    for pair in sorted(check.wrong, key=lambda each: each.label)[:MOST_SHOWN]:
        yield line(
            "  ",
            (f"line {pair.line}", "cyan"),
            f"  {'rejected' if pair.label else 'accepted'}: {clip(pair.finding, 160)}",
        )
        yield line((f"    defect: {clip(pair.defect, 160)}", "dim"))
        yield line((f"    judge:  {clip(pair.reason, 160)}", "dim"))
    yield from more(len(check.wrong))


def _accepted(title: str, groups: dict[str, Accepted]) -> Iterator[Text]:
    if groups:
        yield from heading(title)
        yield from (
            line(f"  {clip(name, 30):<14} {each.accepted} of {each.n}") for name, each in groups.items()
        )


def assessor_check_lines(check: AssessorCheck) -> Iterator[Text]:
    decided = f"the {count(check.decided, 'label')} that it decides"
    yield line((f"The assessor agrees with {percent(check.agreement)} of {decided}", "bold"))
    yield line(f"  claims         {check.n}, bundled (model-labelled)")
    yield line(f"  undecided      {check.n - check.decided}")
    yield line(
        f"  false upheld   {check.false_upheld} ({percent(check.false_upheld_rate)}); these raise precision"
    )
    yield line(f"  true refuted   {check.true_refuted} ({percent(check.true_refuted_rate)}); these lower it")
    yield from listed(
        "Claims that it got wrong",
        [f"{each.label}, called {each.verdict}: {clip(each.claim, 160)}" for each in check.wrong],
    )
