"""A library user's function as the reviewer."""

from dataclasses import dataclass
from typing import Self

from calibrate.checkout.workspace import Reviewer, Workspace
from calibrate.findings.limits import MAX_FINDINGS
from calibrate.reviewers.adapter import Output, ReviewerAdapter, ReviewerSetup, ReviewId
from calibrate.schema.finding import Finding


@dataclass(frozen=True)
class FunctionReviewer(ReviewerAdapter):
    function: Reviewer

    @classmethod
    def of(cls, setup: ReviewerSetup) -> Self | None:
        return cls(setup.function) if setup.function else None

    def __call__(self, workspace: Workspace, review: ReviewId) -> Output:
        try:
            result = self.function(workspace.checkout)
            if isinstance(result, str | bytes):
                return Output(result.encode(errors="replace") if isinstance(result, str) else result)
            findings = tuple(result)
        except Exception as error:  # A library user's reviewer may raise anything, and that is no review.
            return Output(failure=f"The reviewer raised {type(error).__name__}: {error}")
        if len(findings) > MAX_FINDINGS or not all(isinstance(each, Finding) for each in findings):
            return Output(
                failure=f"The reviewer must return text, or at most {MAX_FINDINGS:,} `calibrate.Finding` values."
            )
        return Output(findings=findings)
