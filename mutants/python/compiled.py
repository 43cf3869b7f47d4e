"""What the running Python's compiler says about a mutant. No code is run."""

import ast
import warnings
from functools import lru_cache
from types import CodeType

from mutants.plant import Problem

# The compiler reports very deep nesting as a RecursionError or a MemoryError.
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse(source: str | bytes) -> ast.Module:
    """`ast.parse`, without warnings about the user's code."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def compiles(source: str | bytes) -> bool:
    return _original_fingerprint(source, False) is not None


def find_problem(original: str | bytes, mutant: str | bytes) -> Problem | None:
    """Why the mutant is no plant. None also when this Python cannot compile the original."""
    # Line numbers leak into bytecode (as NOPs and class attributes), so drop them when lines moved.
    flatten = len(original.splitlines()) != len(mutant.splitlines())
    before = _original_fingerprint(original, flatten)
    if before is None:
        return None
    try:
        after = _fingerprint(_compile(mutant, flatten))
    except UNREADABLE as error:
        cause = error.msg if isinstance(error, SyntaxError) else str(error) or "nested too deeply"
        return "invalid", f"the planted file does not compile: {cause}"
    return ("equivalent", "it compiles to the same code as the original") if after == before else None


@lru_cache(maxsize=32)
def _original_fingerprint(source: str | bytes, flatten: bool) -> object | None:
    try:
        return _fingerprint(_compile(source, flatten))
    except UNREADABLE:
        return None


def _compile(source: str | bytes, flatten: bool) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        if flatten:
            try:
                return compile(_on_one_line(source), "<plant>", "exec", dont_inherit=True, optimize=0)
            except (RecursionError, SyntaxError):
                pass  # Text compiles to a greater depth than a tree does, and has the last word.
        return compile(source, "<plant>", "exec", dont_inherit=True, optimize=0)


def _on_one_line(source: str | bytes) -> ast.Module:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=1, end_lineno=1, col_offset=0, end_col_offset=0)
    return tree


def _fingerprint(value: object) -> object:
    if isinstance(value, CodeType):
        names = (value.co_name, value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars)
        signature = (value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, value.co_flags)
        return value.co_code, value.co_exceptiontable, names, signature, _fingerprint(value.co_consts)
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_fingerprint, value))
    # 1, 1.0 and True are equal in Python, and so are 0.0 and -0.0.
    return type(value), repr(value) if isinstance(value, float | complex) else value
