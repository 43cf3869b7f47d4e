"""The table of the kinds of reviewer."""

from calibrate.errors import CalibrationError
from calibrate.reviewers.adapter import ReviewerAdapter, ReviewerSetup
from calibrate.reviewers.bot.reviewer import BotReviewer
from calibrate.reviewers.command import CommandReviewer
from calibrate.reviewers.function import FunctionReviewer

# The first that the options, or a library user, ask for is the reviewer.
REVIEWERS = (FunctionReviewer.of, BotReviewer.of, CommandReviewer.of)


def reviewer_for(setup: ReviewerSetup) -> ReviewerAdapter:
    for make in REVIEWERS:
        if reviewer := make(setup):
            return reviewer
    raise CalibrationError(
        "usage",
        'Name the reviewer with --review-cmd, such as --review-cmd "codex review --base {base}", or with --bot. '
        "To see a run first: review-calibration demo",
    )
