"""Respells the statements of other languages in Python's words, which are those that the rules know."""

import re
from collections.abc import Iterator
from functools import cache

from mutants.language import Language

_PATTERN_LITERAL = (
    r"(?:(?<=[(=,:~!])|(?<=[(=,:~|&] )|(?<=return )|(?<=when ))/(?![*/ ])(?:\\.|\[.*?\]|[^/\\\n])+/[a-z]*"
)
_WORDS = {
    word: ours
    for ours, theirs in {
        "and": "&&",
        "or": "||",
        "not": "!",
        "==": "===",
        "!=": "!==",
        "=": ":=",
        ".": ":: ->",
        "None": "null nil NULL nullptr undefined",
        "True": "true",
        "False": "false",
        "except": "catch rescue",
        "raise": "throw panic bail",
        "elif": "elsif elseif",
        "for": "foreach",
        "isinstance": "instanceof",
        "lock": "synchronized RLock",
        "close": "Close Dispose dispose",
        "self": "this",
        "self .": "@",
        "+= 1": "++",
        "-= 1": "--",
        "if not": "unless",
        "while not": "until",
        "": "let const var val mut final new $ ; then",
    }.items()
    for word in theirs.split()
}
_HEAD = r"(?:if|elif|while|for|switch|except)"
# In turn, on a statement whose tokens stand between single spaces.
_IDIOMS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^(\} ?)+|^end\b ?|^\{$", ""),
        (r"^[)\] ,]*$", ""),
        (r"^(\w*free|fclose) \( ([^,]*) \)$", r"\2 . close ( )"),
        (r"^else if\b", "elif"),
        (r"^when (?![({])", "case "),
        (r"^default (?=:)", "else "),
        (r"\b(?<!if )(?<!and )(?<!or )(?<!not )(?<!return )(?<!while )(\w+) not (?=[(\[])", r"\1 "),
        (r" \. (None \?|is_none \( \))", " == None"),
        (r" \. is_some \( \)", " != None"),
        (r"\bnot isset \( (.*?) \)", r"\1 == None"),
        (r"\bisset \( (.*?) \)", r"\1 != None"),
        (r"\btypeof (\S+) ([=!]=) \"756e646566696e6564\b", r"\1 \2 None"),
        (r"\bNone ([=!]=) (\w+)", r"\2 \1 None"),
        (r"^if (.* )?err != None \{$", "except :"),
        (r"^return (.* , )?(err$|(fmt \. Errorf|errors \. \w+|Err|\w+Error) [({].*|Err\w+$)", r"raise \2"),
        (r"^[\w<>\[\].*&?, ]+ (?<!return )(?<![.,] )(?<!raise )(?<!if )(?<!elif )(\w+ = )", r"\1"),
        (r" \? (.+?) : ", r" if \1 else "),
        (r"^(?!if|elif|raise)([^(){}]*(?:\([^{}]*\))?[^(){}]*) =>(?= |$)(?<!\) =>)", r"case \1 :"),
        (r" \{$", " :"),
    )
]
_MODIFIED = re.compile(r"((?:return|raise|break|next)\b.*?|.*[\w)\]]) if ((?:(?! else ).)*[^:])")


@cache
def _tokenizer(comment: str, quoted: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<comment>{comment})|(?P<text>"{{3}}[\s\S]*?"{{3}}|r#"[\s\S]*?"#|`[^`]*`|"(?:\\.|[^"\\\n])*"|{quoted}|"""
        rf"{_PATTERN_LITERAL})|\w+|[=!]==|[<>=!+\-*/|:]=|&&|\|\||->|=>|::|\+\+|--|\?[?.:]|&\.|\n|\S"
    )


def comments_in(code: str, language: Language) -> set[str]:
    found = _tokenizer(language.comment, language.quoted).finditer(code)
    return {each["comment"].strip() for each in found if each["comment"]}


def python_spelling(code: str, language: Language) -> Iterator[tuple[list[str], int]]:
    """Each statement's tokens and indentation. A block's head ends in a colon, and nothing closes it."""
    for words, indent in _statements(code, language):
        text = " ".join(" ".join(words).split())
        for pattern, replacement in _IDIOMS:
            text = pattern.sub(replacement, text)
        for depth, part in enumerate(_head_and_body(text)):
            if part.split():
                yield part.split(), indent + depth


def _statements(code: str, language: Language) -> Iterator[tuple[list[str], int]]:
    words: list[str] = []
    depth = indent = 0
    for found in _tokenizer(language.comment, language.quoted).finditer(f"{code}\n"):
        word = found[0]
        if word != "\n" and not found["comment"]:
            if not words:
                indent = found.start() - code.rfind("\n", 0, found.start()) - 1
            depth = max(depth + (word in ("(", "[")) - (word in (")", "]")), 0)
            text = '"' + word.lstrip("r#")[1:-1].encode(errors="replace").hex()
            words.append(text if found["text"] else _WORDS.get(word, word))
        elif word == "\n" and words:
            is_open = depth > 0 or words[-1] in ("and", "or", "+", "=")
            if words[-1] == "{" or not is_open or found.end() > len(code):
                yield words, indent
                words, depth = [], 0


def _head_and_body(text: str) -> list[str]:
    """A test loses its brackets, and what it guards on the same line becomes a statement of its own."""
    words = text.split()
    if words[:1] == ["case"]:
        return re.split(r"(?<= :) ", text, maxsplit=1)
    if not re.match(rf"{_HEAD}\b|else\b", text):
        modified = _MODIFIED.fullmatch(text)
        return [f"if {modified[2]} :", modified[1]] if modified else [text]
    if words[1:2] == ["("]:
        depth = 0
        for at, word in enumerate(words[1:], 1):
            depth += (word == "(") - (word == ")")
            if depth == 0:
                rest = " ".join(words[at + 1 :])
                if re.match(r"$|[:{]|(?!and\b|or\b)\w", rest):
                    return [" ".join([words[0], *words[2:at], ":"]), rest.strip(":{} ")]
                break
    return [text if text.endswith(":") else f"{text} :"]
