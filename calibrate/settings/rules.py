"""Reads the file of a team's rules."""

import re
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.schema.documents import parse_toml, problem_list, read_text

Rules = dict[str, str]
"""Each one's sentence, by its name."""

_NAME = re.compile(r"\w[\w-]{0,59}")
_FORM = 'Write a table [rules], and under it lines such as: no-float-money = "Money is never a float."'


def category_of(rule: str) -> str:
    return f"rule:{rule}"


def read_rules(path: Path | None, cwd: Path) -> Rules:
    if path is None:
        raise CalibrationError("usage", f"Name a TOML file with --rules. {_FORM}")
    document = parse_toml(read_text(cwd / path, "rules file", 1), path)
    rules = document.get("rules")
    if not isinstance(rules, dict) or not rules:
        raise CalibrationError("bad-input", f"{path} has no rules. {_FORM}")
    problems = [
        f"`{name}`: a name is one word of up to 60 letters, digits, `-` and `_`"
        if not _NAME.fullmatch(name)
        else f"`{name}`: a rule is a sentence in quotes, and its name has no dot"
        for name, sentence in rules.items()
        if not (_NAME.fullmatch(name) and isinstance(sentence, str) and sentence.strip())
    ]
    problems += [
        f"`{name}` stands above [rules]" for name, value in document.items() if isinstance(value, str)
    ]
    if problems:
        raise problem_list(f"{path} is not a valid rules file:", problems)
    return {name: sentence.strip() for name, sentence in rules.items()}
