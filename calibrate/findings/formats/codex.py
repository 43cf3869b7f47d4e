"""The text of `codex review`, and the event stream of `codex exec --json`."""

import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from posixpath import basename

from calibrate.findings.files import FileIndex
from calibrate.findings.formats.envelope import UNFINISHED, Event, Unwrapped, of_type, reason_in
from calibrate.findings.limits import check_count
from calibrate.findings.locations import Locator
from calibrate.findings.values import Records, as_count, dig
from calibrate.schema.finding import Usage

_HEADING = re.compile(r"(?m)^(?:Review comment|Full review comments):$")
_COMMENT = re.compile(r"(?m)^- .* \u2014 (?P<file>[^\u2014\n]{1,1000}):(?P<lines>\d++-\d++)$(?:\n++ .*+)*+")
_PROGRAM = re.compile(r"codex(?:@.+)?")
_LAUNCHERS = ("npx", "bunx", "pnpm", "yarn", "env", "timeout")
_TAKES_A_VALUE = re.compile(
    r"-[acCimops]|--(?:config|model|profile|sandbox|ask-for-approval|cd|add-dir|enable|disable|color|output-[\w-]+)"
)


def runs_review(command: str) -> bool:
    """Whether all that the command prints is the output of `codex review` or `codex exec review`."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    match [basename(word) for word in words[:2]]:
        case ["sh" | "bash" | "zsh", "-c" | "-lc" | "-ec"] if len(words) == 3:
            return not re.search(r"[|&;>\n]", words[2]) and runs_review(f"env {words[2]}")
        case [program, _] if program in _LAUNCHERS or _PROGRAM.fullmatch(program):
            start = next(
                (i for i, word in enumerate(words) if _PROGRAM.fullmatch(basename(word))), len(words)
            )
            own = [
                w
                for before, w in pairwise(words[start:])
                if w[:1] != "-" and not _TAKES_A_VALUE.fullmatch(before)
            ]
            return own[:1] == ["review"] or own[:2] in (["exec", "review"], ["e", "review"])
    return False


def is_explanation(text: str, locator: Locator) -> bool:
    """A clean review is its explanation alone. When its model ignores the schema, Codex prints the raw answer there."""
    text = text.strip()
    if not text or text.startswith(("{", '["', "[{", "```")) or _HEADING.search(text):
        return False
    return "\n" not in text or not any(mention.line for mention in locator.mentions(text))


def records(text: str, tree: FileIndex) -> Records | None:
    """Its comments follow a fixed heading. Without one the text is free prose, which may be a failure."""
    _, *listed = _HEADING.split(text, maxsplit=1)
    if not listed or _COMMENT.sub("", listed[0]).strip():
        return None
    found: Records = []
    for comment in _COMMENT.finditer(listed[0]):
        found.append({**comment.groupdict(), "message": comment[0]})
        check_count(len(found))
    return found or None


def unwrap(events: Sequence[Event]) -> Unwrapped | None:
    kinds = ("thread.started", "turn.started", "item.completed", "turn.completed", "turn.failed")
    if not of_type(events, *kinds):
        return None
    # An `error` that a completed turn follows was a retry.
    endings = of_type(events, "turn.started", "turn.completed", "turn.failed", "error")
    if not endings or endings[-1]["type"] == "turn.started":
        return Unwrapped(error=UNFINISHED)
    if endings[-1]["type"] != "turn.completed":
        return Unwrapped(error=reason_in(endings[-1]))
    messages = [e for e in of_type(events, "item.completed") if dig(e, "item.type") == "agent_message"]
    # `codex exec review` reports zero tokens whatever it used, so zero means unknown.
    usage = Usage(
        input_tokens=as_count(dig(endings[-1], "usage.input_tokens")) or None,
        output_tokens=as_count(dig(endings[-1], "usage.output_tokens")) or None,
        cache_read_tokens=as_count(dig(endings[-1], "usage.cached_input_tokens")) or None,
    )
    return Unwrapped(dig(messages, "-1.item.text"), usage=usage)
