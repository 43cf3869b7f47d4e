"""Says whether text is a clean review, by allow-list: whatever is not explained may be a failure."""

import re
from collections.abc import Iterator

from calibrate.findings.locations import Locator
from calibrate.findings.sections import APPROVAL, CLOSING, purpose_of
from calibrate.findings.signals import ends, is_step, says_clean, without_clean_verdicts, without_timestamp

# All that a verdict or a progress line may be made of. No word here says that something went wrong.
_WORDS = """
a about actionable all also an analysis analyzed analyzing and any applied are as at base be been both branch bugs
by can carefully change changed changes check checked checking checks clean code commit complete completed
confidence connecting copilot correct correctness critical detected diff done each effort everything examined file
files fine finished for found from full generated good guide has have head here high hunk hunks i identified in
introduced introduces is issues it its line lines logic looked low m main major me medium merge metrics minor
modified ms my nitpicks nits none now of ok on one overall overview passed patch pr problems processing pull rated
read ready recommendation recommendations request result results review reviewed reviewing run s safe scan
scanned scanning sec seconds security see selected service setting severity ship sound source start started starting
status success successfully suggestions summary test tests thanks that the them there these this three through too to
total two up ve verdict verified was we went were what with work you your
"""
_PLAIN_WORDS = frozenset(_WORDS.split())
TROUBLE = re.compile(
    r"\b(?:err|fail|skip|unab|unavail|unreach|unauth|den(?:y|ied)|invalid|time[d ]*out|limit|quota|truncat|partial"
    r"|abort|fall(?:ing )?back|default|empty|exceed|exhaust|expired|disabled|ignor|exclu|[45]\d\d\b)",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:no|not|none|nothing|cannot|never|without|only|but|if|unless|until|yet|too|so|will|would|should|assum\w+"
    r"|automatic\w*|auto|0)\b|n.t\b|\?",
    re.I,
)
_ABOUT_THE_CHANGE = re.compile(
    r"\W*+(?:(?:the|this|these) (?:\w+ )?(?:changes?|patch|commit|diff|pr|code|refactor|rename) "
    r"(?:\w+ly )?)?(?:add|remove|rename|move|update|replace|keep|preserve|fix|make|introduce|extract|refactor"
    r"|simplifie|implement)e?s\b|(?:the|these) changes (?:add|remove|rename|move|update|replace|keep|preserve)\b",
    re.I,
)
_LEVEL = re.compile(r"\W{0,3}(?:(info|debug|trace|notice|note)|warn|warning)\b[\]:| ]", re.I)
_START_UP = re.compile(r"DeprecationWarning: |\(Use `node --trace-|^Loaded cached credentials\.$")
# Counts that a tool prints in a clean run, where zero is the good value.
_NO_COUNT = re.compile(
    r"\W*+(?:(?:total (?:lines|potential issues) skipped.*|undefined|critical|high|medium|low|major|minor"
    r"|findings|issues|errors|warnings)\W++(?:0|none)|files skipped \(0\)|[\w -]{1,60}\.{5,}+passed)\W*+",
    re.I,
)
_NOT_ALL = re.compile(
    r"(?<![\w:.])0(?![\d:]|\.\d)|\b(\d++) ?(?:/|of|out of) ?(?!\1\b)\d|\b[45]\d\d\b(?! lines)|[?✗✘❌⚠]"
)
_STATEMENT_END = re.compile(r"(?<=[.!])\s++(?=\S)")
_STOPPED = re.compile(
    r"\b(?:limit (?:was |has been )?(?:reached|exceeded|hit)|(?:hit|reached|exceeded) (?:\w+ ){1,4}(?:limit|quota)"
    r"|quota (?:\w+ ){0,2}(?:exceeded|exhausted|reached)|insufficient.quota|rate.limit(?:ed|_error)"
    r"|timed out|ran out of|out of (?:\w+ )?(?:credits?|usage|tokens|context|memory)|too many requests"
    r"|(?:output|response|review|diff|stream|request|session|analysis) (?:\w+ ){0,2}"
    r"(?:truncated|cut off|incomplete|interrupted|aborted|cancell?ed|stopped|failed|terminated|disconnected)"
    r"|connection (?:\w+ )?(?:reset|closed|lost|refused|error)|internal (?:server )?error"
    r"|prevented further checking"
    r"|(?:not|n.t|unable to|failed to) (?:be |been |able to )?"
    r"(?:review|analy[sz]|get to|(?:finish|complete|continue)(?:\W*+$| (?:\w+ )?(?:review|analysis)))"
    r"|unreviewed|review in progress"
    r"|(?:E902|F0001|F0002|F0010)\b)|^\W*+(?:killed|terminated|aborted|truncated|interrupted|segmentation)",
    re.I,
)
_NOTICE = re.compile(
    r"^\s*+(?:[⚠❌⛔✗]|\[\W*+[^\W\d][^\]]*+\]\s*+$)|(?<![\w:.-])[45][0-2]\d\b(?! lines)"
    r"|\b(?:skipp|unavail|unreach|truncat|abort|exceed|exhaust|expired|timeout|remaining|try again)",
    re.I,
)
_MID_SENTENCE = re.compile(r"(?:\b(?:the|an?|of|which|because|when|that|so|its)|[a-z],)\Z")


