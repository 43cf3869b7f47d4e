"""The table of formats: the names that `--format` takes, and how each is recognised."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from calibrate.findings.files import FileIndex
from calibrate.findings.formats import (
    checkstyle,
    claude,
    coderabbit,
    codex,
    gemini,
    github,
    model_api,
    opencode,
    pr_agent,
    quote,
)
from calibrate.findings.formats.envelope import Event, Unwrapped
from calibrate.findings.values import Records, dig


@dataclass(frozen=True)
class Format:
    unwrap: Callable[[Sequence[Event]], Unwrapped | None] | None = None
    """Takes the answer out of the tool's JSON events; None when they are another tool's."""
    records: Callable[[str, FileIndex], Records | None] | None = None
    """Reads a text grammar of its own; None when the text is not in it."""
    marks: tuple[str, ...] = ()
    """JSON is in this format when it, or its first entry, holds every path of one group."""
    clean_key: str | None = None
    """The key of a clean review that is too bare to hold the marks."""
    is_array: bool = False
    has_text: bool = True
    """The tool can also print plain text or Markdown."""
    is_silent_when_clean: bool = False
    is_linter: bool = False
    """Silence is how it says "clean", so even a run with no output at all is scored."""
    is_detected: bool = False
    """The name says what kind of tool it is, and leaves the layout to detection."""

    def is_marked(self, value: object) -> bool:
        entry = dig(value, "0") if isinstance(value, list) else value
        return any(all(dig(entry, path) is not None for path in group.split()) for group in self.marks)

    def fits(self, value: object) -> bool:
        is_clean = (self.is_array and value == []) or (
            self.clean_key and dig(value, self.clean_key) is not None
        )
        return bool(is_clean) or self.is_marked(value)


CODEX_REVIEW = "codex-review"

# Detection tries them in this order.
TABLE = {
    "model-api": Format(model_api.unwrap),
    "opencode": Format(opencode.unwrap),
    "claude": Format(claude.unwrap),
    "sarif": Format(marks=("runs version", "runs.0.tool"), has_text=False),
    "adversarial-review": Format(
        marks=("verdict findings coverage", "verdict findings next_steps"), clean_key="verdict"
    ),
    "codex": Format(
        codex.unwrap,
        codex.records,
        marks=("overall_correctness", "findings.0.code_location"),
        clean_key="findings",
    ),
    CODEX_REVIEW: Format(is_detected=True),
    "gemini": Format(gemini.unwrap),
    "greptile": Format(
        marks=("comments confidenceReasoning", "comments.0.securityIssue"), clean_key="comments"
    ),
    "coderabbit": Format(coderabbit.unwrap),
    "gitlab": Format(marks=("description location.path",), is_array=True, has_text=False),
    "rdjson": Format(
        marks=("diagnostics", "message location.path", "source.name"),
        has_text=False,
        is_silent_when_clean=True,
    ),
    "github": Format(
        records=github.records,
        marks=("path body", "comments.0.path", "event comments"),
        is_array=True,
        has_text=False,
        is_silent_when_clean=True,
    ),
    "checkstyle": Format(records=checkstyle.records, has_text=False),
    "quote": Format(records=quote.records, has_text=False),
    "pr-agent": Format(records=pr_agent.records, marks=("review.key_issues_to_review",)),
    "ruff": Format(marks=("filename location.row",), is_array=True, is_linter=True),
    "pylint": Format(marks=("messages statistics", "path symbol"), is_array=True, is_linter=True),
    "bandit": Format(marks=("results metrics", "results.0.issue_text"), clean_key="results", is_linter=True),
    "semgrep": Format(marks=("results paths", "results.0.check_id"), clean_key="results", is_linter=True),
    "mypy": Format(marks=("file line column severity message",), is_linter=True),
    "pyright": Format(marks=("generalDiagnostics",)),
    "eslint": Format(marks=("filePath messages",), is_array=True, is_linter=True),
    "linter": Format(is_linter=True, is_detected=True),
    "json": Format(has_text=False),
    "prose": Format(),
}
ALIASES = {"rdjsonl": "rdjson", "markdown": "prose", "claude-code": "claude"}
FORMATS: tuple[str, ...] = tuple(sorted({*TABLE, *ALIASES}))


def is_linter(name: str | None) -> bool:
    return name in TABLE and TABLE[name].is_linter


def name_of(value: object) -> str:
    return next((name for name, format in TABLE.items() if format.is_marked(value)), "json")
