"""One review: a workplace with the plants in it, the reviewer's call, and what it found."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from calibrate.checkout.blind import blind_checkout
from calibrate.checkout.inplace import in_place
from calibrate.checkout.planting import Planting, as_shown, place_plants
from calibrate.checkout.prepare import Preparation
from calibrate.checkout.workspace import Verifier, Workspace
from calibrate.errors import CalibrationError
from calibrate.findings.files import FileIndex
from calibrate.git.change import Change, Changes
from calibrate.models.budget import Budget
from calibrate.pipeline.raw_output import kept_output, read_again, reviewed
from calibrate.reviewers.adapter import ReviewerAdapter, ReviewId
from calibrate.reviewers.reading import OutputReader
from calibrate.schema.finding import Finding
from calibrate.schema.review import Review, ReviewKey
from calibrate.schema.stored import RunPlan
from calibrate.settings.options import CheckoutOptions
from calibrate.store.runs import StoredRun
from calibrate.system.listener import Listener
from calibrate.system.redaction import redact


@dataclass(frozen=True)
class ReviewStage:
    plan: RunPlan
    changes: Changes
    options: CheckoutOptions
    preparation: Preparation
    leases: Path
    answer_files: Sequence[str]
    """Files of the repository that would give the plants away."""
    reviewer: ReviewerAdapter
    reader: OutputReader
    listener: Listener
    budget: Budget
    verifier: Verifier | None = None

    def review(self, key: ReviewKey, run: StoredRun) -> Review:
        change, planting = self._planting(key)
        blank = self._blank(key, change, planting)
        try:
            with self._workplace(key, change, planting) as workplace:
                return self._reviewed(blank, workplace, run)
        except CalibrationError as error:
            # One old commit that cannot be set up must not void the others.
            if error.code != "setup-failed" or self.plan.is_lone_review:
                raise
            return blank.model_copy(update={"error": error.message})

    def from_stored_output(self, key: ReviewKey, run: StoredRun, earlier: Review | None) -> Review | None:
        """A review that was paid for and not read, if it can be read now."""
        if (kept := run.output(key)) is None:
            return None
        change, planting = self._planting(key)
        blank = earlier or self._blank(key, change, planting)
        review = read_again(blank, kept, change, self.reader)
        if review.error:
            return None
        self.reviewer.release(ReviewId(run.id, run.ticket(key)))
        return review

    def read_alike(self, review: Review, run: StoredRun) -> Review:
        """A run has one reader, so prose that another read before the run was resumed is read again."""
        if (
            review.error
            or review.reader in (None, str(self.reader.facts))
            or not (kept := run.output(review.key))
        ):
            return review
        return read_again(review, kept, self._planting(review.key)[0], self.reader)

    def rehearse(self, key: ReviewKey) -> None:
        with self._workplace(key, *self._planting(key)):
            pass

    def _blank(self, key: ReviewKey, change: Change, planting: Planting) -> Review:
        case = self.plan.suite.cases[key.case]
        return Review(
            **key._asdict(),
            commit=change.commit.id,
            pull_request=case.pull_request,
            view=case.view,
            cut=bool(case.shown),
            plants=planting.plants,
        )

    def _planting(self, key: ReviewKey) -> tuple[Change, Planting]:
        case = self.plan.suite.cases[key.case]
        change = self.changes.of(case)
        if not key.baseline:
            return as_shown(change, case), place_plants(change, case)
        # The baseline shows as new whatever the planted reviews do, or it would cover less code.
        others = (place_plants(change, each) for each in self.plan.suite.cases if each.commit == case.commit)
        return change, Planting({}, (), frozenset(path for each in others for path in each.outside_change))

    def _workplace(
        self, key: ReviewKey, change: Change, planting: Planting
    ) -> AbstractContextManager[Workspace]:
        if self.options.in_place:
            return in_place(change, planting, self.leases, self.listener.warn)
        secret = [*self.answer_files, *self.plan.suite.cases[key.case].hidden]
        cases = self.plan.suite.cases
        bugs = [plant for each in cases if each.commit == cases[key.case].commit for plant in each.plants]
        return blind_checkout(change, planting, self.options, self.preparation, self.leases, secret, bugs)

    def _reviewed(self, blank: Review, workplace: Workspace, run: StoredRun) -> Review:
        diff_lines = _changed_lines(workplace.checkout.diff.read_bytes())
        started = time.monotonic()
        ticket = ReviewId(run.id, run.ticket(blank.key))
        output = self.reviewer(workplace, ticket)
        seconds = time.monotonic() - started if output.seconds is None else output.seconds
        kept = kept_output(output, workplace, seconds, diff_lines)
        run.save_output(blank.key, kept)  # Before it is read, which may fail or be cut short.
        self.reviewer.release(ticket)
        started = time.monotonic()
        reading = self.reader.read(
            output, FileIndex(workplace.checkout.root, workplace.files, workplace.changed)
        )
        review = reviewed(blank, kept, reading)
        if reading.reader and self.reader.model:
            review = review.model_copy(update={"reader_seconds": round(time.monotonic() - started, 3)})
        findings = (
            stored.model_copy(update={"reproduced": self._reproduced(finding, workplace)})
            for stored, finding in zip(review.findings, reading.findings, strict=True)
        )
        return review.model_copy(update={"findings": tuple(findings)})

    def _reproduced(self, finding: Finding, workplace: Workspace) -> bool | None:
        try:
            return (
                bool(self.verifier(finding, workplace.checkout)) if self.verifier and finding.repro else None
            )
        except Exception as error:  # The review is paid for; a verifier's fault must not lose it.
            self.listener.warn(redact(f"The repro verifier raised {type(error).__name__}: {error}"))
            return None


def _changed_lines(diff: bytes) -> int:
    return sum(line[:1] in (b"+", b"-") and line[:4] not in (b"+++ ", b"--- ") for line in diff.split(b"\n"))
