"""Second layer: takes the review out of a tool's wrapper, or learns that the run failed."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from calibrate.findings import fields
from calibrate.findings.escapes import excerpt
from calibrate.findings.values import as_count, as_dict, as_list, as_number, as_text, dig
from calibrate.schema.finding import Usage

Event = dict[str, object]
_UNFINISHED = "its output stops before the review is complete"

_CUT_SHORT = re.compile(
    r"skipped|partial|incomplete|truncated|timed?_?out|cancell?ed|aborted|interrupted|rate_?limit|with_errors",
    re.I,
)


@dataclass(frozen=True)
class Unwrapped:
    body: object = None
    """Text, or JSON that is already parsed."""
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    model: str | None = None
    was_hindered: bool = False
    """The agent was denied a tool, so its clean verdict may rest on nothing."""


def _of_type(events: Sequence[Event], *types: str) -> list[Event]:
    return [event for event in events if event.get("type") in types]


def _total(values: Iterable[object]) -> int | None:
    counts = [count for count in map(as_count, values) if count is not None]
    return sum(counts) if counts else None


def _reason(event: object) -> str:
    texts = (as_text(dig(event, path)) for path in fields.REASON)
    return excerpt(next(filter(None, texts), "no reason given"))


def _stopped(reason: object) -> str | None:
    """Any reason for stopping but a normal end means that the answer is not whole."""
    is_normal = reason is None or as_text(reason).lower() in (
        "stop",
        "end_turn",
        "stop_sequence",
        "completed",
    )
    return None if is_normal else f"the model stopped early: {excerpt(as_text(reason))}"


def _claude(events: Sequence[Event]) -> Unwrapped | None:
    results = [e for e in _of_type(events, "result") if e.keys() & {"is_error", "subtype", "result"}]
    if not results:
        started = any(e.keys() & {"subtype", "message"} for e in _of_type(events, "system", "assistant"))
        return Unwrapped(error=_UNFINISHED) if started else None
    result = results[-1]
    failed = result.get("is_error") in (True, "true") or result.get("subtype", "success") != "success"
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    models = as_dict(result.get("modelUsage"))
    structured = result.get("structured_output")
    # A structured answer is given through a tool.
    is_whole = structured is not None and result.get("stop_reason") == "tool_use"
    return Unwrapped(
        result.get("result") if structured is None else structured,
        _reason(result) if failed else _stopped(None if is_whole else result.get("stop_reason")),
        Usage(
            cost_usd=as_number(result.get("total_cost_usd")),
            input_tokens=_total(dig(result, f"usage.{name}") for name in inputs),
            output_tokens=as_count(dig(result, "usage.output_tokens")),
        ),
        max(models, key=lambda name: as_number(dig(models[name], "costUSD")) or 0, default=None),
        bool(result.get("permission_denials")),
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
            output_tokens=_total(
                dig(stats, f"tokens.{kind}")
                for stats in models.values()
                for kind in ("candidates", "thoughts")
            ),
        )
        model = max(models, key=lambda name: as_count(dig(models[name], "tokens.total")) or 0, default=None)
        if "stats" in answer or len(events) == 1:
            error = error_in(answer) or _halted(as_list(answer.get("warnings")))
            error = error or _stopped("length" if answer.get("done") is False else answer.get("done_reason"))
            return Unwrapped(answer["response"], error, usage, model)
    if not any(event.keys() & {"role", "session_id"} for event in _of_type(events, "init", "message")):
        return None
    results = _of_type(events, "result")
    if not results:
        return Unwrapped(error=_UNFINISHED)
    chunks = [
        event.get("content") if event.get("role") == "assistant" else "\n\n"
        for event in _of_type(events, "message", "tool_use")
    ]
    usage = Usage(
        input_tokens=as_count(dig(results, "-1.stats.input_tokens")),
        output_tokens=as_count(dig(results, "-1.stats.output_tokens")),
    )
    model = as_text(dig(_of_type(events, "init"), "0.model")) or None
    error = error_in(results[-1]) or _halted(event.get("message") for event in _of_type(events, "error"))
    return Unwrapped("".join(c for c in chunks if isinstance(c, str)), error, usage, model)


def _halted(warnings: Iterable[object]) -> str | None:
    """Gemini CLI only warns when it stops its agent."""
    texts = (as_text(dig(warning, "message") or warning) for warning in warnings)
    return next((excerpt(text) for text in texts if re.search(r"(?i)stop|loop|blocked|turns", text)), None)


def _opencode(events: Sequence[Event]) -> Unwrapped | None:
    events = [event for event in events if "sessionID" in event or "part" in event]
    endings = _of_type(events, "step_start", "step_finish", "error")
    if not endings and not _of_type(events, "text"):
        return None
    steps = _of_type(events, "step_finish")
    costs = [cost for step in steps if (cost := as_number(dig(step, "part.cost"))) is not None]

    def tokens(*kinds: str) -> int | None:
        return _total(dig(step, f"part.tokens.{kind}") for step in steps for kind in kinds)

    usage = Usage(
        cost_usd=sum(costs) if costs else None,
        input_tokens=tokens("input", "cache.read", "cache.write"),
        output_tokens=tokens("output", "reasoning"),
    )
    if not endings or endings[-1]["type"] == "step_start":
        return Unwrapped(error=_UNFINISHED, usage=usage)
    if endings[-1]["type"] == "error":
        return Unwrapped(error=_reason(endings[-1]), usage=usage)
    # Earlier steps only say what the agent will do next.
    start = max((index for index, event in enumerate(events) if event.get("type") == "step_start"), default=0)
    text = "\n\n".join(as_text(dig(event, "part.text")) for event in _of_type(events[start:], "text"))
    return Unwrapped(text, _stopped(dig(endings[-1], "part.reason")), usage)


def _model_api(events: Sequence[Event]) -> Unwrapped | None:
    """A raw response of OpenAI's two APIs, or of Anthropic's."""
    answer = events[0] if len(events) == 1 else {}
    if as_list(answer.get("choices")):
        parts = [dig(answer, "choices.0.message.content")]
        reason = dig(answer, "choices.0.message.refusal") or dig(answer, "choices.0.finish_reason")
    elif answer.get("object") == "response":
        messages = (item for item in as_list(answer.get("output")) if dig(item, "type") == "message")
        parts = [dig(part, "text") for item in messages for part in as_list(dig(item, "content"))]
        reason = dig(answer, "incomplete_details.reason") or answer.get("status")
    elif answer.get("role") == "assistant" and isinstance(answer.get("content"), list):
        parts = [dig(part, "text") for part in as_list(answer["content"])]
        reason = answer.get("stop_reason")
    else:
        return None
    error = error_in(answer) or _stopped(reason)
    return Unwrapped(as_text(parts), error, usage_in(answer) or Usage(), as_text(answer.get("model")) or None)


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
        if left := as_count(endings[-1].get("unreviewedFileCount")):
            return Unwrapped(error=f"it left {left} of the files unreviewed")
        if endings[-1].get("outcome") == "failed":
            return Unwrapped(error=as_text(endings[-1].get("message")) or "its outcome is failed")
        return Unwrapped(_of_type(events, "finding"))
    return Unwrapped(error=_reason((_of_type(events, "error") or endings)[-1]) if endings else _UNFINISHED)


ENVELOPES: dict[str, Callable[[Sequence[Event]], Unwrapped | None]] = {
    "model-api": _model_api,
    "opencode": _opencode,
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "coderabbit": _coderabbit,
}


def usage_in(record: Event) -> Usage | None:
    tokens = as_dict(record.get("usage"))
    if not tokens and dig(record, "summary.input_tokens") is not None:  # open-code-review
        tokens = as_dict(record["summary"])
    costs = (as_number(dig(record, path)) for path in fields.COST)
    cost = next((cost for cost in costs if cost is not None), None)
    if not tokens and cost is None:
        return None

    def first(*names: str) -> int | None:
        return as_count(next((tokens[name] for name in names if name in tokens), None))

    cached = map(tokens.get, ("cache_creation_input_tokens", "cache_read_input_tokens"))
    return Usage(
        cost_usd=cost,
        input_tokens=_total((first("prompt_tokens", "input_tokens", "inputTokens"), *cached)),
        output_tokens=first("completion_tokens", "output_tokens", "outputTokens"),
    )


def is_log_record(event: Event) -> bool:
    """Structured logs have a file, a line and a message too."""
    timed = event.keys() & {"time", "timestamp", "ts", "asctime", "@timestamp", "logger"}
    level = as_text(event.get("level") or event.get("levelname")).lower()
    return (
        bool(timed and (level or "msg" in event))
        or level in ("debug", "trace")
        or bool(level and "msg" in event)
    )


def _cut_short(event: Event) -> str | None:
    """A status that means an unfinished run, whatever findings stand beside it."""
    for key, value in event.items():
        is_status = key in ("status", "state", "outcome") and _CUT_SHORT.search(as_text(value))
        is_flag = value is True and _CUT_SHORT.fullmatch(key)
        if is_status or is_flag or (value is False and key in ("complete", "completed", "finished")):
            return excerpt(
                f"{key} is {str(value).lower()}. {as_text(event.get('message') or event.get('reason'))}"
            )
    return None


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
    says_failed = status in ("error", "failed", "failure") or any(
        event.get(k) is False for k in ("success", "ok")
    )
    if says_failed and not has_findings and not any(map(as_list, event.values())) and "line" not in event:
        return _reason(event)
    if "line" not in event and (cut := _cut_short(event)):
        return cut
    if fatal and not has_findings and all(dig(error, "line") is None for error in fatal):
        return _reason(event)
    return None
