"""Gives a finding its place in the repository, or none."""

from calibrate.findings.edits import suggestion_block
from calibrate.findings.escapes import plain
from calibrate.findings.files import FileIndex
from calibrate.schema.finding import Finding


def place(finding: Finding, tree: FileIndex) -> Finding:
    """The finding with its path resolved and its range in order; with no place if the path is unknown."""
    file = tree.resolve(finding.file) if finding.file else None
    line = max(finding.line or 0, 0) if file else None
    end = finding.end_line if line and finding.end_line and finding.end_line >= line else None
    text = plain(finding.text)
    fix = finding.fix or suggestion_block(text)
    return finding.model_copy(update={"file": file, "line": line, "end_line": end, "text": text, "fix": fix})
