"""A bug's category, from the shape of its fix."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from mutants.fixes.hunks import Hunk

OTHER = "other"
_OPERATOR = r"(and|or|[-+*/%|&]=?|//|[<>]=?|min|max)"
# Each pattern is matched against "removed tokens => added tokens". The first that fits decides.
_SHAPES = {
    "off-by-one": r"< => <=|<= => <|> => >=|>= => >| => [-+] 1|[-+] 1 => |-? ?[012] => -? ?[012]",
    "logic-inversion": r" => not|not => |== => !=|!= => ==|True => False|False => True|any => all|all => any",
    "wrong-operator": rf"{_OPERATOR} => {_OPERATOR}",
    "error-handling": r".* => .*\b(try|except)\b.*|.*\w(Error|Exception) => .*| => , \w+Error \)?",
    "concurrency": r".* => .*\b(await|\w*lock)\b.*",
    "resource-leak": r".* => .*\b(close|finally)\b.*| => with .*",
    "null-handling": r".* => .*\bis (not )?None\b.*",
    "control-flow": r"break => continue|continue => break|(el)?if => (el)?if"
    r"| => (if .* : )?(return|continue|break)\b.*",
    "wrong-argument": r" => (, \w+( = .+)?|\w+ = .+ ,)|, \w+ = .+ => ",
    "missing-call": r" => (\. )?[\w. ]+ \(( .*\))?",
    "wrong-variable": r"[A-Za-z_]\w* => [A-Za-z_]\w*",
}


def category_of(hunks: Sequence[Hunk]) -> str:
    """`other`, unless every change that the fix makes has one and the same shape."""
    changes = [
        f"{' '.join(hunk.buggy[i:j])} => {' '.join(hunk.fixed[k:m])}"
        for hunk in hunks
        for tag, i, j, k, m in SequenceMatcher(None, hunk.buggy, hunk.fixed, autojunk=False).get_opcodes()
        if tag != "equal" and set(hunk.buggy[i:j] + hunk.fixed[k:m]) - {"(", ")"}
    ]
    shapes = {
        next((name for name, shape in _SHAPES.items() if re.fullmatch(shape, each)), OTHER)
        for each in changes
    }
    return shapes.pop() if len(shapes) == 1 else OTHER
