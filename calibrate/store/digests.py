"""The little that lists, names and held-out plants need of a run, so that its report is read once."""

import hashlib
from collections.abc import Iterable

from calibrate.analysis.comparable import SCORING_FIELDS
from calibrate.analysis.overlap import bug_of, own_ties
from calibrate.analysis.trend import bugs_in
from calibrate.schema.listings import RunDigest, RunSummary
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.schema.stored import RunPlan
from mutants.plant import Plant


def of_report(report: Report) -> RunDigest:
    alike = [
        report.workplace == "in-place",
        report.tests_visible,
        report.judge.identity or str(report.judge),
        *(getattr(report, f) for f in SCORING_FIELDS),
    ]
    held = ((plant.commit, plant) for plant in report.plants if plant.held_out or report.part == "holdout")
    return RunDigest(
        summary=part_of(report, RunSummary, scoring=hashlib.sha256(repr(alike).encode()).hexdigest()[:12]),
        held_back=_ties(held),
        pooled=tuple(run.run_id for run in report.pooled),
        bugs=bugs_in(report),
    )


def of_plan(plan: RunPlan) -> RunDigest:
    cases = plan.suite.cases if plan.setting.part == "holdout" else ()
    return RunDigest(
        summary=part_of(plan.setting, RunSummary, verdict="unfinished"),
        held_back=_ties((case.commit, plant) for case in cases for plant in case.plants),
    )


def of_unreadable(run_id: str) -> RunDigest:
    return RunDigest(summary=RunSummary(run_id=run_id, verdict="unreadable"))


def _ties(plants: Iterable[tuple[str, Plant]]) -> tuple[str, ...]:
    return tuple(sorted({tie for at, plant in plants for tie in (bug_of(at, plant), *own_ties(at, plant))}))
