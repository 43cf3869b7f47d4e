"""Reads the decisions file, and applies it to a report. Nothing here can write a decision."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from calibrate.documents import parse_json, read_text, versioned
from calibrate.findings.model import SEVERITY_RANK
from calibrate.git.repository import Repository
from calibrate.report import FindingResult, Report, Triage
from calibrate.scoring.score import FALSE_OUTCOMES
from mutants.record import Record

DEFAULT_NAME = "review-calibration-decisions.jsonl"
Reason = Literal["misread", "restates", "no-issue", "wont-fix", "duplicate"]


class Decision(Record):
    """One line of the file. It holds the finding too, so that it can be read when the run is gone."""

    schema_version: Literal[1] = 1
    id: str
    finding: str
    decision: Literal["published", "declined"]
    reason: Reason | None = None
    reproduced: bool = False
    note: str | None = None
    revises: str | None = None
    by: str
    at: str
    file: str | None = None
    line: int | None = None
    text: str = ""


def decisions_path(repo: Repository, chosen: Path | None) -> Path:
    return repo.cwd / chosen if chosen else repo.root / DEFAULT_NAME


def read_decisions(path: Path) -> list[Decision]:
    lines = read_text(path, "decisions file", 256).split("\n") if path.exists() else []
    places = ((f"Line {number} of {path}", line) for number, line in enumerate(lines, 1) if line.strip())
    return [versioned(Decision, parse_json(line, where), where, "decision") for where, line in places]


def standing(decisions: Sequence[Decision]) -> dict[str, list[Decision]]:
    """By finding, the decisions that nothing revises. A merge of two branches can leave more than one."""
    revised, found = {decision.revises for decision in decisions}, defaultdict(list)
    for decision in decisions:
        if decision.id not in revised:
            found[decision.finding].append(decision)
    return found


def triaged(report: Report, decisions: Sequence[Decision]) -> Report:
    current = standing(decisions)

    def state(finding: FindingResult) -> Triage | None:
        if finding.outcome not in FALSE_OUTCOMES:
            return None
        answers = {each.decision for each in current.get(finding.id, ())}
        return answers.pop() if len(answers) == 1 else "pending"

    findings = tuple(finding.model_copy(update={"triage": state(finding)}) for finding in report.findings)
    published = [finding for finding in findings if finding.triage == "published"]
    # Copies of a published finding in one review are duplicates, which count neither way.
    distinct = len({(finding.review, finding.id) for finding in published})
    scored = report.true_positives + report.false_positives - len(published) + distinct
    return report.model_copy(
        update={
            "findings": findings,
            "pending": len({finding.id for finding in findings if finding.triage == "pending"}),
            "triaged_precision": (report.true_positives + distinct) / scored if scored else None,
        }
    )


class Unmatched(FindingResult):
    """A finding that matches no plant, with where it came from."""

    run: str
    commit: str


def unmatched(reports: Sequence[Report]) -> list[Unmatched]:
    """Each once, the serious first."""
    found = {
        finding.id: Unmatched(
            **dict(finding), run=report.run_id, commit=report.reviews[finding.review].commit
        )
        for report in reports
        for finding in report.findings
        if finding.outcome in FALSE_OUTCOMES
    }
    return sorted(
        found.values(),
        key=lambda f: (
            -SEVERITY_RANK[f.severity or "medium"],
            -(f.confidence or 0),
            f.file or "~",
            f.line or 0,
            f.id,
        ),
    )
