"""Gemini CLI's `json` and `stream-json` output."""

import re
from collections.abc import Iterable, Sequence

from calibrate.findings.escapes import excerpt
from calibrate.findings.formats.envelope import (
    UNFINISHED,
    Event,
    Unwrapped,
    error_in,
    of_type,
    stopped_early,
    total,
    with_thinking,
)
from calibrate.findings.logs import is_log_record
from calibrate.findings.values import as_count, as_dict, as_list, as_text, dig
from calibrate.schema.finding import Usage


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
    if answers := [e for e in events if isinstance(e.get("response"), str) and not is_log_record(e)]:
        answer = answers[-1]
        models = as_dict(dig(answer, "stats.models"))
        usage = Usage(
            input_tokens=total(dig(stats, "tokens.prompt") for stats in models.values()),
            output_tokens=total(
                dig(stats, f"tokens.{kind}")
                for stats in models.values()
                for kind in ("candidates", "thoughts")
            ),
            cache_read_tokens=total(dig(stats, "tokens.cached") for stats in models.values()) or None,
        )
        model = max(models, key=lambda name: as_count(dig(models[name], "tokens.total")) or 0, default=None)
        if "stats" in answer or len(events) == 1:
            error = error_in(answer) or _halted(as_list(answer.get("warnings")))
            error = error or stopped_early(
                "length" if answer.get("done") is False else answer.get("done_reason")
            )
            return Unwrapped(answer["response"], error, usage, model)
    if not any(event.keys() & {"role", "session_id"} for event in of_type(events, "init", "message")):
        return None
    results = of_type(events, "result")
    if not results:
        return Unwrapped(error=UNFINISHED)
    chunks = [
        event.get("content") if event.get("role") == "assistant" else "\n\n"
        for event in of_type(events, "message", "tool_use")
    ]
    prompt, output, whole = (
        as_count(dig(results, f"-1.stats.{kind}_tokens")) for kind in ("input", "output", "total")
    )
    cached = as_count(dig(results, "-1.stats.cached")) or None
    usage = Usage(
        input_tokens=prompt, output_tokens=with_thinking(output, prompt, whole), cache_read_tokens=cached
    )
    model = as_text(dig(of_type(events, "init"), "0.model")) or None
    error = error_in(results[-1]) or _halted(event.get("message") for event in of_type(events, "error"))
    return Unwrapped("".join(c for c in chunks if isinstance(c, str)), error, usage, model)


def _halted(warnings: Iterable[object]) -> str | None:
    """Gemini CLI only warns when it stops its agent."""
    texts = (as_text(dig(warning, "message") or warning) for warning in warnings)
    return next((excerpt(text) for text in texts if re.search(r"(?i)stop|loop|blocked|turns", text)), None)
