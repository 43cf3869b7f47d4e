"""What text says about the run as a whole: clean, failed, or only a log."""

import re

from calibrate.findings.escapes import excerpt
from calibrate.findings.values import as_confidence, as_severity
from calibrate.schema.finding import Severity

_END_CHARS = 100_000
_PROBLEMS = r"(?:issues?|bugs?|findings?|problems?|defects?|comments|concerns|regressions?|violations?)"
_KIND = (
    r"(?:actionable|blocking|clear|concrete|correctness|critical|discrete|functional|further|introduced|lint"
    r"|logic|major|material|new|obvious|or|other|real|review|serious|significant|substantive)"
)
_CLEAN = (
    r"(?:(?<!not )(?:lgtm|looks? (?:good|fine|correct|ok))|all checks passed|patch is correct"
    r"|nothing to (?:report|flag|fix|raise)|0 errors, 0 warnings(?:, 0 \w+)?|rated at 10\.00/10"
    r"(?: \(previous run: [^)]{1,40})?"
    r"|no fixes applied|(?<=\.{5})passed"
    r"|(?:could |did |do )?(?:\w{2,5}n.t|not) (?:find|see|spot|identify) anything wrong|comments posted: 0"
    r"|(?:no|0|zero|(?:could |did |do )?(?:not|\w{2,5}n.t) (?:find|see|spot|identify|found) any) "
    rf"(?:{_KIND},? ){{0,4}}{_PROBLEMS})"
)
_SAYS_CLEAN = re.compile(rf"\b{_CLEAN}\b|^\W{{0,9}}(?:verdict\W{{1,6}})?approved?\b", re.I | re.M)
_ONLY_CLEAN = re.compile(
    rf"\W*+(?:(?:this |it )?{_CLEAN}(?: found| here| to me)?\W*+|(?:ok|none|clean|approved?)\W*+){{1,3}}",
    re.I,
)
_RESERVATION = re.compile(r"\b(?:but|however|except|although|though|apart|other than|otherwise|nit)\b", re.I)
_ERROR = re.compile(
    r"^(?![ \t]|[-*+] )[^\w\n]{0,9}"
    r"(?:(?:api |fatal )?error\b[:\]]|(?:fehler|erreur|erro|errore|ошибка|错误|錯誤|エラー|오류) ?[:\uff1a]"
    r"|(?-i:ERROR|FATAL)\b|fatal:|panic:|usage:"
    r"|traceback \(most recent call last\)|(?:review|ruff) failed|[\w.]{1,60}(?:Error|Exception): "
    r"|[\w.-]{1,60}: error: |Failed to review PR|Reviewer failed to output a response).{0,300}",
    re.I | re.M,
)
_TIMESTAMP = re.compile(r"\A\s*+\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z]*+\]?[ |-]*+")
# With a place right after it, a level is a severity.
_NO_PLACE = r"(?![\s:`*-]{0,9}[^\s:]{1,300}:\d)"
_LOG_LINE = re.compile(
    rf"\s*+(?:(?i:\[(?:debug|trace)\])|(?:DEBUG|TRACE)\b|(?:(?i:\[(?:info|warn)\])|(?:INFO|WARN)\b){_NO_PLACE}"
    r"|(?:time|ts|level)=|[IWEF]\d{4} \d\d:|\S{1,300}:\d+: \w*DeprecationWarning: "
    # The frames of a stack trace.
    r"|File \".{1,300}\", line \d+|at (?:.{1,200} ?\(\S{1,300}:\d+\)|\S{1,300}:\d+)(?: \{)?$"
    r"|(?:from )?\S{1,300}:\d+(?::in |: in \S+$| \+0x)"
    r"|thread .{1,80} panicked at|#\d+ \S{1,300}\(\d+\): )"
)
_STAMPED_FINDING = re.compile(r"(?:\W?(?:error|warning|ERROR|WARNING)\W{1,3})?[^\s:]{1,300}:\d+(?::\d+)?: ")
_STEP = re.compile(
    r"[\W\d]*+(?:(?:now|next|first|then),? )?(?:(?P<intent>I.ll|I will|I.m going to|I need|let me(?! know))\b.*"
    r"|(?:read|open|view|scann?|review|analy[sz]|check|process|fetch|load|send|skipp?)(?:e|ed|ing)?"
    r"(?: (?:files?|chunk|hunk|lines?))?[\W\d]*+)",
    re.I,
)
_SEVERITY = re.compile(
    r"(?:^\W{0,9}(?:\d{1,4}[.)] )?|[\[(]|\*\*|\d:? (?:- )?|_\W{1,3})([a-z]{3,13}|P\d)(?=[\]):*|]|_(?!\w)| +[\[|])",
    re.I | re.M,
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
    text = ends(text)
    return bool(_SAYS_CLEAN.search(text)) and not _RESERVATION.search(text)


def ends(text: str) -> str:
    """A verdict opens or closes an output, so the middle of a huge one need not be searched."""
    return text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"


def without_timestamp(line: str) -> str:
    return _TIMESTAMP.sub("", line)


def is_log_line(line: str) -> bool:
    stamp = _TIMESTAMP.match(line)
    return not _STAMPED_FINDING.match(line, stamp.end()) if stamp else bool(_LOG_LINE.match(line))


def is_step(text: str, place_start: int) -> bool:
    """Whether one line names a place only as something to read, as plans and progress lines do."""
    step = None if "\n" in text else _STEP.fullmatch(text[:place_start])
    return bool(step and (step["intent"] or not re.search(r"\d`?[:,] ", text)))


def reported_error(text: str) -> str | None:
    """The first and last lines that are labelled as errors."""
    lines = map(without_timestamp, ends(text).split("\n"))
    errors = [match[0] for line in lines if (match := _ERROR.match(line))]
    return excerpt(" … ".join(dict.fromkeys(errors[:1] + errors[-1:]))) or None
