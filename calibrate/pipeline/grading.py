"""From reviews to evidence on every finding, the strongest first: a person's decision, a later fix, an assessor."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.git.change import Changes
from calibrate.history.later_bugs import later_bugs
from calibrate.judging.assessment import assess_all
from calibrate.judging.assessor import Assessor
from calibrate.judging.at_head import marked_at_head
from calibrate.judging.stage import JudgingStage
from calibrate.schema.judging import AssessorInfo, Control, Judging
from calibrate.schema.review import JudgedFinding, PlacedPlant, Review
from calibrate.scoring.report import Decide, decided
from mutants.plant import Plant


@dataclass(frozen=True)
class Grader:
    judging: JudgingStage
    assessor: Assessor | None
    decide: Decide | None
    """None where the decisions that the findings carry stand."""
    changes: Changes | None
    """None outside a repository, where nothing can be looked up."""
    cases: Sequence[Review] = ()
    """The suite's, with no findings. The controls draw on all, whichever of them have been reviewed so far."""

    def _with_bugs(self, reviews: Sequence[Review]) -> Sequence[Review]:
        return self.cases or reviews

    def _own_changes(self, reviews: Sequence[Review]) -> Changes | None:
        """A public benchmark's clones have no HEAD and no later fixes to hold a finding against."""
        return None if any(review.pull_request for review in self._with_bugs(reviews)) else self.changes

    def judge(
        self, reviews: Sequence[Review], controls: Sequence[Control], known: Sequence[Plant]
    ) -> tuple[list[Review], Judging]:
        """All that needs no assessor. `known` holds the plants of the whole suite."""
        changes, store, listener = self._own_changes(reviews), self.judging.store, self.judging.listener

        def later(judged: Sequence[Review]) -> Sequence[Sequence[PlacedPlant]] | None:
            return later_bugs(changes, judged, known, store, listener) if changes and store else None

        # A decision is taken off while the weaker evidence is renewed beneath it.
        earlier = [_decisions_in(review) for review in reviews]
        judged, judging = self.judging.judge_all(
            [decided(review, _undecided) for review in reviews], controls, self._with_bugs(reviews), later
        )
        return [
            decided(review, self.decide or own) for review, own in zip(judged, earlier, strict=True)
        ], judging

    def grade(
        self,
        reviews: Sequence[Review],
        controls: Sequence[Control],
        known: Sequence[Plant],
        assessed: AssessorInfo | None = None,
    ) -> tuple[list[Review], Judging]:
        """`assessed` tells of the assessments that the reviews carry already."""
        judged, judging = self.judge(reviews, controls, known)
        if self.assessor and self.changes:
            judged, assessed = assess_all(
                self.assessor, judged, self._with_bugs(judged), self.changes, self.judging.listener
            )
        if changes := self._own_changes(reviews):
            judged = marked_at_head(judged, changes.repo)
        return judged, judging.model_copy(update={"assessor": assessed})


def _undecided(finding: JudgedFinding, *, id: str, commit_line: int | None) -> None:
    return None


def _decisions_in(review: Review) -> Decide:
    ruled = {
        (f.file, f.line, f.text): f.assessment
        for f in review.findings
        if f.assessment and f.assessment.evidence == "decision"
    }
    return lambda finding, *, id, commit_line: ruled.get((finding.file, finding.line, finding.text))
