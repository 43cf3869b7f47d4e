"""The text output of linters: their fixed lines, and their layouts rewritten as `path:line: message`."""

import re
from textwrap import indent


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


CLEAN_LINE = _any_of(
    r"All checks passed!",  # ruff
    r"Success: no issues found in [1-9]\d* source files?",  # mypy
    r"Your code has been rated at 10\.00/10(?: \(previous run: [^()]*+\))?",  # pylint
    r"0 errors, 0 warnings, 0 (?:informations|notes)",  # pyright
    r"No issues identified\.",  # bandit
    r"Ran \d++ rules? on [1-9]\d* files?: 0 findings\.",  # semgrep
)
BANNER_LINE = _any_of(
    r"-{20,}+|\*{13} Module \S++",  # pylint
    r"Run started:.*|Test results:|Code scanned:|Run metrics:|Files skipped \(0\):",  # bandit
    r"Total (?:lines|issues|potential issues) [^:]*+:(?: \d++)?|(?:Undefined|Low|Medium|High): 0",
    r"\[\w++\]\tINFO\t.*",
    r"┌─++┐|└─++┘",  # semgrep
)
# What a linter prints after its findings.
_TOTALS_LINE = _any_of(
    r"Found \d++ errors?\b.*|(?:\[\*\] )?(?:\d++|No) (?:unsafe |hidden )?fix(?:es|able)?\b.*",  # ruff, mypy
    r"Your code has been rated at .*",
    r"\d++ errors?, \d++ warnings?, \d++ \w++",
    r"(?:Undefined|Low|Medium|High): \d++",
    r"│ \d++ Code Findings? │|Ran \d++ rules? on .*",
    r"✖ \d++ problems? .*|\d++ errors? and \d++ warnings? potentially fixable .*",  # ESLint
    r"[1-9]\d*+ (?:issue|problem|error|warning|finding)s?(?: found)?[.:]?",
    r"Review completed ✔",  # CodeRabbit
)
_RUFF = re.compile(r"(?m)^(?P<title>\S.*+)\n *+--> (?P<place>.++)\n(?P<body>(?:(?!.*+\n *+--> ).++\n)*+)")
_BANDIT = re.compile(
    r"(?m)^>> Issue: (?P<title>.*+)\n(?P<body>(?:   (?!Location: ).*+\n)*+)"
    r"   Location: (?P<place>.++)\n(?:\d++\t.*+\n)*+"
)
_SEMGREP_CODE = re.compile(r"\s*+(\d++)┆")


def is_fixed_line(line: str) -> bool:
    line = line.strip()
    return any(pattern.fullmatch(line) for pattern in (BANNER_LINE, CLEAN_LINE, _TOTALS_LINE))


def as_listing(text: str) -> str:
    """Other text stays as it is, so several linters may share one output."""
    for pattern, mark in ((_RUFF, "--> "), (_BANDIT, ">> Issue: ")):
        if mark in text:
            text = pattern.sub(
                lambda m: f"{m['place']}: {m['title']}\n{indent(m['body'], '    ')}", f"{text}\n"
            )
    return _semgrep(text) if "┆" in text and "Code Finding" in text else text


def _semgrep(text: str) -> str:
    """It prints a file, then each rule's message, then one excerpt of code for each match."""
    lines, file, message, in_code = list[str](), "", list[str](), False
    for line in text.split("\n"):
        depth, words = len(line) - len(line.lstrip()), line.strip()
        if code := _SEMGREP_CODE.match(line):
            lines += [] if in_code else [f"{file}:{code[1]}:1: {' '.join(message)}"]
            lines.append(f"    {words}")
            in_code = True
        elif not words or words.startswith("⋮┆"):
            in_code = False
        elif not depth:
            lines.append(line)
        elif words.startswith(("❯", "❱")) or (depth == 6 and not in_code):  # noqa: RUF001
            message = [words]
        elif depth <= 4:
            file, message = words, []
        elif not in_code and "┆" not in words:
            message.append(words)
    return "\n".join(lines)
