"""Reads the decisions file, and applies it to a report. Nothing here can write a decision."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from calibrate.git.repository import Repository
from calibrate.records.decision import Decision, Unmatched
from calibrate.records.documents import parse_json, read_text, versioned
from calibrate.records.finding import SEVERITY_RANK
from calibrate.records.report import Report
from calibrate.records.review import FALSE_OUTCOMES, Assessment, JudgedFinding
from calibrate.scoring.assemble import Decide, redecided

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


def decider(decisions: Sequence[Decision]) -> Decide:
    current = standing(decisions)

    def decide(finding: JudgedFinding, *, id: str, commit_line: int | None) -> Assessment | None:
        """Two branches that decided differently leave the finding open."""
        found = current.get(id, [])
        return _assessment(found[-1]) if len({each.decision for each in found}) == 1 else None

    return decide


def _assessment(decision: Decision) -> Assessment:
    is_wrong = decision.reason in ("misread", "no-issue", None)
    return Assessment(
        verdict="valid" if decision.decision == "published" else "invalid" if is_wrong else "trivial",
        evidence="decision",
        reason=": ".join(
            filter(None, [f"{decision.decision} by {decision.by}", decision.reason, decision.note])
        ),
    )


def triaged(report: Report, decisions: Sequence[Decision]) -> Report:
    return redecided(report, decider(decisions))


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
