"""What a run would take."""

from calibrate.schema.judging import ModelInfo
from calibrate.schema.scores import Interval
from mutants.record import Record


class Outlay(Record):
    dollars: Interval | None = None
    minutes: Interval | None = None
    """On the clock, at this `--jobs`."""
    reason: str | None = None
    """Why either is null."""


class Forecast(Outlay):
    """What `--dry-run` prints."""

    reviews: int
    """Of a resumed run, those that are left."""
    plants: int
    commits: int
    reviewer: Outlay | None = None
    own_calls: Outlay | None = None
    """Those of the judge, the assessor and the reader."""
    earlier_reviews: int = 0
    """This reviewer's, on which the ranges rest."""
    trial: str | None = None
    """Where there is too little to go on: what to add to the command for the smallest run that would tell."""
    judge: ModelInfo
    judge_calls: int
    """The likely number, controls included. With no range, it is that for a reviewer that says little."""
    judge_calls_range: tuple[int, int] | None = None
    assessor_calls: int | None = None
    """Likewise. For a run with no range, only the controls' calls."""
    assessor_calls_range: tuple[int, int] | None = None
    smallest_drop: float | None
    """The drop in recall that `compare` would show four times in five; null when none would."""
    reviews_for_ten_points: int | None = None
    """The size of a suite like this one whose `smallestDrop` is 10 points."""
