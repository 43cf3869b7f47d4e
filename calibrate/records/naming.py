"""What a reviewer is called, wherever one is named."""

from typing import Protocol

from calibrate.system.text import clip


class Named(Protocol):
    @property
    def label(self) -> str | None: ...
    @property
    def review_cmd(self) -> str | None: ...
    @property
    def reviewer_id(self) -> str | None: ...


def reviewer_name(run: Named) -> str:
    """Its label; or else its command, and the fingerprint that tells one version of its prompt from another."""
    if run.label:
        return run.label
    command = clip(run.review_cmd or "a Python function", 200)
    return f"{command} [{run.reviewer_id[:6]}]" if run.reviewer_id else command
