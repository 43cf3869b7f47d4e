"""Says whether JSON that lists no findings is a finished review, by allow-list."""

import re

from calibrate.findings.locations import Locator
from calibrate.findings.signals import says_clean
from calibrate.findings.verdict import TROUBLE, is_explained, says_stopped

CLEAN_VERDICTS = ("approve", "approved", "pass", "lgtm", "clean", "patch is correct")
_GOOD_ENDS = "ok success succeeded passed done complete completed finished review_completed stop end_turn"
_FINISHED = (*CLEAN_VERDICTS, *_GOOD_ENDS.split(), "no", "none", "no_issues", "comment")
# Keys, as words. Nothing under the first kind says how the run went.
_BOOKKEEPING = re.compile(
    r"\b(?:id|sha|commit|base|head|branch|ref|repo|repository|url|schema|version|model|provider|tool|reviewer|name"
    r"|source|severity|path|filename|time|timestamp|date|at|elapsed|duration|usage|cost|usd|tokens|engine|rules"
    r"|metrics|suppressed|effort|tests|confidence|score|steps|language|pr|number|ms|seconds|lines"
    r"|not reviewed|partially reviewed)\b"
)
_STATUS = re.compile(r"\b(?:status|state|outcome|verdict|conclusion|phase|result)\b")
# Beside a stated approval, the account of the change may be worded freely.
_ABOUT_THE_RUN = re.compile(
    r"\b(?:skipp|fall(?:ing )?back|by default|defaulting|unavail|unreach|unable|auto"
    r"|(?:could|can|did) ?n.t (?!find|see|id)"
    r"|(?:no|empty) (?:\w+ )?(?:diff|files|input|code|changes to review)"
    r"|(?:is|was) empty|nothing to review|too (?:large|big|long)"
    r"|because|sandbox|not (?:seen|read|access)"
    r"|the model|llm\b|api key|budget|dry.run|placeholder|stub|without (?:\w+ )?(?:review|analy))",
    re.I,
)
_ACCOUNT = re.compile(r"\b(?:summary|explanation|body|overview)\b")
_WORK_DONE = re.compile(
    r"\b(?:files|regions|reviewed|scanned|analy[sz]ed|examined|checked|linted|processed)\b"
)
_GOOD_IF_TRUE = re.compile(
    r"\b(?:ok|success\w*|complete\w*|finished|done|approved?|pass\w*|clean|reviewed|lgtm)\b"
)
_GOOD_IF_FALSE = re.compile(
    r"\b(?:has|found|block\w*|cached|dry|warn\w*|unreviewed|pending|remaining|exit|code)\b"
)
_MAX_DEPTH = 8


def _words(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", key).lower()


def is_finished(value: object, locator: Locator, *, approved: bool, key: str = "", depth: int = 0) -> bool:
    """Whether every field is bookkeeping, or says that the run went well."""
    is_bad_news = bool(TROUBLE.search(key) or _GOOD_IF_FALSE.search(key))
    if value is None or value == "" or depth > _MAX_DEPTH:
        return depth <= _MAX_DEPTH and not (value is None and key in ("findings", "result", "review"))
    if key == "usage" and isinstance(value, dict) and value and not any(value.values()):
        return False  # no model was asked
    if _BOOKKEEPING.search(key) and not (is_bad_news or isinstance(value, bool) or "status" in key):
        return not (isinstance(value, str) and TROUBLE.match(value) and not locator.tree.resolve(value))
    if isinstance(value, dict):
        if key == "coverage":  # the files that it left out are reported by name
            value = {name: item for name, item in value.items() if name != "files_skipped"}
        counts = (
            {n for name, n in value.items() if unit in name.lower() and isinstance(n, int) and n}
            for unit in ("files", "regions")
        )
        return all(len(each) < 2 for each in counts) and all(
            is_finished(item, locator, approved=approved, key=_words(name), depth=depth + 1)
            for name, item in value.items()
        )
    if isinstance(value, bool):
        return bool(_GOOD_IF_TRUE.search(key)) and not is_bad_news if value else is_bad_news
    if is_bad_news:
        return not value
    if not value:
        return not _WORK_DONE.search(key) or "with" in key
    if isinstance(value, list):
        return all(is_finished(item, locator, approved=approved, key=key, depth=depth + 1) for item in value)
    if not isinstance(value, str):
        return value == 200 if "status" in key else bool(_WORK_DONE.search(key))
    if value.strip().lower() in _FINISHED:
        return True
    if _STATUS.search(key) and " " not in value.strip():
        return False
    if _WORK_DONE.search(key) and " " not in value:
        return True
    if _ACCOUNT.search(key) and (approved or says_clean(value)) and value.isascii():
        return not (says_stopped(value) or _ABOUT_THE_RUN.search(value))
    return is_explained(value, locator)
