"""All that is known of old formats. The loader runs these steps on plain JSON, so the rest sees only today's.

To change a format:

- A new field whose default is true of old documents needs no step, and no new version.
- Otherwise write a step, and add it to the end of its document's row in `STEPS`. Every step runs on every document,
  so it must leave a current one as it is. The JSON is not validated yet, so a step must pass over what is malformed.
- Raise `schema_version` only when an older release would score the new document wrongly, since programs test that
  number. Add it to the field's `Literal`, which lists the versions that open, and make it the default.
"""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from calibrate.schema.comparison import Comparison
from calibrate.schema.old_commands import name_commands
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.schema.stored import RunPlan, StoredReview
from calibrate.schema.suite import Suite

Json = dict[str, Any]
ReadPlan = Callable[[], object]
"""Gives the JSON of the run's stored plan, or None. What an old report left out may be there."""

_SCORED_AS_MISSES = (
    "When this run was made, output that could not be read was scored as misses, and its own report still shows "
    "that. `compare`, `rank`, `pool`, `merge` and `rescore` count it as failed reviews."
)


def _objects(holder: object, key: str) -> list[Json]:
    """The object at this key, or the objects of the list there."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _has_past_bugs(holder: Json) -> bool:
    return any(plant.get("source") == "history" for plant in _objects(holder, "plants"))


def _view_of(case: Json) -> Any:
    """Suites of version 1 had two views of past bugs, and named neither."""
    if not _has_past_bugs(case):
        return "healthy" if case.get("view") == "healthy" else None
    return case.get("view") or ("function" if case.get("added") else "introducing")


def _views_of_suite(suite: Json, _plan: ReadPlan) -> None:
    for case in _objects(suite, "cases"):
        case["view"] = _view_of(case)


def _views_from_plan(reviews: list[Json], plan: ReadPlan) -> None:
    """Release 8b9565d recorded no views. A report that has left its plan behind cannot tell them."""
    cases = [case for suite in _objects(plan(), "suite") for case in _objects(suite, "cases")]
    for review in reviews:
        if isinstance(index := review.get("case"), int) and 0 <= index < len(cases):
            review["view"] = _view_of(cases[index])


def _views_of_report(report: Json, plan: ReadPlan) -> None:
    reviews = _objects(report, "reviews")
    if _has_past_bugs(report) and not any(review.get("view") for review in reviews):
        _views_from_plan(reviews, plan)


def _view_of_stored_review(stored: Json, plan: ReadPlan) -> None:
    if lacking := [
        each for each in _objects(stored, "review") if _has_past_bugs(each) and not each.get("view")
    ]:
        _views_from_plan(lacking, plan)


def _name_output(review: Json) -> None:
    """Release 8b9565d told how a review was read only by its warnings and its format."""
    if "output" in review:
        return
    said = str(review.get("warnings"))
    output = (
        "unreadable" if "neither findings nor" in said else "silent" if "printed nothing" in said else "read"
    )
    is_prose = output != "silent" and review.get("format") in ("prose", "claude", "codex", "gemini")
    review.update(output=output, reader="rules-1" if is_prose else None)


def _fail_if_unreadable(review: Json) -> bool:
    """Says whether the review had been scored."""
    was_scored = review["output"] == "unreadable" and not review.get("error")
    if was_scored:
        review["error"] = "its output could not be read"
    return was_scored


def _output_of_report(report: Json, _plan: ReadPlan) -> None:
    """Release 8b9565d scored unreadable output as misses unasked, and 50bc189 kept that when it resumed a run."""
    report["unreadable"] = report.get("unreadable") or "fail"
    was_scored = False
    for review in (*_objects(report, "reviews"), *_objects(report, "baselineReviews")):
        _name_output(review)
        was_scored |= report["unreadable"] != "miss" and _fail_if_unreadable(review)
    if was_scored and isinstance(report.get("warnings"), list):
        report["warnings"].append(_SCORED_AS_MISSES)


def _output_of_stored_review(stored: Json, _plan: ReadPlan) -> None:
    for review in _objects(stored, "review"):
        if "output" not in review:
            _name_output(review)
            _fail_if_unreadable(review)


def _decisions_of_report(report: Json, _plan: ReadPlan) -> None:
    """Release 8b9565d kept only a decision's outcome with its finding."""
    for finding in _objects(report, "findings"):
        if not finding.get("assessment") and finding.get("triage") in ("published", "declined"):
            verdict = "valid" if finding["triage"] == "published" else "invalid"
            finding["assessment"] = {"verdict": verdict, "evidence": "decision"}


def _basis_of_report(report: Json, _plan: ReadPlan) -> None:
    """Up to release 50bc189 the default was `strict`, so any other was the user's choice."""
    report.setdefault("precisionBasisGiven", report.get("precisionBasis", "strict") != "strict")


def _suite_of_plan(document: Json, plan: ReadPlan) -> None:
    for suite in _objects(document, "suite"):
        migrate(Suite, suite, plan)


def _unreadable_of_plan(document: Json, _plan: ReadPlan) -> None:
    for setting in _objects(document, "setting"):
        setting["unreadable"] = setting.get("unreadable") or "fail"


def _names_of_commands(document: Json, _plan: ReadPlan) -> None:
    name_commands(document)


STEPS: dict[type[BaseModel], tuple[Callable[[Json, ReadPlan], None], ...]] = {
    Suite: (_views_of_suite, _names_of_commands),
    RunPlan: (_suite_of_plan, _unreadable_of_plan, _names_of_commands),
    Report: (_views_of_report, _output_of_report, _decisions_of_report, _basis_of_report, _names_of_commands),
    StoredReview: (_view_of_stored_review, _output_of_stored_review, _names_of_commands),
    Comparison: (_names_of_commands,),
    Ranking: (_names_of_commands,),
}


def migrate(kind: type[BaseModel], document: Json, plan: ReadPlan) -> None:
    """Brings the document up to the version that is written today, in place."""
    for step in STEPS.get(kind, ()):
        step(document, plan)
    document["schemaVersion"] = kind.model_fields["schema_version"].default
