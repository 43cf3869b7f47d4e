"""A reviewer that stops at a few comments cannot report all the bugs of a snapshot. Pure."""

from collections.abc import Sequence

from calibrate.schema.review import Review
from calibrate.system.text import count

KNOWN_CAPS = {"pr-agent": 3}
"""By the name of the program or of its format, with its default settings."""


def comment_cap(reviews: Sequence[Review], top: int | None, command: str | None) -> int | None:
    """The number of findings at which it is known or seen to stop, if that kept it from any bugs."""
    finished = [review for review in reviews if review.error is None]
    most = max(map(_said, finished), default=0)
    crowded = [review for review in finished if _is_crowded(review, most)]
    at_most = sum(_said(review) == most for review in finished)
    is_known = most in (top, _known_cap(finished, command))
    # A reviewer with no cap seldom ends on the same number again and again. One that is never right shows nothing.
    is_seen = (
        at_most >= max(2, min(3, len(finished)))
        and 3 * sum(_said(review) == most for review in crowded) >= 2 * len(crowded)
        and any(verdict.match for review in finished for each in review.findings for verdict in each.verdicts)
    )
    return (
        most
        if most and (is_known or is_seen) and any(was_cut_short(each, most) for each in crowded)
        else None
    )


def cap_caution(reviews: Sequence[Review], command: str | None) -> list[str]:
    """For any kind of review. One that went past the cap shows that the setting was raised."""
    finished = [review for review in reviews if review.error is None]
    cap = _known_cap(finished, command)
    if cap is None or any(len(review.findings) > cap for review in finished):
        return []
    crowded = sum(sum(not plant.optional for plant in review.plants) > cap for review in finished)
    said = (
        f"By default this reviewer stops at {count(cap, 'finding')}, and {count(crowded, 'review')} held more bugs "
        "than that, which lowers its recall. Raise its limit, or plan fewer bugs a review."
    )
    return [said] if crowded else []


def _known_cap(reviews: Sequence[Review], command: str | None) -> int | None:
    names = f"{command} {' '.join(review.format or '' for review in reviews)}"
    return next((cap for name, cap in KNOWN_CAPS.items() if name in names), None)


def was_cut_short(review: Review, cap: int) -> bool:
    return _is_crowded(review, cap) and _said(review) == cap


def _said(review: Review) -> int:
    return sum(not finding.filtered for finding in review.findings)


def _is_crowded(review: Review, cap: int) -> bool:
    return review.view in ("snapshot", "function") and len(review.plants) > cap
