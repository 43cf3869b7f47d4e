"""The names that a user can force, and how each format's JSON is recognised."""

from calibrate.findings.envelopes import ENVELOPES
from calibrate.findings.markup import MARKUP
from calibrate.findings.values import dig

# A document is in a format when it, or its first entry, holds every path of one group.
_MARKS: dict[str, tuple[str, ...]] = {
    "sarif": ("runs version", "runs.0.tool"),
    "adversarial-review": ("verdict findings coverage", "verdict findings next_steps"),
    "codex": ("overall_correctness", "findings.0.code_location"),
    "pr-agent": ("review.key_issues_to_review",),
    "gitlab": ("description location.path",),
    "rdjson": ("diagnostics", "message location.path", "source.name"),
    "github": ("path body", "comments.0.path", "event comments"),
    "ruff": ("filename location.row",),
    "pylint": ("messages statistics", "path symbol"),
    "bandit": ("results metrics", "results.0.issue_text"),
    "semgrep": ("results paths", "results.0.check_id"),
    "mypy": ("file line column severity message",),
    "pyright": ("generalDiagnostics",),
    "eslint": ("filePath messages",),
}
# Clean reviews that are too bare to name their tool.
_WHEN_CLEAN = {
    "adversarial-review": "verdict",
    "codex": "findings",
    "bandit": "results",
    "semgrep": "results",
}
_ARRAYS = ("gitlab", "github", "ruff", "pylint", "eslint")

ALIASES = {"rdjsonl": "rdjson", "markdown": "prose", "claude-code": "claude"}
FORMATS: tuple[str, ...] = tuple(sorted({*ENVELOPES, *MARKUP, *_MARKS, *ALIASES, "json", "prose"}))
NEVER_PROSE = ("sarif", "rdjson", "gitlab", "github", "checkstyle", "quote", "json")
SILENT_WHEN_CLEAN = ("rdjson", "github", "ruff", "pylint", "mypy", "eslint", "bandit", "semgrep")


def _is_marked(value: object, format: str) -> bool:
    entry = dig(value, "0") if isinstance(value, list) else value
    return any(
        all(dig(entry, path) is not None for path in group.split()) for group in _MARKS.get(format, ())
    )


def fits(value: object, format: str) -> bool:
    if format == "json" or (value == [] and format in _ARRAYS):
        return True
    return _is_marked(value, format) or (
        format in _WHEN_CLEAN and dig(value, _WHEN_CLEAN[format]) is not None
    )


def name_of(value: object) -> str:
    return next((format for format in _MARKS if _is_marked(value, format)), "json")
