"""What tools wrap around a review: the answer, its cost, and any error."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from calibrate.findings.escapes import excerpt
from calibrate.findings.formats import json_fields as fields
from calibrate.findings.values import as_count, as_dict, as_list, as_number, as_text, dig
from calibrate.schema.finding import Reading, Usage

Event = dict[str, object]
UNFINISHED = "its output stops before the review is complete"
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


def failed(format: str, error: str) -> Reading:
    return Reading(format=format, failure=f"the reviewer reported an error: {error}")


def of_type(events: Sequence[Event], *types: str) -> list[Event]:
    return [event for event in events if event.get("type") in types]


def total(values: Iterable[object]) -> int | None:
    counts = [count for count in map(as_count, values) if count is not None]
    return sum(counts) if counts else None


def reason_in(event: object) -> str:
    texts = (as_text(dig(event, path)) for path in fields.REASON)
    return excerpt(next(filter(None, texts), "no reason given"))


def stopped_early(reason: object) -> str | None:
    """Any reason for stopping but a normal end means that the answer is not whole."""
    is_normal = reason is None or as_text(reason).lower() in (
        "stop",
        "end_turn",
        "stop_sequence",
        "completed",
    )
    return None if is_normal else f"the model stopped early: {excerpt(as_text(reason))}"


def with_thinking(output: int | None, prompt: object, whole: object) -> int | None:
    """Gemini counts its thinking only in the total."""
    read, both = as_count(prompt), as_count(whole)
    return max(output or 0, both - read) if read is not None and both is not None else output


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

    def part_of_input(*paths: str) -> int | None:
        return next(filter(None, (as_count(dig(tokens, path)) for path in paths)), None)

    cached = map(tokens.get, ("cache_creation_input_tokens", "cache_read_input_tokens"))
    return Usage(
        cost_usd=cost,
        estimated=cost is not None and tokens.get("estimated") is True,
        cache_read_tokens=part_of_input(*fields.CACHE_READ),
        cache_write_tokens=part_of_input(*fields.CACHE_WRITE),
        input_tokens=total((first("prompt_tokens", "input_tokens", "inputTokens"), *cached)),
        output_tokens=with_thinking(
            first("completion_tokens", "output_tokens", "outputTokens"),
            first("prompt_tokens"),
            first("total_tokens"),
        ),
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
    lists = [event.get(key) for key in ("findings", "results", "issues", "comments")]
    has_findings = any(map(as_list, lists))
    fatal = [e for e in as_list(event.get("errors")) if dig(e, "level") not in ("warn", "info")]
    if (
        (event.get("error") and "line" not in event)
        or event.get("is_error") is True
        or (event.get("type") == "error" and not event.keys() & {"line", "file", "path", "location"})
        or ("documentation_url" in event and "message" in event)  # GitHub's API
    ):
        return reason_in(event)
    # A linter may call a run with findings "failed", or list them under "errors".
    says_failed = status in ("error", "failed", "failure") or any(
        event.get(k) is False for k in ("success", "ok")
    )
    if says_failed and not has_findings and not any(map(as_list, event.values())) and "line" not in event:
        return reason_in(event)
    if "line" not in event and (cut := _cut_short(event)):
        return cut
    # Beside an empty list of findings, an error is about the run even if it has a place.
    if fatal and not has_findings and ([] in lists or all(dig(error, "line") is None for error in fatal)):
        return reason_in(event)
    return None
