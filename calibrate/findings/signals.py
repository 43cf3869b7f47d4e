"""What text says about the run as a whole: clean, failed, or only a log."""

import re

from calibrate.findings.escapes import excerpt
from calibrate.findings.values import as_confidence, as_severity
from calibrate.records.finding import Severity

_END_CHARS = 100_000
_PROBLEMS = r"(?:issues?|bugs?|findings?|problems?|defects?|comments|concerns|regressions?|violations?)"
_CLEAN = (
    r"(?:(?<!not )(?:lgtm|looks? (?:good|fine|correct|ok))|all checks passed|patch is correct"
    r"|nothing to (?:report|flag|fix)|0 errors, 0 warnings|rated at 10\.00/10"
    r"|(?:no|0|zero|(?:not|n.t) (?:find|see|spot|identify|found) any) "
    rf"(?:(?!security)[\w,-]{{1,20}} ){{0,3}}?{_PROBLEMS})"
)
_SAYS_CLEAN = re.compile(rf"\b{_CLEAN}\b|^\W{{0,9}}(?:verdict\W{{1,6}})?approved?\b", re.I | re.M)
_ONLY_CLEAN = re.compile(
    rf"\W*+(?:(?:this |it )?{_CLEAN}(?: found| here| to me)?\W*+|(?:ok|none|approved?)\W*+){{1,3}}", re.I
)
_RESERVATION = re.compile(r"\b(?:but|however|except|although|though|apart|other than|otherwise|nit)\b", re.I)
_TOOL_FAILED = re.compile(
    r"^.{0,200}?(?:Failed to review PR|Reviewer failed to output a response).{0,300}", re.M
)
_ERROR = re.compile(
    r"^[^\w\n]{0,9}(?:(?:api |fatal )?error\b[:\]]|fatal:|usage:|traceback \(most recent call last\)"
    r"|invalid api key|credit balance is too low|not logged in|review failed|ruff failed"
    r"|.{0,60}?(?:(?:rate|usage) limit (?:exceeded|reached)|quota exceeded|hit your (?:usage )?limit)"
    r"|[\w.]{1,60}(?:Error|Exception): |[\w.-]{1,60}: error: ).{0,300}",
    re.I | re.M,
)
_LOG_LINE = re.compile(
    r"\s*+(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d|File \".{1,300}\", line \d+, in "
    r"|(?i:\[(?:debug|trace)\])|(?:DEBUG|TRACE)\b"
    # With a place right after it, "info" is a severity.
    r"|(?:(?i:\[info\])|INFO\b)(?![\s:`*-]{0,9}[^\s:]{1,300}:\d))"
)
_SEVERITY = re.compile(
    r"(?:^\W{0,9}(?:\d{1,4}[.)] )?|[\[(]|\*\*|\d:? (?:- )?)([a-z]{3,13}|P\d)(?=[\]):*|]| +[\[|])", re.I | re.M
)
_LABELLED_SEVERITY = re.compile(r"\b(?:severity|priority)\W{1,9}(\w{2,13})", re.I)
_CONFIDENCE = re.compile(
    r"\bconf(?:idence)?[\s:*=]{1,6}([01]\.[0-9]{1,4}|[0-9]{2,3}(?=%)|high|medium|low)\b", re.I
)


def stated_severity(text: str) -> Severity | None:
    words = _LABELLED_SEVERITY.findall(text[:2000]) + _SEVERITY.findall(_CONFIDENCE.sub("", text[:400]))
    return next(filter(None, map(as_severity, words)), None)


def stated_confidence(text: str) -> float | None:
    match = _CONFIDENCE.search(text[:2000])
    return as_confidence(match[1]) if match else None


def without_clean_verdicts(text: str) -> str:
    return _SAYS_CLEAN.sub("", text)


def is_clean(text: str) -> bool:
    """Whether the text is a clean verdict and nothing else."""
    return len(text) < 200 and bool(_ONLY_CLEAN.fullmatch(text))


def says_clean(text: str) -> bool:
    """Whether the text holds a clean verdict with no reservation."""
    text = _ends(text)
    return bool(_SAYS_CLEAN.search(text)) and not _RESERVATION.search(text)


def _ends(text: str) -> str:
    """A verdict opens or closes an output, so the middle of a huge one need not be searched."""
    return text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"


def is_log_line(line: str) -> bool:
    return bool(_LOG_LINE.match(line))


def reported_error(text: str) -> str | None:
    """The error in an output that holds no findings."""
    text = _ends(text)
    match = _TOOL_FAILED.search(text) or (None if says_clean(text) else _ERROR.search(text))
    return excerpt(match[0]) if match else None
