"""The terminal views of `check-judge`."""

from collections.abc import Iterator

from rich.text import Text

from calibrate.render.figures import span
from calibrate.render.terminal import MOST_SHOWN, heading, line, listed, more
from calibrate.schema.judge_check import Accepted, AssessorCheck, JudgeCheck
from calibrate.system.text import clip, count, percent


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
    yield line(f"  95% interval   {span(check.agreement_interval)}")
    yield line(f"  claims         {check.n}, {check.claims}")
    yield line(f"  undecided      {check.n - check.decided}")
    yield line(
        f"  false upheld   {check.false_upheld} ({percent(check.false_upheld_rate)}); these raise precision"
    )
    yield line(f"  true refuted   {check.true_refuted} ({percent(check.true_refuted_rate)}); these lower it")
    yield from listed(
        "Claims that it got wrong",
        [f"{each.label}, called {each.verdict}: {clip(each.claim, 160)}" for each in check.wrong],
    )
