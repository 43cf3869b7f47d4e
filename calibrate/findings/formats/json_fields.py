"""The names that tools give to the parts of a finding. A new JSON format is new entries here.

Keys are compared in lower case with no separators, so `endline` covers `end_line` and `endLine`.
The first entry that holds a value wins.
"""


def _names(*groups: str) -> tuple[str, ...]:
    return tuple(name for group in groups for name in group.split())


LISTS = _names(
    "findings issues comments reviewcomments inlinecomments results diagnostics generaldiagnostics",
    "messages problems bugs defects violations annotations warnings vulnerabilities keyissuestoreview",
)
NOT_FINDINGS = _names(
    "coverage suppressedmessages suppressed dismissed rejected falsepositives strengths positives praise",
    "metrics statistics stats usage paths logs skipped nextsteps",
)
# Where a finding keeps its place, if not at its top.
PLACE_HOLDERS = _names("location codelocation loc position locations.0 span where")
FILE = _names(
    "file path filename filepath relevantfile absolutefilepath relativepath sourcefile uri file.path newpath"
)
# Pairs of first and last line. GitHub's `line` is the last line when it has a `start_line`.
LINES: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("linestart", _names("lineend endline")),
    ("startline", _names("endline line")),
    ("line", _names("endline lineend")),
    ("linenumber", _names("endlinenumber endline linerange.-1")),
    ("lineno", _names("endlineno")),
    ("linenum", ()),
    ("row", _names("endrow")),
    ("beginline", _names("endline")),
    ("fromline", _names("toline")),
    ("originalstartline", _names("originalline")),
    ("originalline", ()),
    ("newline", ()),
    *(
        pair
        for key in _names("line lines linerange linenumbers range positions")
        for pair in (
            (f"{key}.start.line", (f"{key}.end.line",)),
            (f"{key}.begin.line", (f"{key}.end.line",)),
            (f"{key}.start", (f"{key}.end",)),
            (f"{key}.begin", (f"{key}.end",)),
            (f"{key}.startline", (f"{key}.endline",)),
            (f"{key}.0", (f"{key}.-1",)),
            (key, ()),
        )
    ),
    ("start.line", _names("end.line")),
    ("start", _names("end")),
)
OUTER_END_LINE = _names("endlocation.row endlocation.line")
# A range that ends at column 1 takes nothing of its last line.
EXCLUSIVE_END_COLUMN = _names("location.range.end.column endlocation.column endcolumn")
# Editor-protocol positions, known by their `character`, count lines from 0.
ZERO_BASED_MARK = "range.start.character"

# All that are present make up the text, in this order; so does any sentence under a key not named here.
TEXT = _names(
    "title issueheader summary message message.text msg extra.message body description text comment issue",
    "prcomment issuecontent issuetext codegeninstructions problem finding error content detail details explanation",
    "reason rationale note impact exploitscenario evidence quote recommendation suggestion remediation",
    "hint fix.message fix.description",
)
FIX = _names(
    "fix suggestedfix suggestedcode fixedcode improvedcode replacement patch extra.fix fix.code",
    "fix.replacement suggestioncode",
)
SEVERITY = _names("severity issueseverity extra.severity level annotationlevel priority type")
NUMBERED_SEVERITY = {"priority": "critical high medium low", "severity": "info medium high"}
# The levels of Claude's ultrareview and of Qodo, by a key that their findings have.
OWN_SEVERITY = {
    "prcomment": {"normal": "high"},
    "level": {"actionrequired": "high", "remediationrecommended": "medium", "recommended": "medium"},
}
CONFIDENCE = _names("confidence confidencescore issueconfidence")
QUOTE = _names("quote evidence snippet codesnippet existingcode originalcode quotedcode")
RULE = _names("rule ruleid checkid checkname testid messageid code.value code symbol category")
REPRO = _names("repro reproduction")
# Quoted surroundings and bookkeeping: not something that the reviewer said about the defect.
NOT_TEXT = _names("diffhunk source code snippet context url moreinfo absolutepath author tool reviewer")

COST = _names(
    "total_cost_usd cost_usd costUsd usage.costUsd usage.cost_usd usage.cost"
)  # as written, at the top
# Within `usage`, as written.
CACHE_READ = _names(
    "cache_read_input_tokens cache_read_tokens cacheReadTokens cached_input_tokens",
    "prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens",
)
CACHE_WRITE = _names("cache_creation_input_tokens cache_write_tokens cacheWriteTokens")
# Where a document says why the run failed, as written.
REASON = _names(
    "error.message error.data.message error errors errors.0.message errors.0.reason message result reason",
    "errorType error.type subtype status",
)
CLEAN_VERDICTS = (*_names("approve approved pass lgtm clean"), "patch is correct")
# Beside an empty list of findings, a status must be one of FINISHED, work done must not be zero or false,
# and trouble must be empty.
STATUS = _names("status state outcome verdict conclusion phase result overallcorrectness")
FINISHED = CLEAN_VERDICTS + _names(
    "ok success succeeded passed done complete completed finished review_completed stop end_turn no_issues",
    "comment true 200",
)
WORK_DONE = _names(
    "ok success reviewed complete completed finished scanned filesreviewed reviewedfiles filesscanned",
    "filesanalyzed filesexamined fileschecked moduleslinted ran",
)
DONE_OF_TOTAL = (("filesreviewed", "filestotal"), ("regionsread", "regions"))
TROUBLE = _names(
    "error errors warning warnings message reason note skipped skippedfiles skipreason failed failures",
    "fallback dryrun exitcode retryafter timeout timedout truncated partial",
)
REPLY = "inreplytoid"
# Findings by which a linter says that it could not read its input.
FATAL_RULES = _names("E902 io-error F0001 F0002 F0010")
