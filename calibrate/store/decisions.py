"""Reads the decisions file, and applies it to a report. Nothing here can write a decision."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from calibrate.git.repository import Folder
from calibrate.schema.decision import BugDecision, Decision, Unmatched
from calibrate.schema.documents import parse_json, read_text
from calibrate.schema.loader import versioned
from calibrate.schema.report import Report
from calibrate.schema.review import Assessment, JudgedFinding
from calibrate.scoring.report import Decide, redecided
from calibrate.scoring.similarity import Remark, grouped, is_same_remark
from mutants.plant import NEAR_LINES

_QUEUE = ("valid", "unknown", "trivial", "invalid")

DEFAULT_NAME = "review-calibration-decisions.jsonl"


def decisions_path(repo: Folder, chosen: Path | None) -> Path:
    return repo.cwd / chosen if chosen else repo.root / DEFAULT_NAME


def read_decisions(path: Path) -> list[Decision]:
    return [each for each in _read(path) if isinstance(each, Decision)]


def read_bug_decisions(path: Path) -> list[BugDecision]:
    return [each for each in _read(path) if isinstance(each, BugDecision)]


def _read(path: Path) -> Iterator[Decision | BugDecision]:
    lines = read_text(path, "decisions file", 256).split("\n") if path.exists() else []
    for where, line in ((f"Line {n} of {path}", line) for n, line in enumerate(lines, 1) if line.strip()):
        document = parse_json(line, where)
        if isinstance(document, dict) and "bug" in document:
            yield versioned(BugDecision, document, where, "decision")
        else:
            yield versioned(Decision, document, where, "decision")


def standing(decisions: Sequence[Decision]) -> dict[str, list[Decision]]:
    """By finding, the decisions that nothing revises. A merge of two branches can leave more than one."""
    revised, found = {decision.revises for decision in decisions}, defaultdict(list)
    for decision in decisions:
        if decision.id not in revised:
            found[decision.finding].append(decision)
    return found


def decider(decisions: Sequence[Decision]) -> Decide:
    """A finding's own decision, or else those on findings that say the same about the same place."""
    current, by_place = standing(decisions), defaultdict(list)
    for decision in chain(*current.values()):
        by_place[decision.file, decision.line].append(decision)

    def decide(finding: JudgedFinding, *, id: str, commit_line: int | None) -> Assessment | None:
        own = Remark(finding.file, commit_line, finding.text)
        lines = range(commit_line - NEAR_LINES, commit_line + NEAR_LINES + 1) if commit_line else ()
        near = sorted(
            (d for line in lines for d in by_place.get((finding.file, line), ())), key=lambda d: d.at
        )
        found = current.get(id) or [d for d in near if is_same_remark(own, Remark(d.file, d.line, d.text))]
        # Two branches that decided differently leave the finding open.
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


def unmatched(reports: Sequence[Report], *, only_pending: bool = False) -> list[Unmatched]:
    """Each once. Those that are likely real come first, and then the serious."""
    found: dict[str, Unmatched] = {}
    for report in reports:
        for finding in (
            f for f in report.findings if f.triage and (f.triage == "pending" or not only_pending)
        ):
            # A later run that did not assess must not hide what an earlier one learned.
            if finding.assessment or finding.id not in found or not found[finding.id].assessment:
                found[finding.id] = Unmatched(
                    **dict(finding), run=report.run_id, commit=report.reviews[finding.review].commit
                )
    ordered = sorted(
        found.values(),
        key=lambda f: (
            _QUEUE.index(f.assessment.verdict if f.assessment else "unknown"),
            -f.gravity,
            -(f.confidence or 0),
            f.file or "~",
            f.line or 0,
            f.id,
        ),
    )
    return [each.model_copy(update={"group": group[0].id}) for group in grouped(ordered) for each in group]
