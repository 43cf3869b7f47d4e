"""Judged reviews made by hand, for the pure parts."""

from calibrate.models.cache import AnswerCache
from calibrate.models.meter import MeteredChat
from calibrate.models.model import Model
from calibrate.schema.finding import Usage
from calibrate.schema.judging import Judging, ModelInfo
from calibrate.schema.review import JudgedFinding, PairVerdict, Place, PlacedPlant, Review
from calibrate.schema.run_info import RunInfo
from calibrate.scoring.report import build_report, reviews_of
from calibrate.settings.options import GateOptions


def plant(line, category="off-by-one", function_lines=None, file="a.py", **more):
    fields = {
        "original": "a < b",
        "mutated": "a <= b",
        "operator": "test",
        "defect": "A slip.",
        "context": "",
        **more,
    }
    place = Place(file=file, start=line, end=line, function_lines=function_lines)
    return PlacedPlant(
        id=f"p{line}", file=file, line=line, planted_line=line, category=category, places=(place,), **fields
    )


def finding(line, text="wrong", **answers):
    verdicts = tuple(PairVerdict(plant=name, match=match, reason="") for name, match in answers.items())
    return JudgedFinding(file="a.py", line=line, text=text, verdicts=verdicts)


def review(plants, findings=(), **more):
    return Review(**{"case": 0, "commit": "c0", "plants": tuple(plants), "findings": tuple(findings), **more})


def report(catches, category=lambda commit, index: "off-by-one", noise=0):
    """`catches` has a list for each commit: True, False, or None for a plant that was not judged."""
    reviews = []
    for case, row in enumerate(catches):
        plants = [plant(10 * (index + 1), category(case, index)) for index in range(len(row))]
        found = [
            finding(p.line, **{p.id: caught})
            for p, caught in zip(plants, row, strict=True)
            if caught is not False
        ]
        reviews.append(review(plants, [*found, *[finding(999)] * noise], case=case, commit=f"c{case}"))
    return report_of(reviews)


def labelled(label, catches, cost=None, seconds=1.0, suite="suite", noise=0, **options):
    """One reviewer among several. A row of None is a failed review."""
    width = max(len(row) for row in catches if row is not None)
    whole = report([row or [False] * width for row in catches], lambda _, index: f"kind{index % 2}", noise)
    facts = {"usage": Usage(cost_usd=cost), "seconds": seconds}
    reviews = [
        each.model_copy(
            update={**facts, "commit": f"{suite}{each.case}", "error": None if row else "crashed"}
        )
        for each, row in zip(reviews_of(whole), catches, strict=True)
    ]
    names = {"label": label, "run_id": f"{suite}-{label}", "suite": suite, "repository": suite}
    return report_of(reviews, **options).model_copy(update=names)


def report_of(reviews, warnings=(), assessor=None, **options):
    setting = RunInfo(
        run_id="20260101-000000-abcdef",
        started_at="2026-01-01T00:00:00+00:00",
        tool_version="0",
        commit="HEAD",
        suite="suite",
        seed=0,
        scope="diff",
        scope_widened=False,
        review_cmd="review",
        workplace="blind",
        tests_visible=True,
    )
    judging = Judging(
        scorer="judge", judge=ModelInfo(name="custom"), recall_is_lower_bound=False, assessor=assessor
    )
    return build_report(
        setting, judging, reviews, GateOptions(**{"min_recall": 0, **options}), warnings=warnings, seconds=0
    )


def model_of(chat, cache=None):
    info = ModelInfo(name="openai", model="some-model", identity="id")
    return Model(MeteredChat(chat), info, cache=cache and AnswerCache(cache, "id"))
