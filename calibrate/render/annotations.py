"""GitHub workflow commands: each gate's result, and published findings. Never a plant: the user's code has none."""

from calibrate.render.checks import Result, checks_of
from calibrate.schema.report import FindingResult, Report
from calibrate.system.text import printable

_LEVELS = {
    "pass": "notice",
    "skipped": "notice",
    "inconclusive": "warning",
    "fail": "error",
    "error": "error",
}


def annotations(result: Result) -> str:
    lines = [
        _command(_LEVELS[c.state], c.message, title=f"review-calibration: {c.name}")
        for c in checks_of(result)
    ]
    if isinstance(result, Report):
        published = {finding.id: finding for finding in result.findings if finding.triage == "published"}
        lines += [_published(finding, result) for finding in published.values()]
    return "".join(lines)


def _published(finding: FindingResult, report: Report) -> str:
    title, text, line = "review-calibration: published finding", finding.text[:4000], finding.commit_line
    if finding.file and report.commit is not None and len(report.commit_ids) == 1 and line is not None:
        return _command(
            "warning", text, file=finding.file, **({"line": str(line)} if line else {}), title=title
        )
    # A suite's lines are those of old commits, and a planted line is in no commit at all.
    place = f"{finding.file} at {report.reviews[finding.review].commit[:12]}: " if finding.file else ""
    return _command("warning", place + text, title=title)


def _command(level: str, message: str, /, **properties: str) -> str:
    listed = ",".join(
        f"{k}={_escaped(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items()
    )
    return f"::{level} {listed}::{_escaped(message)}\n"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