def is_plain(text: str, locator: Locator) -> bool:
    """Whether, less its verdicts and paths, it is made of words that report no trouble."""
    text = without_clean_verdicts(without_places(text, locator)).replace(" out of ", " of ")
    words = re.findall(
        r"(?<![\w.-])[^\W\d_]++(?![\w-])|(?<=\.\.)[^\W\d_]++", re.sub(r"(?<=[^\W\d])[-_.]\b", " ", text)
    )
    return not _NOT_ALL.search(text) and _PLAIN_WORDS.issuperset(word.lower() for word in words)


def without_places(text: str, locator: Locator) -> str:
    edges = [0, *(edge for m in locator.mentions(text) if m.file for edge in (m.start, m.stop)), len(text)]
    return " ".join(text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))


def is_calm(text: str) -> bool:
    """Whether it holds no word of trouble, denial or condition, outside its verdicts and quoted code."""
    text = without_clean_verdicts(re.sub(r"`[^`\n]++`", "", text))
    return not (TROUBLE.search(text) or _HEDGE.search(text))


def _is_explained(statement: str, locator: Locator, *, is_praise: bool) -> bool:
    if _NO_COUNT.fullmatch(statement) or is_plain(statement, locator):
        return True
    words = without_places(statement, locator)
    if words != statement and (is_praise or APPROVAL.search(words)):  # praise of a place
        return not says_stopped(words) and is_calm(re.sub(r"\b(?:errors|limits)\b", "", words))
    return bool(_ABOUT_THE_CHANGE.match(words)) and is_calm(words)


def _lines(text: str) -> Iterator[str]:
    lines = map(without_timestamp, re.sub(r"</?(?:details|summary)>|```\w*+", "", text).split("\n"))
    return (line.strip() for line in lines if line.strip())


def is_explained(text: str, locator: Locator) -> bool:
    """Whether every line is a verdict, a title, progress, or a plain account of the change."""
    line, purpose = "", None
    for line in _lines(text):
        purpose = purpose_of(line) or (None if line[0] == "#" else purpose)
        if (level := _LEVEL.match(line)) and level[1]:
            rest = line[level.end() :]
            is_progress = is_plain(" ".join(rest.split()[:1]), locator) or re.match(
                r"\W*+(?:load|fetch|read)", rest
            )
            if not (is_progress and is_calm(rest) and not _NOT_ALL.search(rest)):
                return False
        elif not (
            _START_UP.search(line)
            or (line[0] in "#*" and purpose_of(line) and is_calm(line))
            or all(
                _is_explained(statement, locator, is_praise=purpose == "praise")
                for statement in _STATEMENT_END.split(line)
            )
        ):
            return False
    # Output that ends on something under way was cut off.
    return not re.match(r"\W*+(?:info\W++)?(?!nothing|everything)\w+ing\b", line, re.I) or says_clean(line)


def is_clean_review(text: str, locator: Locator) -> bool:
    return says_clean(text) and is_explained(text, locator)


def is_quiet_log(log: str, locator: Locator) -> bool:
    """Whether stderr holds only a clean verdict, progress, and labelled warnings that report no failure."""
    return all(
        is_explained(f"{line}\ndone", locator) or (bool(_LEVEL.match(line)) and not _reports_failure(line))
        for line in _lines(ends(log))
    )


def _reports_failure(line: str) -> bool:
    return says_stopped(line) or bool(re.search(r"\b(?:failed|error|unauthorized|[45]\d\d)\b", line, re.I))


def says_stopped(line: str) -> bool:
    """Whether a line says that the run itself ended early."""
    return bool(_STOPPED.search(line[:2000]))


def ends_early(text: str, *, is_last: bool = True) -> bool:
    """Whether text beside findings says that they are not all. `is_last` says that it closes the output."""
    lines = text.rstrip().split("\n")
    last = lines[-1] if is_last else ""
    return any(map(says_stopped, lines)) or is_step(last, len(last)) or _is_notice(last)


def _is_notice(line: str) -> bool:
    """Whether the line after the last finding looks like a tool's notice, in any language."""
    return (
        len(line) < 200
        and bool(_NOTICE.search(line))
        and not (_NO_COUNT.fullmatch(line) or CLOSING.match(line))
    )


def is_cut_off(text: str) -> bool:
    last = text.rstrip().rpartition("\n")[2]
    fences = re.findall(r"(?m)^[ >]*+```(?!`)", text)
    if len(fences) % 2 or (re.search(r"^[\W\d]*?\*\*\w[^*`]*+$", last[:200])):
        return True
    return bool(_MID_SENTENCE.search(last[-20:])) and "┆" not in last
