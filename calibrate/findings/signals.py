"""What text says about the run as a whole: clean, failed, or only a log."""

import re

from calibrate.findings.escapes import excerpt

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


def is_clean(text: str) -> bool:
    """Whether the text is a clean verdict and nothing else."""
    return len(text) < 200 and bool(_ONLY_CLEAN.fullmatch(text))


def says_clean(text: str) -> bool:
    """Whether the text holds a clean verdict with no reservation."""
    return bool(_SAYS_CLEAN.search(text)) and not _RESERVATION.search(text)


def is_log_line(line: str) -> bool:
    return bool(_LOG_LINE.match(line))


def reported_error(text: str) -> str | None:
    """The error in an output that holds no findings."""
    match = _TOOL_FAILED.search(text) or (None if says_clean(text) else _ERROR.search(text))
    return excerpt(match[0]) if match else None
