"""Appends a decision. Only the `triage` command may import this; the import rules check that."""

import fcntl
import getpass
import hashlib
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.records.decision import Decision, Unmatched
from calibrate.store.decisions import read_decisions, standing
from calibrate.system.text import clip, redact


def record_all(
    repo: Repository, path: Path, findings: Sequence[Unmatched | Decision], revises: str | None, **choice: Any
) -> list[Decision]:
    """One that cannot be decided stops them all, before the file is touched."""
    if revises and len(findings) > 1:
        raise CalibrationError("usage", "--revises names one decision. Give its finding alone.")
    for each in findings:
        _revised(path, each.finding if isinstance(each, Decision) else each.id, revises)
    return [_record(repo, path, each, revises, **choice) for each in findings]


def _record(
    repo: Repository, path: Path, finding: Unmatched | Decision, revises: str | None, **choice: Any
) -> Decision:
    """`finding` may be an earlier decision on it, when its run is no longer stored."""
    if isinstance(finding, Decision):
        finding_id, line = finding.finding, finding.line
    else:
        finding_id, line = finding.id, finding.commit_line
    with path.open("a+b") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        content = stream.read()
        if b"\0" in content:
            raise CalibrationError(
                "bad-input", f"{path} is not UTF-8, so adding to it would damage it. Save it as UTF-8."
            )
        draft = Decision(
            id="",
            finding=finding_id,
            revises=_revised(path, finding_id, revises),
            by=_who(repo),
            at=datetime.now(UTC).isoformat(timespec="seconds"),
            file=finding.file,
            line=line,
            text=clip(finding.text, 1000),
            **{name: redact(value) if isinstance(value, str) else value for name, value in choice.items()},
        )
        decision = draft.model_copy(
            update={"id": hashlib.sha256(draft.model_dump_json().encode()).hexdigest()[:12]}
        )
        gap = b"\n" if content and not content.endswith(b"\n") else b""
        stream.write(gap + decision.model_dump_json().encode() + b"\n")
        stream.flush()
        os.fsync(stream.fileno())
    return decision


def _revised(path: Path, finding_id: str, revises: str | None) -> str | None:
    earlier = standing(read_decisions(path)).get(finding_id, [])
    if not earlier:
        if revises is not None:
            raise CalibrationError(
                "usage", f"Finding {finding_id} has no decision to revise. Drop --revises."
            )
        return None
    if named := [each for each in earlier if revises and each.id.startswith(revises)]:
        return named[0].id
    first = earlier[0]
    raise CalibrationError(
        "usage",
        f"Finding {finding_id} was already {first.decision} by {first.by} on {first.at[:10]}. "
        f"To change that, add --revises {first.id}; both decisions are kept.",
    )


def _who(repo: Repository) -> str:
    name, email = (
        repo.git.attempt("config", key)[1].decode(errors="replace").strip()
        for key in ("user.name", "user.email")
    )
    return " ".join(filter(None, [name, email and f"<{email}>"])) or getpass.getuser()
