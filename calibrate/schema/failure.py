"""What stands in place of a result."""

from mutants.record import Record


class Failure(Record):
    """The `error` of a command that could not measure. CI must be able to show that too."""

    code: str
    message: str
