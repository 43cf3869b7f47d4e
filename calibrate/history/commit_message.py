"""What a commit says of itself."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_FIX = r"(?:bug|hot)?fix(?:e[sd]|ing)?|bug(?:s|gy)?|regression|crash\w*"
# Gitmoji's signs for a bug, a hotfix and a small fix. They stand in place of the word.
_FIX_SIGN = "[\U0001f41b\U0001f691\U0001fa79]|:(?:bug|ambulance|adhesive_bandage):"
_NAMES_A_BUG = _words(_FIX)
_SAYS_FIX = _words(
    rf"{_FIX}|incorrect\w*|wrong\w*|broken?|correct(?:s|ly|ed)?|prevent\w*|avoid\w*|handle[sd]?|"
    r"do(?:es)?(?:n'?t| not)|no longer|off.by.one|properly|leak\w*"
)
# These are enough beside a test that fails.
_HINTS_AT_FIX = _words(
    r"preserv\w+|keeps?|retain\w*|honou?r\w*|respect\w*|ensur\w+|reject\w*|escap\w+|restore\w*|account for|"
    r"missing|invalid|malformed|spurious|duplicated?|inconsisten\w+|unexpected\w*|accidental\w*|mistak\w+|"
    r"fail(?:s|ed|ure)?|hangs?|infinite|lost|los[et]s?|(?:edge|corner).cases?|problem|silently|corrupt\w*"
)
_SAYS_OTHER = re.compile(
    r"^\W*(feat(ure)?|docs?|style|chore|refactor\w*|perf|(ci|build)(?=[(:])|"
    r"revert\w*|release|bump|wip|work in progress)\b|"
    r"\b(typos?|deprecat\w+|wording|reword\w*|speed.?up|(add\w*|implement\w*) support|"
    r"(better|clearer|improve\w*|clarif\w+|update\w*|change\w*)\b.*\b(messages?|warnings?))\b",
    re.IGNORECASE,
)
_FILED_AS_OTHER = re.compile(r"fix\((types?|typings?|deps|docs?|lint|ci|build)\)|\[new\]", re.IGNORECASE)
_LABEL = re.compile(r"^(\[[^\]]*\]|[\w./-]+(\([^)]*\))?!?:)\s*")
# `Fix #12: Add an option` closes an issue, of whatever kind.
_CLOSES = re.compile(r"^((fix|close|resolve)\w* #\d+[, ]*)+:\s*", re.IGNORECASE)
# New ground, even when the commit is filed as a fix.
_SAYS_FEATURE = re.compile(r"(support|implement|introduc)\w*\b", re.IGNORECASE)
_SAYS_CHANGE = re.compile(
    r"(add|allow|enabl|accept|permit|expos|provid|customi[sz]|extend|enhanc|improv|chang|switch|renam|deprecat|"
    r"rewrit|redesign|simplif|clean|tid[iy]|tweak|refin|optimi[sz]|warn|mak|updat|replac)"
    r"(e|y|e?s|i?ed|ing|up|ements?)?\b(?! missing| sure)|"
    r"new\b(?! ?lines?)|.*\b(support (for|of)|now|feature|new (option|argument|parameter))\b",
    re.IGNORECASE,
)
_LINTERS = (
    r"lint\w*|(go|es|ts|py|kt|golangci-)lint|(go )?vet|staticcheck|mypy|flake8|ruff|clippy|rubocop|checkstyle"
)
_FIXES_LINT = re.compile(
    rf"fix\w* (the |some )*`?({_LINTERS})`? (errors?|warnings?|issues?)\W*$", re.IGNORECASE
)
_CHORES = re.compile(
    rf"\b(auto.?fix\w*|fix\w* (the |some |broken )*(tests?|{_LINTERS}|typos?|typing|ci|docs?|changelog|"
    r"(build|compiler?|compilation) (warnings?|errors?))|"
    r"(test|lint|doc) fix\w*)\b",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"^([\w-]+-(by|id|to|on)|refs?|cc|see( also)?):.*|^\(cherry picked .*|^merge (pull request|branch|remote).*|"
    r"^.*(pre-commit\.ci|generated with).*|^-{3,}$",
    re.IGNORECASE | re.MULTILINE,
)
_ISSUE = r"(?:(?:[\w.-]+/[\w.-]+)?#\d+|\bgh-\d+|https?://[^\s)]+)"
_REFERENCE = re.compile(
    rf",? ?(?:\b(?:(?:fix|close|resolve)(?:e?[sd])?|refs?|see|issue):? +(?:issue )?)?{_ISSUE}(?:(?:,| and|) {_ISSUE})*",
    re.IGNORECASE,
)
_BOT = re.compile(r"\[bot\]|\b(dependabot|renovate|pre-commit-ci|github-actions)\b|[ -]bot\b", re.IGNORECASE)
_ADVISORY = re.compile(r"Merge (commit from fork|pull request from GHSA-)")
_VULNERABILITY = re.compile(r"\b(CVE-\d{4}-\d+|GHSA(-\w{4}){3})\b|\A(\w+\()?security\)?!?:", re.IGNORECASE)
_REVERT = re.compile(
    r"\A\W*(\w+(\(\S*\))?!?: *)?(partial(ly)? )?(revert|undo|roll(ed)? ?back|back(ed)? ?out)", re.IGNORECASE
)
_REVERTS = re.compile(r"^This (partially )?reverts commit|^Reverts \S*#\d+", re.MULTILINE)
_PLATFORM = r"(python|pypy|py|node(\.?js)?|deno|bun|go|golang|java|jdk|ruby|php|rust|\.net|typescript|ts|chrome|safari)"
# The code was right until something that it stands on changed.
_OUTSIDE = _words(
    rf"(on|for|with|under|in|since|support|fix) {_PLATFORM} ?(>=? ?|v)?\d+(\.\d+)*|"
    rf"{_PLATFORM} ?\d+(\.\d+)*\+? (compat\w*|support|fix\w*)|"
    r"compat(ibility|ible)? (with|for)|(new(er|est)?|latest|recent|upcoming) (\w+ )?(versions?|releases?) of|"
    r"(upstream|api) (change[sd]?|removed|renamed)|(removed|renamed|deprecated|changed) (upstream|in \w+ v?\d+)|"
    r"after (the )?(upgrad|updat|bump)\w+"
)


def is_bot(author: str) -> bool:
    return bool(_BOT.search(author))


def reads_as_fix(subject: str, message: str, *, witnessed: bool) -> bool:
    """Where a test will decide, it is enough that the message does not call the change something else."""
    subject, message = _spelled(subject), _spelled(message)
    subject = _CLOSES.sub("", subject.strip())
    title = _LABEL.sub("", subject)
    if _SAYS_OTHER.search(subject) or _FILED_AS_OTHER.match(subject) or _SAYS_FEATURE.match(title):
        return False
    if _SAYS_CHANGE.match(title):
        # A feature, too, "fixes" the issue that asked for it.
        return bool(_NAMES_A_BUG.search(_CHORES.sub("", f"{subject}\n{_without_references(message)}")))
    # The body of such a commit lists what was "fixed", in the linter's words.
    return witnessed or (not _FIXES_LINT.match(title) and bool(_SAYS_FIX.search(_CHORES.sub("", message))))


def names_an_advisory(message: str) -> bool:
    return bool(_ADVISORY.match(message))


def names_a_vulnerability(message: str) -> bool:
    return bool(_VULNERABILITY.search(message))


def is_revert(message: str) -> bool:
    return bool(_REVERT.match(message) or _REVERTS.search(message))


def follows_outside_change(subject: str) -> bool:
    return bool(_OUTSIDE.search(subject))


def hints_at_fix(text: str) -> bool:
    words = _CHORES.sub("", _TRAILER.sub("", text))
    return bool(_SAYS_FIX.search(words) or _HINTS_AT_FIX.search(words))


def names_a_bug(text: str) -> bool:
    return bool(_NAMES_A_BUG.search(_spelled(text)))


def gist(subject: str, message: str) -> str:
    """The subject and the first paragraph that adds to it, without labels, trailers, links or issue numbers."""
    title = _plain(subject)
    paragraphs = (
        _plain(each) for each in re.split(r"\n\s*\n", _TRAILER.sub("", message)) if "```" not in each
    )
    more = next((each for each in paragraphs if len(each.split()) > 3 and title not in each), "")
    return ". ".join(each for each in (title, more) if any(map(str.isalpha, each)))


def _spelled(text: str) -> str:
    return re.sub(rf"\A\s*(?:{_FIX_SIGN})\ufe0f?\s*", "fix: ", text)


def _plain(text: str) -> str:
    unlabelled = re.sub(r"^(bug)?fix(\([^)]*\))?!?:", "", text.strip().lstrip("*- "), flags=re.IGNORECASE)
    return " ".join(_without_references(unlabelled).split()).strip(" .,:")


def _without_references(text: str) -> str:
    return re.sub(r" [(\[][ ,]*[)\]]", "", _REFERENCE.sub("", _TRAILER.sub("", text)))
