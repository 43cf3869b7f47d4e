"""The event stream of `opencode run --format json`."""

from collections.abc import Sequence

from calibrate.findings.formats.envelope import (
    UNFINISHED,
    Event,
    Unwrapped,
    of_type,
    reason_in,
    stopped_early,
    total,
)
from calibrate.findings.values import as_number, as_text, dig
from calibrate.schema.finding import Usage


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
    events = [event for event in events if "sessionID" in event or "part" in event]
    endings = of_type(events, "step_start", "step_finish", "error")
    if not endings and not of_type(events, "text"):
        return None
    steps = of_type(events, "step_finish")
    costs = [cost for step in steps if (cost := as_number(dig(step, "part.cost"))) is not None]

    def tokens(*kinds: str) -> int | None:
        return total(dig(step, f"part.tokens.{kind}") for step in steps for kind in kinds)

    usage = Usage(
        cost_usd=sum(costs) if costs else None,
        input_tokens=tokens("input", "cache.read", "cache.write"),
        output_tokens=tokens("output", "reasoning"),
        cache_read_tokens=tokens("cache.read") or None,
        cache_write_tokens=tokens("cache.write") or None,
    )
    if not endings or endings[-1]["type"] == "step_start":
        return Unwrapped(error=UNFINISHED, usage=usage)
    if endings[-1]["type"] == "error":
        return Unwrapped(error=reason_in(endings[-1]), usage=usage)
    # Earlier steps only say what the agent will do next.
    start = max((index for index, event in enumerate(events) if event.get("type") == "step_start"), default=0)
    text = "\n\n".join(as_text(dig(event, "part.text")) for event in of_type(events[start:], "text"))
    return Unwrapped(text, stopped_early(dig(endings[-1], "part.reason")), usage)
