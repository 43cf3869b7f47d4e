"""What a commit says of itself."""

import re

_SAYS_FIX = re.compile(
    r"\b(\w*fix\w*|bug\w*|regression|crash\w*|incorrect\w*|wrong\w*|broken|correct(s|ly|ed)?|prevent\w*|avoid\w*|"
    r"handle[sd]?|don'?t|do not|no longer|off.by.one|properly|leak\w*)\b",
    re.IGNORECASE,
)


_SAYS_OTHER = re.compile(
    r"^(feat|docs?|style|chore|refactor|perf|revert)\b|\b(typos?|deprecat\w+|wording)\b", re.IGNORECASE
)


# "Add …" is a feature, unless the message also uses one of the strongest words.
_SAYS_NEW = re.compile(
    r"(add|implement|support)(s|ed)?\b(?!.*\b(fix|bug|regression|crash))", re.IGNORECASE | re.DOTALL
)
_BOT = re.compile(r"\[bot\]|\b(dependabot|renovate|pre-commit-ci|github-actions)\b|[ -]bot\b", re.IGNORECASE)


def is_bot(author: str) -> bool:
    return bool(_BOT.search(author))


def reads_as_fix(subject: str, message: str, *, witnessed: bool) -> bool:
    """Where a test will decide, it is enough that the message does not call the change something else."""
    if _SAYS_OTHER.search(subject) or _SAYS_NEW.match(f"{subject}\n{message}"):
        return False
    return witnessed or bool(_SAYS_FIX.search(message))
