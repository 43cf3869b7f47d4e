"""What a formatter that fills lines, such as Prettier or rustfmt, would lay out anew."""

from mutants.treesitter.mutation import Mutation
from mutants.treesitter.tree import Node

_NEVER_JOINED = ("block", "body", "comment")


def rewraps(edit: Mutation, width: int) -> bool:
    """Whether the edit makes a line too long, or lets code that was split over lines fit on one."""
    target, code = edit.target, edit.code
    if not code or edit.until:
        return False
    if "\n" not in target.text:
        old = len(target.tree.lines[target.lines[0] - 1].expandtabs(2))
        if old <= width < old + len(code) - len(target.text):
            return True
    for node in (target, *target.ancestors()):
        if any(part.type.endswith(_NEVER_JOINED) and "\n" in part.text for part in (node, *node.children)):
            break
        if "\n" in node.text and _joined(node, node.with_text((target, code))) <= width < _joined(
            node, node.text
        ):
            return "\n" in node.with_text((target, code))
    return False


def _joined(node: Node, text: str) -> int:
    """The length of the node's line, were this text of it on one line."""
    tree, (first, last) = node.tree, node.lines
    before = tree.data[tree.line_starts[first - 1] : node.start].decode().expandtabs(2)
    line, *others = (before + text + tree.data[node.end : tree.line_starts[last] - 1].decode()).split("\n")
    for other in map(str.strip, others):
        if other.startswith((")", "]", "}")):
            line = line.removesuffix(",")
        line += other if line.endswith(("(", "[")) or other.startswith((")", "]", ".", "?.")) else f" {other}"
    return len(line)
