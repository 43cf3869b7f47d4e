"""A bug's category, from the shape of its fix and the way its test fails."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from mutants.catalogue import DEFINITIONS, OTHER
from mutants.fixes.hunks import Hunk, significant
from mutants.fixes.statements import Statement, StatementChanges, changes_of

_NAME = r"[A-Za-z_]\w*"
_PATH = rf"{_NAME}( \. {_NAME})*"
_LITERAL = r'("\w*|-? ?\d\w*)'
_OPERATOR = r"(and|or|[-+*/%|&]=?|//|[<>]=?|min|max)"
_BRANCH = re.compile(r"(if|elif|else|case)\b")
_RAISES = re.compile(r"^(raise|assert)\b|\b(raise_\w+|fail) \(")
_NONE_TEST = re.compile(r"(is|is not|==|!=) None\b")
_ONLY_NONE_TEST = re.compile(rf"(el)?if \(? ?{_PATH} {_NONE_TEST.pattern}( \))? :")
_MESSAGE = re.compile(
    r"\braise\b|\b(\w*(Error|Exception|error)|warn|warning|info|debug) \(|^(msg|message) =|\blog \. Print"
)
_STORES = re.compile(
    rf"del |{_NAME} (\. {_NAME}|\[ .*? \])( \. {_NAME}| \[ .*? \])* (: .* )?[-+|]?= |.*__(set|del)item__"
)
_UPDATES = re.compile(rf"{_PATH} \. \w*(clear|update|pop|remove|discard|reset|invalidate)\w* \(")
_CALL = re.compile(rf"({_NAME}) \(")
_KEYWORDS = {"if", "elif", "and", "or", "not", "in", "is", "return", "else", "for", "while", "yield", "with"}

# Wherever a fix brings these in, they are what it is about.
_DECISIVE = {
    "security": re.compile(
        r"\b(escape_?html|html \. escape|shlex \. quote|\w*saniti[sz]e\w*|compare_digest) \(", re.I
    ),
    "concurrency": re.compile(r"\b(\w*(?<![bBcC])(lock|Lock)|mutex)\b"),
    "resource-leak": re.compile(r"\. a?close \(|\bclosing \("),
    "error-handling": re.compile(r"^except\b|\bsuppress \("),
}
# Matched against "removed tokens => added tokens". They say what a fix is about only when it does nothing else.
_SMALL_EDITS = {
    "off-by-one": r"< => <=|<= => <|> => >=|>= => >| => [-+] 1|[-+] 1 => |-? ?[012] => -? ?[012]",
    "logic-inversion": r" => not|not => |== => !=|!= => ==|True => False|False => True|any => all|all => any",
    "wrong-operator": rf"{_OPERATOR} => {_OPERATOR}",
}
_ALONE = (*_SMALL_EDITS, "wrong-variable")

# No shape tells an attack from a slip, so this one category goes by what the fix and its test are called.
_ATTACK = re.compile(
    r"\b(CVE-\d|GHSA-|security|vulnerab|xss|csrf|ssrf|redos|harmful|malicious|traversal attack|path traversal)"
    r"|(?<!dependency )\binjection",
    re.IGNORECASE,
)
# With this many new statements, a fix that also throws code away is a new way to the result.
_REWRITE = 5
_ACCEPTED = re.compile(
    r"DID NOT RAISE|\w not raised|Missing expected exception|did not panic|nothing was thrown|\] to throw an error$"
)
_MET_NONE = re.compile(
    r"^(Type|Attribute)Error: .*(NoneType|\bnull\b|\bundefined\b)|Null(Pointer|Reference)Exception"
    r"|nil pointer dereference|on a `None` value"
)
_NULL_SAFE = {"?.", "??", "?:", "&."}


def category_of(hunks: Sequence[Hunk], failure: str = "", said: str = "") -> str:
    """`failure` is the first line of what the fix's test says without the fix, and `said` how the fix is described."""
    if _ATTACK.search(said.replace("_", " ")):
        return "security"
    changes = changes_of(hunks)
    signs = set(_signs(changes))
    if "error-handling" not in signs and signs != {"control-flow"} and _ACCEPTED.search(failure):
        return "missing-validation"
    if _MET_NONE.search(failure) and signs & {"unhandled-case", "wrong-condition"}:
        signs.add("null-handling")
    is_large = len(changes.added) + len(changes.edited) >= _REWRITE and changes.removed
    if is_large and not signs & {*_DECISIVE, "missing-validation", "null-handling"}:
        return OTHER
    ranked = [name for name in DEFINITIONS if name in signs]
    weighty = [name for name in ranked if name not in _ALONE and name not in ("unwanted-step", OTHER)]
    return (weighty or ranked or [OTHER])[0]


def only_rewords(hunks: Sequence[Hunk]) -> bool:
    """Whether the fix changes nothing but the text of errors, warnings or log lines."""
    changes = changes_of(hunks)

    def without_text(statement: Statement) -> list[str]:
        return [token for token in significant(statement.tokens) if token[0] != '"']

    def is_message(statement: Statement) -> bool:
        above = hunks[statement.hunk].above
        return bool(_MESSAGE.search(" ".join(above) if above[-1:] == ("(",) else statement.text))

    return (
        bool(changes.edited)
        and not (changes.added or changes.removed or changes.moved)
        and all(without_text(old) == without_text(new) and is_message(new) for old, new in changes.edited)
    )


