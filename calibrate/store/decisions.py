"""Reads the decisions file, and applies it to a report. Nothing here can write a decision."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from calibrate.git.repository import Repository
from calibrate.records.decision import Decision, Unmatched
from calibrate.records.documents import parse_json, read_text, versioned
from calibrate.records.finding import SEVERITY_RANK
from calibrate.records.report import FindingResult, Report, Triage
from calibrate.records.review import FALSE_OUTCOMES

DEFAULT_NAME = "review-calibration-decisions.jsonl"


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
