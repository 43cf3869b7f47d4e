"""Which reviewer and judge this machine offers. No program is run, and no key is tried."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.models.providers import PROVIDERS

_PROMPT = '"Review this diff. Give path:line for each bug."'
_ASK = f"-p {_PROMPT} --output-format json < {{diff}}"
_ULTRAREVIEW = (
    "So is `claude ultrareview {base} --json`, which reviews on a server. "
    "That needs a claude.ai login and `review-timeout = 3000`."
)


@dataclass(frozen=True)
class KnownReviewer:
    program: str
    command: str
    provider: str | None = None
    advice: str = ""
    instructions: tuple[str, ...] = ()
    """Patterns, from the top of the repository, for the files that it finds by itself."""
    npm_package: str | None = None
    key_variable: str | None = None
    """Where that is not its provider's."""
    sign_in: str | None = None
    """A shell line, where a key in the environment is not enough."""

    @property
    def caution(self) -> str:
        untried = f"The command for {self.program} follows its maker's documentation, and is untried."
        return f"{untried} {self.advice}".strip()


# Those of the manual. No linter is here: having one installed is no sign of reviewing with it.
# The first that is installed is taken, so those that need a remote come last.
KNOWN_REVIEWERS = (
    KnownReviewer("adversarial-review", "adversarial-review --base {base} --json --fail-on-empty"),
    KnownReviewer(
        "codex",
        "codex review --base {base}",
        "openai",
        instructions=("**/AGENTS.md", "**/AGENTS.override.md", ".codex/**/*"),
        npm_package="@openai/codex",
        sign_in="printenv OPENAI_API_KEY | codex login --with-api-key",
    ),
    KnownReviewer(
        "claude",
        f"sh -c 'claude {_ASK}'",
        "anthropic",
        _ULTRAREVIEW,
        instructions=("**/CLAUDE.md", "REVIEW.md", ".claude/**/*"),
        npm_package="@anthropic-ai/claude-code",
    ),
    KnownReviewer(
        "gemini",
        f"sh -c 'gemini --skip-trust {_ASK}'",
        "gemini",
        instructions=("**/GEMINI.md", ".gemini/**/*"),
        npm_package="@google/gemini-cli",
    ),
    KnownReviewer(
        "coderabbit",
        "coderabbit review --agent --committed --base {base}",
        instructions=(".coderabbit.yaml", ".coderabbit.yml", "**/AGENTS.md", "**/CLAUDE.md"),
    ),
    KnownReviewer(
        "pr-agent",
        "pr-agent --diff-file {diff} --json-output {output} review",
        instructions=(".pr_agent.toml",),
    ),
    KnownReviewer(
        "copilot",
        'copilot -p "/review this branch against {base}" -s --no-ask-user --allow-tool="shell(git:*)"',
        instructions=(".github/copilot-instructions.md", ".github/instructions/**/*", "**/AGENTS.md"),
        npm_package="@github/copilot",
        key_variable="COPILOT_GITHUB_TOKEN",
    ),
    KnownReviewer(
        "opencode",
        f"opencode run --format json --file {{diff}} -- {_PROMPT}",
        instructions=("**/AGENTS.md", "opencode.json", "opencode.jsonc", ".opencode/**/*"),
        npm_package="opencode-ai",
    ),
    KnownReviewer(
        "greptile",
        "greptile review --branch {base} --json",
        advice="It needs a remote that is enabled in Greptile, and the blind checkout has none. "
        "If it refuses, measure its bot with --bot.",
        instructions=("**/greptile.json", "**/.greptile/**/*"),
    ),
    KnownReviewer(
        "qodo",
        "qodo review --base {base} --json",
        advice="Its server clones the base from a remote, and the blind checkout has none. "
        "If it refuses, try --in-place on a pushed commit.",
        instructions=(".pr_agent.toml", "best_practices.md"),
    ),
)


def installed_reviewers() -> list[KnownReviewer]:
    return [each for each in KNOWN_REVIEWERS if shutil.which(each.program)]


def providers_with_keys() -> list[str]:
    return [
        name
        for name, provider in PROVIDERS.items()
        if not provider.is_cloud and any(os.environ.get(each, "").strip() for each in provider.key_variables)
    ]


def built_in_reviewer(provider: str) -> KnownReviewer:
    model = f"{provider}:{PROVIDERS[provider].models['mid']}"
    return KnownReviewer(
        "review-calibration", f"review-calibration review --base {{base}} --model {model}", provider
    )


def judge_among(providers: Sequence[str], reviewer: str | None) -> str:
    """Of another family than the reviewer's, if there is one. The model is named, since defaults move."""
    if not providers:
        return "offline"
    name = min(providers, key=lambda each: each == reviewer)
    return f"{name}:{PROVIDERS[name].models['cheap']}"
