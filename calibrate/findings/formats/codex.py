"""The text of `codex review`, and the event stream of `codex exec --json`."""

import re
from collections.abc import Sequence

from calibrate.findings.files import FileIndex
from calibrate.findings.formats.envelope import UNFINISHED, Event, Unwrapped, of_type, reason_in
from calibrate.findings.limits import check_count
from calibrate.findings.values import Records, as_count, dig
from calibrate.schema.finding import Usage

_HEADING = re.compile(r"(?m)^(?:Review comment|Full review comments):$")
_COMMENT = re.compile(r"(?m)^- .* \u2014 (?P<file>[^\u2014\n]{1,1000}):(?P<lines>\d++-\d++)$(?:\n++ .*+)*+")


def records(text: str, tree: FileIndex) -> Records | None:
    """Its comments follow a fixed heading. Without one the text is free prose, which may be a failure."""
    _, *listed = _HEADING.split(text, maxsplit=1)
    if not listed or _COMMENT.sub("", listed[0]).strip():
        return None
    found: Records = []
    for comment in _COMMENT.finditer(listed[0]):
        found.append({**comment.groupdict(), "message": comment[0]})
        check_count(len(found))
    return found or None


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
    kinds = ("thread.started", "turn.started", "item.completed", "turn.completed", "turn.failed")
    if not of_type(events, *kinds):
        return None
    # An `error` that a completed turn follows was a retry.
    endings = of_type(events, "turn.started", "turn.completed", "turn.failed", "error")
    if not endings or endings[-1]["type"] == "turn.started":
        return Unwrapped(error=UNFINISHED)
    if endings[-1]["type"] != "turn.completed":
        return Unwrapped(error=reason_in(endings[-1]))
    messages = [e for e in of_type(events, "item.completed") if dig(e, "item.type") == "agent_message"]
    # `codex exec review` reports zero tokens whatever it used, so zero means unknown.
    usage = Usage(
        input_tokens=as_count(dig(endings[-1], "usage.input_tokens")) or None,
        output_tokens=as_count(dig(endings[-1], "usage.output_tokens")) or None,
    )
    return Unwrapped(dig(messages, "-1.item.text"), usage=usage)
