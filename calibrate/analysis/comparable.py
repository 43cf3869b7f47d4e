"""Whether runs can be compared, on what evidence, and with what doubts. Pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from calibrate.errors import CalibrationError, ErrorCode
from calibrate.findings.formats import is_linter
from calibrate.schema.judging import ModelInfo
from calibrate.schema.report import Report
from calibrate.scoring.cautions import CEILING, harder_plants
from calibrate.scoring.comment_cap import comment_cap
from calibrate.scoring.report import planted_reviews
from calibrate.scoring.unmeasured import IF_A_LINTER
from calibrate.system.text import clip, count

# What must be equal for two runs' scores to mean the same.
SCORING_FIELDS = ("scorer", "min_severity", "top", "min_bug_severity")
_MOST_IN_AN_ERROR = 3

Runs = Mapping[str, Report]
"""By what messages call them."""


def require_distinct(reports: Sequence[Report]) -> None:
    """A run is no worse than itself, so a mistaken name would pass a gate."""
    if twice := [run for run, uses in Counter(report.run_id for report in reports).items() if uses > 1]:
        raise CalibrationError(
            "usage", f"Run {twice[0]} is given twice. Give each once; `runs list` shows the ids."
        )


def require_finished(report: Report) -> None:
    if report.stopped_early:
        raise CalibrationError(
            "mismatch",
            f"Run {report.run_id} stopped {report.stopped_early}, so it has no figures of its own. "
            f"Finish it with `run --resume {report.run_id}`.",
        )


def require_comparable(reports: Sequence[Report]) -> None:
    if any(report.shard for report in reports) or len({report.suite for report in reports}) == 1:
        require_alike(reports, "compared")
        return
    how = (
        "Pool the same suites for each reviewer."
        if any(report.pooled for report in reports)
        else "Freeze one with `plan --out suite.json`, and give it to each run with --suite. If `triage bug` or "
        "`plan --extend` has changed it since, run the older ones again, or `compare` them in pairs."
    )
    raise CalibrationError("mismatch", f"These runs cannot be compared: their suites differ. {how}")


def require_alike(reports: Sequence[Report], purpose: str) -> None:
    """Whole runs, which saw as much and were scored by one rule."""

    def refuse(message: str) -> CalibrationError:
        return CalibrationError("mismatch", f"These runs cannot be {purpose}: {message}")

    for report in reports:
        require_finished(report)
    if any(report.shard for report in reports):
        raise refuse("one is only a shard. Join its shards with `merge` first.")
    if len({(report.workplace == "in-place", report.tests_visible) for report in reports}) > 1:
        raise refuse("they differ in --in-place or --hide-tests, so one saw more. Run them alike.")
    differences = {field: _two_values(getattr(r, field) for r in reports) for field in SCORING_FIELDS}
    differences["judge"] = two_models(report.judge for report in reports)
    for field, pair in differences.items():
        if pair:
            raise refuse(
                f"they differ in {field.replace('_', '-')} ({pair[0]}, and {pair[1]}). Judge them alike with "
                "`review-calibration rescore RUN`, which calls no reviewer."
            )


def two_models(models: Iterable[ModelInfo]) -> tuple[ModelInfo, ModelInfo] | None:
    """Two of them that are not the same model, if there are such."""
    return next((pair for pair in combinations(models, 2) if not pair[0].is_same(pair[1])), None)


def assessors_differ(reports: Iterable[Report]) -> bool:
    return two_models(r.assessor.model for r in reports if r.assessor and r.was_assessed) is not None


def _two_values(values: Iterable[object]) -> tuple[object, object] | None:
    return next(combinations(dict.fromkeys(values), 2), None)


def require_reviews(runs: Runs) -> None:
    """Silence alone cannot tell a reviewer that found nothing from one that never ran."""
    for name, report in runs.items():
        shows_a_review = ("read", "silent") if is_linter(report.format) else ("read",)
        if report.reviews and not any(r.error is None and r.output in shows_a_review for r in report.reviews):
            raise undecided(
                "reviewer-failed",
                f"Every review of the {name} run was silent, unreadable or failed, so nothing shows that its "
                f"reviewer ran. Check its command, and run it again. {IF_A_LINTER}",
                runs,
            )


def undecided(code: ErrorCode, message: str, runs: Runs) -> CalibrationError:
    """With the runs' first warnings, which often hold the cause."""
    warnings = (f"\n  - {clip(each, 400)}" for each in carried_warnings(runs, _MOST_IN_AN_ERROR))
    return CalibrationError(code, message + "".join(warnings))


def carried_warnings(runs: Runs, most_each: int | None = None) -> list[str]:
    """What every run warns of is said once."""
    first, *others = runs.values()
    common = [each for each in first.warnings if others and all(each in other.warnings for other in others)]
    own = {name: [each for each in report.warnings if each not in common] for name, report in runs.items()}
    return [
        f"{name[:1].upper()}{name[1:]} run: {warning}"
        for name, warnings in (("every", common), *own.items())
        for warning in warnings[:most_each]
    ]


def doubts(runs: Runs, recalls: Sequence[float]) -> Iterator[str]:
    """What could look like a difference in skill, or hide one."""
    last = list(runs.values())[-1]
    if last.recall_is_lower_bound:
        yield "The offline judge counts only quoted fixes, so a change of style can look like a change of skill."
    each = "Both" if len(runs) == 2 else "All"
    if last.scorer == "string":
        yield f"{each} runs were scored by location alone, which rewards a reviewer for flagging more lines."
    if min(recalls) >= CEILING:
        yield f"{each} reviewers are near 100%, so these plants cannot tell them apart.{harder_plants(last)}"
    if last.part == "tune":
        yield "This is a tuning part, which flatters a prompt that was tuned on it. Decide on the held-out part."
    if len({report.judge.identity is None for report in runs.values()}) > 1:
        yield "One run does not record its judge's address, effort or script. If those changed, `rescore` it."
    for name, report in runs.items():
        if cap := comment_cap(planted_reviews(report), report.top, report.review_cmd):
            yield (
                f"The {name} run seems to stop at {count(cap, 'finding')} a review, and snapshots hold more bugs than "
                "that, which lowers its recall. Plan a suite with --view pull-request."
            )
    if assessors_differ(runs.values()):
        yield (
            "The runs had different assessors, so noise is compared as if neither had one. Assess them alike with "
            "`rescore RUN --assess`."
        )
    yield from uneven_reading(runs)
    yield from uneven_locating(runs)


def uneven_reading(runs: Runs) -> Iterator[str]:
    readers = {name: sorted({r.reader for r in report.reviews if r.reader}) for name, report in runs.items()}
    listed = {name: ", ".join(own) for name, own in readers.items() if own}
    if len(set(listed.values())) > 1:
        yield (
            f"The runs' prose was read differently ({'; '.join(f'{name}: {own}' for name, own in listed.items())}), "
            "which can look like a change of skill. Read them alike with `rescore --reread`; a run that kept no "
            "output must be run again."
        )


def uneven_locating(runs: Runs) -> Iterator[str]:
    past = {name: report for name, report in runs.items() if any(plant.in_commit for plant in report.plants)}
    favoured = [name for name, report in past.items() if report.second_look]
    if 0 < len(favoured) < len(past):
        yield (
            f"Only the {' and '.join(favoured)} run got credit for past bugs that it reported outside their "
            "fix's functions, which favours it by a few points. Put the other through `rescore`."
        )