def _signs(changes: StatementChanges) -> Iterator[str]:
    """A category for each thing that the fix does."""
    before = [*changes.removed, *(old for old, _ in changes.edited)]
    after = [*changes.added, *(new for _, new in changes.edited)]
    for name, pattern in _DECISIVE.items():
        if any(pattern.search(each.text) for each in after) and (
            name == "error-handling" or not any(pattern.search(each.text) for each in before)
        ):
            yield name
    if _count(_RAISES, before) > _count(_RAISES, after):
        yield "error-handling"
    # A branch that takes the place of another is no new case.
    is_rewrite = _count(_BRANCH, changes.added) <= _count(_BRANCH, changes.removed)
    inner = {each for head in changes.added if _BRANCH.match(head.text) for each in changes.block_of(head)}
    for each in changes.added:
        if each not in inner:
            yield _branch(each, changes, is_rewrite) if _BRANCH.match(each.text) else _added(each, changes)
    for old, new in changes.edited:
        if new not in inner:
            yield from _edited(old, new)
    if any(old.hunk != new.hunk for old, new in changes.moved) or (changes.moved and not before + after):
        yield "control-flow"
    if changes.removed and not after:
        freed = [new for old, new in changes.moved if new.indent < old.indent]
        yield "wrong-condition" if freed and _count(_BRANCH, changes.removed) else "unwanted-step"


def _count(pattern: re.Pattern[str], statements: Sequence[Statement]) -> int:
    return sum(bool(pattern.match(each.text)) for each in statements)


def _branch(head: Statement, changes: StatementChanges, is_rewrite: bool) -> str:
    block = changes.block_of(head)
    new = [each for each in block if each not in (after for _, after in changes.moved)]
    if any(_RAISES.search(each.text) for each in new if each in changes.added) and len(new) <= 2:
        return "missing-validation"
    new_names = {each.tokens[0] for each in changes.added if each.tokens[1:2] == ("=",)}
    if _ONLY_NONE_TEST.fullmatch(head.text) and head.tokens[1] not in new_names:
        # A new step is often guarded against None, which is then no part of the bug.
        if "not" not in head.tokens or not new or any(each not in changes.added for each in new):
            return "null-handling"
        return "stale-state" if any(map(_changes_state, new)) else "unhandled-case"
    has_other_arm = any(
        each.tokens[0] in ("else", "elif") and each.hunk == head.hunk for each in changes.added
    )
    return "wrong-condition" if is_rewrite or not (new or has_other_arm) else "unhandled-case"


def _changes_state(statement: Statement) -> bool:
    return bool(_STORES.match(statement.text) or _UPDATES.match(statement.text))


def _added(statement: Statement, changes: StatementChanges) -> str:
    first, text = statement.tokens[0], statement.text
    if first in ("and", "or") or statement.tokens[-2:] == (")", ":"):
        return "wrong-condition" if first not in ("for", "with", "def") else OTHER
    if text.endswith(","):
        return "wrong-argument" if re.match(rf"\* |{_NAME} = |[a-z_]+ ,$", text) else "unhandled-case"
    if first in ("break", "continue", "return") and not changes.removed:
        return "control-flow"
    if _RAISES.search(text):
        return "error-handling" if changes.removed else "missing-validation"
    if _changes_state(statement):
        return "stale-state"
    if first == "with" and "open" in statement.tokens:
        return "resource-leak"
    known = [*changes.removed, *(old for old, _ in changes.edited)]
    if _calls(text) - {name for each in known for name in _calls(each.text)}:
        return OTHER if changes.removed else "missing-call"
    return OTHER


def _calls(text: str) -> set[str]:
    return set(_CALL.findall(text)) - _KEYWORDS


