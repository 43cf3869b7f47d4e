"""The closed list of outputs that mean "no findings". Any other wording is for the model reader."""

import re

from calibrate.findings.formats.linters import BANNER_LINE, CLEAN_LINE
from calibrate.findings.logs import is_info_line, without_timestamp

_PHRASES = frozenset(
    (
        *("lgtm", "approve", "approved", "looks good", "looks good to me"),
        *("nothing to report", "nothing needs changing"),
        *(
            f"{none} {noun}{found}"
            for none in ("no", "0")
            for noun in ("issues", "findings", "problems", "bugs")
            for found in ("", " found")
        ),
    )
)
_SENTENCE_END = re.compile(r"[.!,][*_]{0,3}(?:\s|$)|[|\n]")
_MAX_CHARS = 200


def _words(text: str) -> str:
    """Less case, markup and emoji. A question mark stays, since it changes the meaning."""
    return " ".join(re.findall(r"[^\W_]++|[?❌✗✘⚠]", text.lower()))


def is_clean_phrase(text: str) -> bool:
    """Whether the text is made of listed phrases and nothing else."""
    sentences = set(map(_words, _SENTENCE_END.split(text))) - {""} if len(text) < _MAX_CHARS else set()
    return bool(sentences) and sentences <= _PHRASES


def has_clean_phrase(text: str) -> bool:
    """Whether any one sentence or table cell is a listed phrase."""
    return any(len(each) < _MAX_CHARS and _words(each) in _PHRASES for each in _SENTENCE_END.split(text))


def _is_verdict(line: str) -> bool:
    return is_clean_phrase(line) or bool(CLEAN_LINE.fullmatch(line))


def is_quiet(text: str) -> bool:
    """Whether every line is a clean phrase, a linter's banner, or a log line below warning level."""
    lines = (without_timestamp(line).strip() for line in text.split("\n"))
    return all(
        line in ("", "```", "```json")
        or is_info_line(line)
        or BANNER_LINE.fullmatch(line)
        or _is_verdict(line)
        for line in lines
    )


def is_clean_review(text: str) -> bool:
    return is_quiet(text) and any(_is_verdict(without_timestamp(line).strip()) for line in text.split("\n"))
