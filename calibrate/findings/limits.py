"""What a review may not exceed, and how a reader gives up."""

MAX_OUTPUT_BYTES = 64 * 1024 * 1024
MAX_FINDINGS = 10_000


class UnusableReview(Exception):
    """Raised by a reader; the message becomes the reading's `failure`."""


def check_count(count: int) -> None:
    """Stop a reader as soon as it passes the limit."""
    if count > MAX_FINDINGS:
        raise UnusableReview(
            f"the review holds more than {MAX_FINDINGS:,} findings; have the reviewer look only at the change"
        )
