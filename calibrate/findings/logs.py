"""Log lines, known by their level or their fixed shape and never by what they say."""

import re

from calibrate.findings.escapes import excerpt
from calibrate.findings.values import as_text

_TIMESTAMP = re.compile(r"\A\s*+\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z]*+\]?[ |-]*+")
# With a place right after it, a level is a finding's severity.
_NO_PLACE = r"(?![\s:`*-]{0,9}[^\s:]{1,300}:\d)"
_INFO = re.compile(
    rf"\s*+(?:(?:\[(?i:debug|trace|info)\]|(?:DEBUG|TRACE|INFO)\b|(?:debug|info):){_NO_PLACE}"
    r"|(?:(?:time|ts)=\S++ )?level=(?:debug|info)\b|\S{1,300}(?: \[\w++\])? \w*DeprecationWarning: )"
)
_ERROR = re.compile(
    rf"[^\w\s*|#`+-]{{0,9}} ?(?:(?i:(?:api |fatal )?error[:\]]|fatal:|panic:|usage:)|ERROR\b|FATAL\b){_NO_PLACE}"
    r"|Traceback \(most recent call last\)|[\w.]{1,60}(?:Error|Exception): |[\w.-]{1,60}: error: "
    # The fixed notices of ruff, PR-Agent and Codex.
    r"|ruff failed|Failed to review PR|Reviewer failed to output a response|Review was interrupted"
)
_FENCED = re.compile(r"(?ms)^ *+```.*?^ *+```")
_END_CHARS = 100_000


def without_timestamp(line: str) -> str:
    return _TIMESTAMP.sub("", line)


def is_info_line(line: str) -> bool:
    return bool(_INFO.match(line))


def reported_error(text: str) -> str | None:
    """The first and last lines that are labelled as errors. The middle of a huge output is not searched."""
    if len(text) > 2 * _END_CHARS:
        text = f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
    lines = map(without_timestamp, _FENCED.sub("", text).split("\n"))
    errors = [line[:300] for line in lines if _ERROR.match(line)]
    return excerpt(" … ".join(dict.fromkeys(errors[:1] + errors[-1:]))) or None


def is_log_record(event: dict[str, object]) -> bool:
    """Structured logs have a file, a line and a message too."""
    timed = event.keys() & {"time", "timestamp", "ts", "asctime", "@timestamp", "logger"}
    level = as_text(event.get("level") or event.get("levelname")).lower()
    return (
        bool(timed and (level or "msg" in event))
        or level in ("debug", "trace")
        or bool(level and "msg" in event)
    )


def is_warning_record(event: dict[str, object]) -> bool:
    return is_log_record(event) and as_text(event.get("level")).lower().startswith("warn")
