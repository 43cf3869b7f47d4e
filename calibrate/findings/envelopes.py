"""Second layer: takes the review out of a tool's wrapper, or learns that the run failed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from calibrate.findings.escapes import excerpt
from calibrate.findings.values import as_count, as_dict, as_list, as_number, as_text, dig
from calibrate.records.finding import Usage

Event = dict[str, object]
_UNFINISHED = "its output stops before the review is complete"


@dataclass(frozen=True)
class Unwrapped:
    body: object = None
    """Text, or JSON that is already parsed."""
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    model: str | None = None


def _of_type(events: Sequence[Event], *types: str) -> list[Event]:
    return [event for event in events if event.get("type") in types]


def _total(values: Iterable[object]) -> int | None:
    counts = [count for count in map(as_count, values) if count is not None]
    return sum(counts) if counts else None


def _reason(event: object) -> str:
    paths = ("error.message", "error", "errors", "errors.0.message", "errors.0.reason", "message", "result")
    texts = (as_text(dig(event, path)) for path in (*paths, "errorType", "error.type", "subtype", "status"))
    return excerpt(next(filter(None, texts), "no reason given"))


def _claude(events: Sequence[Event]) -> Unwrapped | None:
    results = [e for e in _of_type(events, "result") if e.keys() & {"is_error", "subtype", "result"}]
    if not results:
        started = any(e.keys() & {"subtype", "message"} for e in _of_type(events, "system", "assistant"))
        return Unwrapped(error=_UNFINISHED) if started else None
    result = results[-1]
    failed = result.get("is_error") in (True, "true") or as_text(result.get("subtype")).startswith("error")
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    models = as_dict(result.get("modelUsage"))
    structured = result.get("structured_output")
    return Unwrapped(
        result.get("result") if structured is None else structured,
        _reason(result) if failed else None,
        Usage(
            cost_usd=as_number(result.get("total_cost_usd")),
            input_tokens=_total(dig(result, f"usage.{name}") for name in inputs),
            output_tokens=as_count(dig(result, "usage.output_tokens")),
        ),
        max(models, key=lambda name: as_number(dig(models[name], "costUSD")) or 0, default=None),
    )


def _codex(events: Sequence[Event]) -> Unwrapped | None:
    kinds = ("thread.started", "turn.started", "item.completed", "turn.completed", "turn.failed")
    if not _of_type(events, *kinds):
        return None
    # An `error` that a completed turn follows was a retry.
    endings = _of_type(events, "turn.started", "turn.completed", "turn.failed", "error")
    if not endings or endings[-1]["type"] == "turn.started":
        return Unwrapped(error=_UNFINISHED)
    if endings[-1]["type"] != "turn.completed":
        return Unwrapped(error=_reason(endings[-1]))
    messages = [e for e in _of_type(events, "item.completed") if dig(e, "item.type") == "agent_message"]
    usage = Usage(
        input_tokens=as_count(dig(endings[-1], "usage.input_tokens")),
        output_tokens=as_count(dig(endings[-1], "usage.output_tokens")),
    )
    return Unwrapped(dig(messages, "-1.item.text"), usage=usage)


def _gemini(events: Sequence[Event]) -> Unwrapped | None:
    if answers := [e for e in events if isinstance(e.get("response"), str) and not is_log_record(e)]:
        answer = answers[-1]
        models = as_dict(dig(answer, "stats.models"))
        usage = Usage(
            input_tokens=_total(dig(stats, "tokens.prompt") for stats in models.values()),
            output_tokens=_total(dig(stats, "tokens.candidates") for stats in models.values()),
        )
        model = max(models, key=lambda name: as_count(dig(models[name], "tokens.total")) or 0, default=None)
        if "stats" in answer or len(events) == 1:
            return Unwrapped(answer["response"], error_in(answer), usage, model)
    if not any(event.keys() & {"role", "session_id"} for event in _of_type(events, "init", "message")):
        return None
    results = _of_type(events, "result")
    if not results:
        # A whole message with a role is a model API's answer, not a stream.
        return None if len(events) == 1 and "role" in events[0] else Unwrapped(error=_UNFINISHED)
    chunks = [
        event.get("content") if event.get("role") == "assistant" else "\n\n"
        for event in _of_type(events, "message", "tool_use")
    ]
    usage = Usage(
        input_tokens=as_count(dig(results, "-1.stats.input_tokens")),
        output_tokens=as_count(dig(results, "-1.stats.output_tokens")),
    )
    model = as_text(dig(_of_type(events, "init"), "0.model")) or None
    return Unwrapped("".join(c for c in chunks if isinstance(c, str)), error_in(results[-1]), usage, model)


def _coderabbit(events: Sequence[Event]) -> Unwrapped | None:
    marks = {"reviewType", "codegenInstructions", "errorType", "phase"}
    if not (
        _of_type(events, "review_context")
        or any(event.keys() & marks for event in _of_type(events, "finding", "error", "status"))
        or any(as_text(e.get("status")).startswith("review_") for e in _of_type(events, "complete"))
    ):
        return None
    endings = _of_type(events, "complete", "error")
    if endings and endings[-1].get("status") == "review_completed":
        return Unwrapped(_of_type(events, "finding"))
    return Unwrapped(error=_reason((_of_type(events, "error") or endings)[-1]) if endings else _UNFINISHED)


ENVELOPES: dict[str, Callable[[Sequence[Event]], Unwrapped | None]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "coderabbit": _coderabbit,
}


def is_log_record(event: Event) -> bool:
    """Structured logs have a file, a line and a message too."""
    timed = event.keys() & {"time", "timestamp", "ts", "asctime", "@timestamp", "logger"}
    level = as_text(event.get("level") or event.get("levelname")).lower()
    return bool(timed and (level or "msg" in event)) or level in ("debug", "trace")


def error_in(event: Event) -> str | None:
    """The error that a whole document reports, in any tool's words."""
    status = as_text(event.get("status") or event.get("verdict")).lower()
    has_findings = any(as_list(event.get(key)) for key in ("findings", "results", "issues", "comments"))
    fatal = [e for e in as_list(event.get("errors")) if dig(e, "level") not in ("warn", "info")]
    if (
        (event.get("error") and "line" not in event)
        or event.get("is_error") is True
        or (event.get("type") == "error" and not event.keys() & {"line", "file", "path", "location"})
        or ("documentation_url" in event and "message" in event)  # GitHub's API
    ):
        return _reason(event)
    # A linter may call a run with findings "failed", or list them under "errors".
    says_failed = status in ("error", "failed", "failure") or event.get("success") is False
    if says_failed and not has_findings and not any(map(as_list, event.values())) and "line" not in event:
        return _reason(event)
    if fatal and not has_findings and all(dig(error, "line") is None for error in fatal):
        return _reason(event)
    return None
