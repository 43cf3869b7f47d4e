"""libcst's native parser overflows its stack on very deep code and kills the process, so measure first."""

import re
from collections import Counter

# Far above written code, and far below what overflows.
_MAX_DEPTH = 400
_BRACKET_COST = 4

_TOKEN = re.compile(
    r"""
      \#.*
    | (?P<prefix>(?:[fFtT][rR]?|[rR][fFtT])?)
      (?P<string> '''(?:[^\\]|\\[\s\S])*?''' | \"\"\"(?:[^\\]|\\[\s\S])*?\"\"\"
                | '(?:[^\\'\n]|\\[\s\S])*+' | "(?:[^\\"\n]|\\[\s\S])*+" )
    | \\\n | \n | \w+ | \S
    """,
    re.VERBOSE,
)
_FIELD = re.compile(r"\{[^}]*")


def is_too_deep(source: str) -> bool:
    """Estimate the tree's depth from the runs of tokens that no comma or statement end breaks."""
    outer: list[int] = []
    base = depth = lambdas = line_start = 0
    elifs: Counter[int] = Counter()
    for match in _TOKEN.finditer(source):
        token = match[0]
        if token in "([{":
            outer += (base, depth)
            base = depth = depth + _BRACKET_COST
        elif token in ")]}" and outer:
            depth, base = outer.pop() + 1, outer.pop()
        elif token == ",":
            depth = base
        elif token == "\n":
            line_start = match.end()
            if not outer:
                depth = lambdas = 0
        elif token == "lambda":
            lambdas += 1  # Counted apart, since a comma among its parameters does not end it.
        elif token == "elif":
            elifs[match.start() - line_start] += 1
            depth = elifs[match.start() - line_start]
        elif token == "if" and not outer and depth == 0:
            elifs[match.start() - line_start] = 0
        elif match["prefix"] and any(len(field) > _MAX_DEPTH for field in _FIELD.findall(token)):
            if any(is_too_deep(field[1:]) for field in _FIELD.findall(token)):
                return True
        elif token[0] != "#":
            depth += 1
        if depth > _MAX_DEPTH or lambdas > _MAX_DEPTH:
            return True
    return False