def _edited(old: Statement, new: Statement) -> Iterator[str]:
    matcher = SequenceMatcher(None, old.tokens, new.tokens, autojunk=False)
    edits = [
        (" ".join(significant(old.tokens[i:j])), " ".join(significant(new.tokens[k:m])), k)
        for tag, i, j, k, m in matcher.get_opcodes()
        if tag != "equal" and significant(old.tokens[i:j] + new.tokens[k:m])
    ]
    slips = {
        next((name for name, slip in _SMALL_EDITS.items() if re.fullmatch(slip, f"{gone} => {come}")), None)
        for gone, come, _ in edits
    }
    lost, gained = _calls(old.text) - _calls(new.text), _calls(new.text) - _calls(old.text)
    words = {word for gone, come, _ in edits for word in f"{gone} {come}".split()}

    def all_are(gone_pattern: str, come_pattern: str) -> bool:
        return bool(edits) and all(
            re.fullmatch(gone_pattern, gone) and re.fullmatch(come_pattern, come) for gone, come, _ in edits
        )

    if len(slips) == 1 and (slip := slips.pop()):
        yield slip
    elif words == {"await"}:
        yield "concurrency"
    elif words & {"unwrap", "expect"} and "?" in words:
        yield "error-handling"
    elif "raise" in (old.tokens[0], new.tokens[0]):
        yield "wrong-literal" if all_are(_LITERAL, _LITERAL) else "error-handling"
    elif (words and words <= {"break", "continue", "return", "if", "elif", "while"}) or _regroups(
        old, new, words
    ):
        yield "control-flow"
    elif _tests_for_none(old, new, words) or (words & _NULL_SAFE and len(words - {*old.tokens}) <= 3):
        yield "null-handling"
    elif all_are(_LITERAL, _LITERAL):
        is_longer_list = all(_gains_alternative(gone, come) for gone, come, _ in edits)
        yield (
            "unhandled-case"
            if is_longer_list
            else "wrong-condition"
            if _BRANCH.match(new.text)
            else "wrong-literal"
        )
    elif {word[0] for word in words} in ({'"', "+"}, {'"', "%"}):
        yield "wrong-literal"
    elif gained and all_are("", ".+") and not words & _KEYWORDS and words <= {*gained, "."}:
        yield "missing-call"
    elif all_are("", r'[\w". :]+') and not (gained or words & _KEYWORDS) and _extends_list(new, edits[0][2]):
        yield "unhandled-case"
    elif not (lost or gained) and not words & {*_KEYWORDS, "None"} and _swaps_names(edits):
        yield "wrong-variable"
    elif new.tokens[0] in ("if", "elif", "while", "and", "or") or _changes_test(old, new, words):
        yield "wrong-condition"
    elif "if" in words and "if" not in old.tokens:
        yield "unhandled-case"
    elif gained & {"copy", "deepcopy"}:
        yield "stale-state"
    elif gained:
        yield "wrong-function" if lost else "missing-call"
    elif lost:
        yield "unwanted-step" if all_are(".+", "") else OTHER
    elif (edits and all(_bracket_around(new, at) == "call" for _, _, at in edits)) or new.text.endswith(","):
        yield "wrong-argument"
    else:
        yield OTHER


def _regroups(old: Statement, new: Statement, words: set[str]) -> bool:
    """Whether the same steps are taken, and only a bracket or an operation has moved."""
    return sorted(old.tokens) == sorted(new.tokens) and (not words or bool(words & {*"*+"}))


def _gains_alternative(gone: str, come: str) -> bool:
    """Whether a regular expression only has more between its bars."""
    if not gone[0] == come[0] == '"':
        return False
    texts = [bytes.fromhex(each[1:]) for each in (gone, come)]
    old, new = (Counter(re.split(rb"[|()]", text)) for text in texts)
    return b"|" in texts[0] and old < new and any(new - old)


def _tests_for_none(old: Statement, new: Statement, words: set[str]) -> bool:
    """Whether a test or a default for None came or went, and little else did."""
    is_changed = len(_NONE_TEST.findall(old.text)) != len(_NONE_TEST.findall(new.text))
    is_default = (
        "or" in words
        and "or" not in old.tokens
        and re.search(r'\bor ("\w*|\d+|[(\[{] [)\]}]|\w+ \( \))( \)| ,|$)', new.text)
    )
    return bool(is_changed or is_default) and len(words - {*_KEYWORDS, "None", *".[]{}", *old.tokens}) <= 1


def _swaps_names(edits: Sequence[tuple[str, str, int]]) -> bool:
    part = rf"(\. )?{_PATH}( \.)?"
    return any(gone and come for gone, come, _ in edits) and all(
        re.fullmatch(part, side) for gone, come, _ in edits for side in (gone, come) if side
    )


def _changes_test(old: Statement, new: Statement, words: set[str]) -> bool:
    """In a filter, a conditional expression or a boolean value."""
    is_test = bool({"if", "and", "==", "!=", "isinstance"} & set(old.tokens)) or bool(
        {"and", "is"} & set(new.tokens)
    )
    is_filtered = "for" in new.tokens and "if" in words and "else" not in words
    return is_filtered or (is_test and bool(words & {"and", "or", "not", "==", "!=", "<", ">", "in"}))


def _extends_list(new: Statement, at: int) -> bool:
    is_type_test = "isinstance" in new.tokens
    is_listed = "," in new.tokens[max(at - 1, 0) : at + 6]
    is_cases = _bracket_around(new, at + 1) == "list" or is_type_test or not _calls(new.text)
    return is_listed and is_cases


def _bracket_around(statement: Statement, at: int) -> str | None:
    """`call` or `list`, for the innermost bracket that is open before that token."""
    opened = []
    for previous, token in zip(("", *statement.tokens), statement.tokens[:at], strict=False):
        if token in ("(", "[", "{"):
            follows_name = previous.isidentifier() and previous not in _KEYWORDS
            opened.append("list" if not follows_name else "call" if token == "(" else None)
        elif token in (")", "]", "}") and opened:
            opened.pop()
    return opened[-1] if opened else None
