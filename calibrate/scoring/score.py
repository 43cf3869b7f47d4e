"""From one judged review to the outcome of each plant and finding."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from calibrate.schema.review import FALSE_OUTCOMES, JudgedFinding, Outcome, PlacedPlant, Review, Status
from calibrate.scoring.locate import distance
from calibrate.scoring.matching import largest_matching
from mutants.apply import unshift_line


@dataclass(frozen=True)
class Assumption:
    """How to read what the judge did not settle."""

    unknown: bool | None = None
    """The answer to take for unjudged pairs and failed reviews; None leaves them out."""
    located_is_enough: bool = False
    """Take every locating finding as right: the upper bound for a judge that only accepts proof."""


AS_JUDGED = Assumption()


@dataclass(frozen=True)
class Scored:
    review: Review
    statuses: dict[str, Status]
    """By plant id."""
    located: frozenset[str]
    first_caught: dict[str, int]
    """By plant id: how many findings one reads until one identifies it."""
    elsewhere: frozenset[str]
    """Caught only by findings that do not locate them."""
    outcomes: tuple[Outcome, ...]
    """In the order of the review's findings."""
    true_positives: int
    true_by_category: Counter[str]
    unmatched: dict[int, str | None]
    """The findings that identify no plant, by index, each with the category of the nearest plant that it locates."""
    flooded: bool = False
    """A failed review at its worst: it may have held false findings, and nothing bounds their number."""

    @property
    def false_positives(self) -> int:
        return len(self.unmatched)

    @property
    def unjudged_plants(self) -> int:
        return sum(
            self.statuses[plant.id] == "unjudged" for plant in self.review.plants if not plant.optional
        )


def score(review: Review, assume: Assumption = AS_JUDGED) -> Scored:
    plants = {plant.id: plant for plant in review.plants}
    if review.error is not None:
        return _failed(review, assume)
    findings = review.findings
    near = [{v.plant for v in f.verdicts if distance(f, plants[v.plant]) is not None} for f in findings]
    answers = [_answers(finding, own, assume) for finding, own in zip(findings, near, strict=True)]
    # Content decides ties, so that no result depends on the order of the findings.
    order = sorted(range(len(findings)), key=lambda i: (findings[i].line or 0, findings[i].text))
    identifying: dict[str, list[int]] = {plant: [] for plant in plants}
    for index in order:
        for plant, answer in answers[index].items():
            if answer:
                identifying[plant].append(index)
    matched = largest_matching(identifying)
    outcomes = tuple(_outcome(f, answers[i], i in matched) for i, f in enumerate(findings))

    open_questions = {plant for each in answers for plant, answer in each.items() if answer is None}
    statuses: dict[str, Status] = {
        plant: "caught" if identifying[plant] else "unjudged" if plant in open_questions else "missed"
        for plant in plants
    }
    statuses |= {
        p.id: _assumed(assume) for p in review.plants if review.bot_skipped(p) and not identifying[p.id]
    }
    true_by_category = Counter(
        {
            category: len(
                largest_matching({p: identifying[p] for p in plants if plants[p].category == category})
            )
            for category in {plant.category for plant in review.plants}
        }
    )
    unmatched = {
        index: _nearest_category(findings[index], [plants[plant] for plant in answers[index]])
        for index in order
        if outcomes[index] in FALSE_OUTCOMES
    }
    read = [*accumulate(not finding.filtered for finding in findings)]
    caught = {plant: indexes for plant, indexes in identifying.items() if indexes}
    return Scored(
        review,
        statuses,
        located=frozenset[str]().union(*near),
        first_caught={plant: int(read[min(indexes)]) for plant, indexes in caught.items()},
        elsewhere=frozenset(p for p, indexes in caught.items() if not any(p in near[i] for i in indexes)),
        outcomes=outcomes,
        true_positives=len(matched),
        true_by_category=true_by_category,
        unmatched=unmatched,
    )


def _assumed(assume: Assumption) -> Status:
    return "unjudged" if assume.unknown is None else "caught" if assume.unknown else "missed"


def _failed(review: Review, assume: Assumption) -> Scored:
    """Taken as a perfect review, as one of nothing but false findings, or left out."""
    found = Counter(plant.category for plant in review.plants if assume.unknown)
    statuses = {plant.id: _assumed(assume) for plant in review.plants}
    none, is_worst = frozenset[str](), assume.unknown is False
    return Scored(review, statuses, none, {}, none, (), found.total(), found, {}, flooded=is_worst)


def _answers(finding: JudgedFinding, near: set[str], assume: Assumption) -> dict[str, bool | None]:
    if assume.located_is_enough:
        return dict.fromkeys(near, True)
    return {each.plant: assume.unknown if each.match is None else each.match for each in finding.verdicts}


def _outcome(finding: JudgedFinding, answers: dict[str, bool | None], matched: bool) -> Outcome:
    if finding.filtered:
        return "filtered"
    if any(answers.values()):
        return "true-positive" if matched else "duplicate"
    if None in answers.values():
        return "unjudged"
    if answers:
        return "unsubstantiated"
    return "unlocated" if finding.file is None or finding.line is None else "unmatched"


def _nearest_category(finding: JudgedFinding, plants: list[PlacedPlant]) -> str | None:
    def remoteness(plant: PlacedPlant) -> tuple[float, int, str]:
        lines = distance(finding, plant)
        return math.inf if lines is None else lines, plant.planted_line, plant.id

    return min(plants, key=remoteness).category if plants else None


def in_commit_lines(review: Review) -> Iterator[tuple[int, JudgedFinding]]:
    """The findings that identify no plant and point at a line of the commit itself, by their index."""
    for index in () if review.baseline else score(review).unmatched:
        finding, edits = review.findings[index], review.edits_in(review.findings[index].file)
        if finding.line and (line := unshift_line(finding.line, edits)):
            end = unshift_line(finding.end_line, edits) if finding.end_line else None
            yield index, finding.model_copy(update={"line": line, "end_line": end})
