"""What a reader could wrongly conclude from a report's figures."""

from collections.abc import Sequence

from calibrate.schema.report import Report
from calibrate.schema.scores import Recall
from calibrate.scoring.score import Scored
from calibrate.system.text import clip, count, percent

CEILING = 0.9


def easy_plants_caution(scored: Sequence[Scored]) -> list[str]:
    """Caught plants are seldom listed, so their marks alone would go unseen."""
    planted = ((each.review.case, p) for each in scored for p in each.review.plants if not p.in_commit)
    easy = {(case, plant.id) for case, plant in planted if plant.fix_in_diff}
    said = (
        f"The diff's removed lines show the correct text of {count(len(easy), 'plant')} (`fixInDiff`), "
        "which may raise recall. Choose commits that move or re-indent less code."
    )
    return [said] if easy else []


def harder_plants(scores: Recall) -> str:
    return "" if set(scores.per_source) <= {"history", "rules", "imported"} else " Try --source history."


def cautions(scores: Report) -> list[str]:
    said = []
    if scores.unjudged_plants:
        cause = f" ({count(scores.failed_reviews, 'review')} failed)" if scores.failed_reviews else ""
        said.append(
            f"{count(scores.unjudged_plants, 'plant')} could not be judged{cause}; recall leaves them out."
        )
    unjudged = (plant for plant in scores.plants if plant.status == "unjudged" and not plant.optional)
    if skipped := [plant.file for plant in unjudged if scores.reviews[plant.review].bot_skipped(plant)]:
        said.append(
            f"The bot skips the files of {len(skipped)} of them, and would report no bug there: "
            f"{clip(', '.join(sorted(set(skipped))), 200)}. To measure the rest alone, plan with --exclude."
        )
    if scores.recall is None or scores.recall_interval is None or scores.verdict == "partial":
        return said
    low, high = scores.recall_interval
    source = "rules" if set(scores.per_source) == {"rules"} else "history"
    larger = (
        "import more pull requests"
        if scores.benchmarks
        else f"plan --source {source}, with --last for more commits"
    )
    if low < scores.min_recall < high:
        said.append(
            "This run is too small for its floor: true recall could lie on either side of "
            f"{percent(scores.min_recall)}. "
            f"Use a larger suite: {larger}."
        )
    if scores.recall >= CEILING and scores.total > 1:
        said.append(
            f"Recall is near 100%, so these plants cannot tell good reviewers apart.{harder_plants(scores)}"
        )
    return said
