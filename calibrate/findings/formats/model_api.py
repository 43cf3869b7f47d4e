"""A raw response of OpenAI's two APIs, or of Anthropic's."""

from collections.abc import Sequence

from calibrate.findings.formats.envelope import Event, Unwrapped, error_in, stopped_early, usage_in
from calibrate.findings.values import as_list, as_text, dig
from calibrate.schema.finding import Usage


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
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
    error = error_in(answer) or stopped_early(reason)
    return Unwrapped(as_text(parts), error, usage_in(answer) or Usage(), as_text(answer.get("model")) or None)
