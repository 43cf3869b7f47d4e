"""Claude Code's `json` and `stream-json` output."""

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
from calibrate.findings.values import as_count, as_dict, as_number, dig
from calibrate.schema.finding import Usage


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
    results = [e for e in of_type(events, "result") if e.keys() & {"is_error", "subtype", "result"}]
    if not results:
        started = any(e.keys() & {"subtype", "message"} for e in of_type(events, "system", "assistant"))
        return Unwrapped(error=UNFINISHED) if started else None
    result = results[-1]
    failed = result.get("is_error") in (True, "true") or result.get("subtype", "success") != "success"
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    models = as_dict(result.get("modelUsage"))
    structured = result.get("structured_output")
    # A structured answer is given through a tool.
    is_whole = structured is not None and result.get("stop_reason") == "tool_use"
    return Unwrapped(
        result.get("result") if structured is None else structured,
        reason_in(result) if failed else stopped_early(None if is_whole else result.get("stop_reason")),
        Usage(
            cost_usd=as_number(result.get("total_cost_usd")),
            input_tokens=total(dig(result, f"usage.{name}") for name in inputs),
            output_tokens=as_count(dig(result, "usage.output_tokens")),
            cache_read_tokens=as_count(dig(result, "usage.cache_read_input_tokens")) or None,
            cache_write_tokens=as_count(dig(result, "usage.cache_creation_input_tokens")) or None,
        ),
        max(models, key=lambda name: as_number(dig(models[name], "costUSD")) or 0, default=None),
        bool(result.get("permission_denials")),
    )
