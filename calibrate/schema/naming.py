"""What a reviewer is called, wherever one is named."""

from typing import Protocol

_WIDTH = 90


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
    command = " ".join((run.review_cmd or "(no command)").split())
    if len(command) > _WIDTH:  # Commands often differ only at the end, where the model is named.
        command = f"{command[: _WIDTH // 3]}…{command[-2 * _WIDTH // 3 :]}"
    return f"{command} [{run.reviewer_id[:6]}]" if run.reviewer_id else command
