"""What a run would take."""

from calibrate.schema.judging import ModelInfo
from mutants.record import Record


class Forecast(Record):
    """What `--dry-run` prints."""

    reviews: int
    plants: int
    commits: int
    judge: ModelInfo
    judge_calls: int
    """If one finding locates each plant; the controls are included."""
    assessor_calls: int | None = None
    """The controls' calls. Each finding that identifies no plant takes one more; for `rescore`, those are included."""
    smallest_drop: float | None
    """The drop in recall that `compare` would show four times in five; null when none would."""
