"""What Prettier would lay out anew."""

from functools import lru_cache

from mutants.treesitter.layout import rewraps
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import LOGICAL, bare, symbol
from mutants.treesitter.tree import Node, SyntaxTree

_USUAL_WIDTHS = (80, 100, 120)


def is_reformatted(edit: Mutation) -> bool:
    target, kept = edit.target, edit.replacement
    if isinstance(kept, Node) and (kept.type == "parenthesized_expression" or _shortens_chain(target)):
        return True
    if edit.reads_like and "\n" in target.text:
        return True  # A `!` changes where a chain of calls is split.
    return _regroups(edit) or any(rewraps(edit, width) for width in _widths(target.tree))


def _shortens_chain(target: Node) -> bool:
    """Whether a chain of calls stands one to a line depends on how many there are."""
    while target.parent and target.role in ("object", "function"):
        target = target.parent
    return any(line.lstrip().startswith((".", "?.")) for line in target.text.split("\n"))


def _regroups(edit: Mutation) -> bool:
    """`(a && b) || c` would lose its parentheses as `(a || b) || c`."""
    outer = edit.target.parent or edit.target
    is_grouped = outer.type == "parenthesized_expression" and symbol(outer.parent) in LOGICAL
    has_group = any(symbol(bare(part)) in LOGICAL for part in edit.target.parts)
    is_swap = isinstance(edit.replacement, str) and not edit.reads_like
    return is_swap and (is_grouped or has_group) and symbol(edit.target) in ("&&", "||")


@lru_cache(maxsize=1)
def _widths(tree: SyntaxTree) -> list[int]:
    """Those that the file's lines of code keep to. Strings and comments are never split, so they say nothing."""
    code = (line for line in tree.lines if not any(mark in line for mark in "'\"`/*"))
    longest = max(map(len, code), default=0)
    return [width for width in _USUAL_WIDTHS if longest <= width]
