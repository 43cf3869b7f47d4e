"""`pool`: one report from a reviewer's runs on several suites. Pure."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from calibrate.analysis.comparable import require_alike, uneven_locating, uneven_reading
from calibrate.analysis.joining import joined_judging, own_warnings
from calibrate.errors import CalibrationError
from calibrate.schema.naming import reviewer_name
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.schema.review import Review
from calibrate.schema.run_info import PooledRun, RunInfo
from calibrate.scoring.report import build_report, reviews_of
from calibrate.settings.options import GateOptions

Named = Sequence[tuple[str, Report]]
"""Each report with the name that the user gave for it."""


@dataclass(frozen=True)
class _Member:
    given_as: str
    run: PooledRun
    reviews: list[Review]


def pool(named: Named, gates: GateOptions, label: str | None, run_id: str) -> Report:
    empty = [f"{name} has no plants, and is left out." for name, report in named if not report.reviews]
    named = [(name, report) for name, report in named if report.reviews]
    if not named:
        raise CalibrationError("no-plants", "None of these runs has a plant, so there is nothing to pool.")
    reports = [report for _, report in named]
    _require_poolable(named, is_one_reviewer=label is not None)
    # By suite, so that two reviewers' pools number their cases alike in whatever order they were given.
    members = sorted((each for name, r in named for each in _members(name, r)), key=lambda m: m.run.suite)
    _require_apart(members)
    runs, reviews = _renumbered(members)

    def shared(field: str) -> object:
        first, *others = dict.fromkeys(getattr(report, field) for report in reports)
        return None if others else first

    setting = part_of(
        reports[0],
        RunInfo,
        **{field: shared(field) for field in ("repository", "reviewer_id", "reader", "format")},
        run_id=run_id,
        started_at=max(report.started_at for report in reports),
        commit=None,
        suite=hashlib.sha256(" ".join(run.suite for run in runs).encode()).hexdigest()[:16],
        part=next((part for part in ("holdout", "tune") if any(r.part == part for r in reports)), None),
        label=label or next((report.label for report in reports if report.label), None),
        pooled=runs,
        benchmarks=[each for report in reports for each in report.benchmarks],
        made_from=[run.run_id for run in runs],
        exclusions=[each for report in reports for each in report.exclusions],
        skipped=[each for report in reports for each in report.skipped],
    )
    carried = (f"{name}: {warning}" for name, report in named for warning in own_warnings(report))
    return build_report(
        setting,
        joined_judging(reports, "runs"),
        reviews,
        gates,
        warnings=[*empty, *uneven_locating(dict(named)), *carried],
        seconds=sum(report.seconds for report in reports),
    )


def _members(name: str, report: Report) -> Iterator[_Member]:
    """A pooled report is taken apart again, so that it can grow by a suite."""
    reviews = reviews_of(report)
    cases = max(review.case for review in reviews) + 1
    own = part_of(report, PooledRun, name=name, first_case=0, cases=cases)
    for run in report.pooled or [own]:
        yield _Member(name, run, [review for review in reviews if run.holds(review.case)])


def _renumbered(members: Sequence[_Member]) -> tuple[list[PooledRun], list[Review]]:
    names = [member.run.repository or member.run.name for member in members]
    uses, first = Counter(names), 0
    runs: list[PooledRun] = []
    reviews: list[Review] = []
    for name, member in zip(names, members, strict=True):
        run, shift = member.run, first - member.run.first_case
        unique = name if uses[name] == 1 else f"{name} {run.suite[:6]}"
        runs.append(run.model_copy(update={"name": unique, "first_case": first}))
        reviews += (review.model_copy(update={"case": review.case + shift}) for review in member.reviews)
        first += run.cases
    return runs, reviews


def _require_poolable(named: Named, is_one_reviewer: bool) -> None:
    reports = [report for _, report in named]
    require_alike(reports, "pooled")
    labels = {report.label for report in reports}
    # More repeats would weigh one suite more, and a baseline for some would excuse only their findings.
    for flag, values in (
        ("--repeats", {report.repeats for report in reports}),
        ("--baseline", {report.baseline for report in reports}),
        ("--unreadable", {report.unreadable for report in reports}),
    ):
        if len(values) > 1:
            raise _refusal(f"they differ in {flag}. Run them alike.")
    if reason := next(uneven_reading(dict(named)), None):
        raise _refusal(reason[0].lower() + reason[1:])
    if not is_one_reviewer and not _is_one_reviewer(reports):
        listed = "; ".join(
            f"{name} is of {reviewer_name(report.model_copy(update={'label': None}) if len(labels) == 1 else report)}"
            for name, report in named
        )
        raise _refusal(
            f"they are not of one reviewer ({listed}). If they are, name it with --label. "
            "To choose among reviewers, use `rank`."
        )


def _is_one_reviewer(reports: Sequence[Report]) -> bool:
    """By the best that all of them recorded."""
    if len({report.label for report in reports} - {None}) > 1:
        return False
    for field in ("reviewer_id", "review_cmd", "label"):
        if None not in (values := {getattr(report, field) for report in reports}):
            return len(values) == 1
    return all(report.review_cmd is None for report in reports)


def _require_apart(members: Sequence[_Member]) -> None:
    """A bug that counted twice would narrow the interval without cause."""
    owners: dict[object, _Member] = {}
    for member in members:
        for review in member.reviews:
            for plant in review.plants:
                # One past bug stands in many commits, at lines that shift.
                bug = (
                    (plant.fixed_by, plant.original, plant.mutated)
                    if plant.fixed_by
                    else (review.commit, plant.id)
                )
                if (other := owners.setdefault(bug, member)) is not member:
                    raise _refusal(
                        f"{other.given_as} and {member.given_as} hold the same bug, at {plant.file}:{plant.line}, "
                        "which would count twice. Give each suite once, and plan suites that do not overlap. "
                        "To review one suite several times, use --repeats."
                    )


def _refusal(message: str) -> CalibrationError:
    return CalibrationError("mismatch", f"These runs cannot be pooled: {message}")
