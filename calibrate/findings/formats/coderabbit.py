"""The event stream of `coderabbit --agent`."""

from collections.abc import Sequence

from calibrate.findings.formats.envelope import UNFINISHED, Event, Unwrapped, of_type, reason_in
from calibrate.findings.values import as_count, as_text


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
    marks = {"reviewType", "codegenInstructions", "errorType", "phase"}
    if not (
        of_type(events, "review_context")
        or any(event.keys() & marks for event in of_type(events, "finding", "error", "status"))
        or any(as_text(e.get("status")).startswith("review_") for e in of_type(events, "complete"))
    ):
        return None
    endings = of_type(events, "complete", "error")
    if endings and endings[-1].get("status") == "review_completed":
        if left := as_count(endings[-1].get("unreviewedFileCount")):
            return Unwrapped(error=f"it left {left} of the files unreviewed")
        if endings[-1].get("outcome") == "failed":
            return Unwrapped(error=as_text(endings[-1].get("message")) or "its outcome is failed")
        return Unwrapped(of_type(events, "finding"))
    return Unwrapped(error=reason_in((of_type(events, "error") or endings)[-1]) if endings else UNFINISHED)
