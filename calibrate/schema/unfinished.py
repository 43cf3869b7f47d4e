"""What stands at an output while its command is at work, and stays there if that is killed."""

from pathlib import Path

from calibrate.schema.failure import Failure

# Plain words, so that every format holds them as they are.
UNFINISHED = Failure(
    code="interrupted",
    message="The command that writes this file has not finished. Wait for it, or run it again.",
)
_LARGEST = 100_000


def is_unfinished(path: Path) -> bool:
    small = path.is_file() and path.stat().st_size < _LARGEST
    return small and UNFINISHED.message.encode() in path.read_bytes()
