"""What `plan` made and what that can show."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from calibrate.analysis.paired import smallest_drop
from calibrate.render.plants import diff_legend
from calibrate.render.terminal import heading, line, listed, plant_lines
from calibrate.schema.suite import NO_ORIGIN, Case, Suite
from calibrate.scoring.clusters import group_sizes
from calibrate.system.text import clip, count

# A suite that cannot show a drop of this size is too small to choose a reviewer by.
USEFUL_DROP = 0.15
_MORE_HISTORY = (
    "For more past bugs, look at more history: raise --last, or give an earlier --since. --repeats does not help "
    "much, since a reviewer mostly misses the same bugs again. Add operator plants only for smoke tests."
)
_USE_HISTORY = (
    "To compare reviewers, use past bugs: plan --source history. For more of these plants, raise --last."
)


def plan_sentences(suite: Suite) -> Iterator[str]:
    yield _size(suite.cases)
    for view in sorted({view for case in suite.cases if (view := case.view)} - {"healthy"}):
        yield f"{view} view: {_size([case for case in suite.cases if case.view == view])}"
    if healthy := sum(case.view == "healthy" for case in suite.cases):
        yield f"{count(healthy, 'healthy change')}, with no known bug"
    if large := sum(bool(case.shown) for case in suite.cases):
        yield f"{count(large, 'large change')} cut down to some of their files"
    if lost := sum(each.reason.startswith(NO_ORIGIN) for each in suite.dropped):
        yield f"{count(lost, 'more bug')} left out for want of a trustworthy origin; --view snapshot needs none"
    if any(plant.origin_evidence == "diff" for plant in suite.plants):
        yield "--model or --witness-cmd finds more origins than the diff alone, and surer ones"
    if not suite.plants:
        return
    if optional := sum(not plant.counts("medium") for plant in suite.plants):
        yield f"{optional} of low severity, which a reviewer may skip"
    drop = smallest_drop(group_sizes(suite))
    yield drop_sentence(drop)
    # Past bugs are no way out for a suite that asks about rules, or about the user's own plants.
    is_special = {plant.source for plant in suite.plants} <= {"rules", "authored"}
    if (drop is None or drop > USEFUL_DROP) and not is_special:
        way_out = _MORE_HISTORY if any(case.in_commit for case in suite.cases) else _USE_HISTORY
        yield f"That is too few to show a drop of {USEFUL_DROP * 100:.0f} points. {way_out}"


def drop_sentence(drop: float | None) -> str:
    if drop is None:
        return "too few plants for `compare` to detect any drop in recall"
    return f"`compare` could detect a drop in recall of about {drop * 100:.0f} points or more"


def _size(cases: Sequence[Case]) -> str:
    noun = "past bug" if cases and all(case.in_commit for case in cases) else "plant"
    return f"{count(sum(len(case.plants) for case in cases), noun)} in {count(len(cases), 'review')}"


def plan_summary(suite: Suite) -> Iterator[Text]:
    size, *rest = plan_sentences(suite)
    yield line((size, "bold"))
    yield from (line(f"  {sentence}") for sentence in rest)
    for case in suite.cases if len(suite.cases) <= 3 else ():
        legend = f" ({diff_legend(case.plants)})" if case.in_commit else ""
        yield from heading(f"{case.commit[:12]} {clip(case.subject, 70)}{legend}")
        yield from (row for plant in case.plants for row in plant_lines(plant))
    if suite.commits_seen == 1 and not suite.dropped:
        yield from listed("Skipped", [f"{skip.file}: {skip.reason}" for skip in suite.skipped])
        return
    for title, names in (
        ("By severity", [plant.severity for plant in suite.plants if plant.severity]),
        ("By category", [plant.category for plant in suite.plants]),
        ("By source", [plant.source for plant in suite.plants]),
        ("By proof", [plant.proof for plant in suite.plants]),
        ("Origin shown by", [plant.origin_evidence for plant in suite.plants if plant.origin_evidence]),
        (
            f"Dropped, of {count(suite.commits_seen, 'commit')} looked at",
            [each.reason for each in suite.dropped],
        ),
    ):
        yield from listed(title, [f"{number} {name}" for name, number in Counter(names).most_common()])
