"""The table of the kinds of reviewer."""

from calibrate.checkout.workplace import Reviewer
from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.reviewers.adapter import ReviewerAdapter
from calibrate.reviewers.command import CommandReviewer
from calibrate.reviewers.function import FunctionReviewer
from calibrate.settings.options import ReviewOptions

# The first that the options, or a library user, ask for is the reviewer.
REVIEWERS = (FunctionReviewer.of, CommandReviewer.of)


def reviewer_for(repo: Repository, options: ReviewOptions, function: Reviewer | None) -> ReviewerAdapter:
    for make in REVIEWERS:
        if reviewer := make(repo, options, function):
            return reviewer
    raise CalibrationError(
        "usage",
        'Name the reviewer with --review-cmd, such as --review-cmd "codex review --base {base}". '
        "To see a run first: review-calibration demo",
    )
