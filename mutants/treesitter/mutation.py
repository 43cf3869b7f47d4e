"""What an operator gives in a tree-sitter language: new text for a node."""

from dataclasses import dataclass

from mutants.treesitter.tree import Node

REMOVE = ""


@dataclass(frozen=True, slots=True)
class Mutation:
    target: Node
    replacement: str | Node
    """New code, or a part of the target. It is parenthesised as its place needs. A statement takes `REMOVE`."""
    effect: str
    """What goes wrong, as the end of a sentence."""
    until: Node | None = None
    """A later sibling, when the edit replaces all from the target to there."""
    reads_like: str | None = None
    """Code of the same shape that is parsed in its place, where the grammar misreads the real code."""

    @property
    def end(self) -> int:
        return (self.until or self.target).end

    @property
    def lines(self) -> tuple[int, int]:
        return self.target.lines[0], (self.until or self.target).lines[1]

    @property
    def targets(self) -> list[Node]:
        later = self.target.later_siblings(comments=True) if self.until else []
        return [self.target, *(node for node in later if node.end <= self.end)]

    @property
    def code(self) -> str:
        return self.replacement if isinstance(self.replacement, str) else self.replacement.text
