"""Appends a decision. Only the `triage` command may import this; the import rules check that."""

import fcntl
import getpass
import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from calibrate.errors import CalibrationError
from calibrate.git.repository import Folder
from calibrate.schema.decision import KEPT_CHARACTERS, BugDecision, Decision, Unmatched
from calibrate.store.decisions import read_decisions, standing
from calibrate.system.redaction import redact
from calibrate.system.text import clip
from mutants.plant import Plant

Line = TypeVar("Line", Decision, BugDecision)


def record_all(
    repo: Folder, path: Path, findings: Sequence[Unmatched | Decision], revises: str | None, **choice: Any
) -> list[Decision]:
    """All are recorded or none. A finding may be an earlier decision on it, when its run is no longer stored."""
    if revises and len(findings) > 1:
        raise CalibrationError("usage", "--revises names one decision. Give its finding alone.")
    said = _signed(repo, choice)

    def drafts() -> list[Decision]:
        earlier = standing(read_decisions(path))
        made = (_draft(each, earlier, revises, said) for each in findings)
        return list({draft.finding: draft for draft in made}.values())

    return _append(path, drafts)


def record_on_bugs(repo: Folder, path: Path, bugs: Sequence[Plant], **choice: Any) -> list[BugDecision]:
    said = _signed(repo, choice)
    read_decisions(path)  # Nothing is added to a file that is no decisions file.
    return _append(path, lambda: [BugDecision(bug=bug.id, fixed_by=bug.fixed_by, **said) for bug in bugs])


def _signed(repo: Folder, choice: Mapping[str, Any]) -> dict[str, Any]:
    said = {name: redact(value) if isinstance(value, str) else value for name, value in choice.items()}
    return said | {"by": _who(repo), "at": datetime.now(UTC).isoformat(timespec="seconds")}


def _append(path: Path, drafts: Callable[[], list[Line]]) -> list[Line]:
    drafts()  # A refusal leaves no empty file behind.
    with path.open("a+b") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        content = stream.read()
        if b"\0" in content:
            raise CalibrationError(
                "bad-input", f"{path} is not UTF-8, so adding to it would damage it. Save it as UTF-8."
            )
        decisions = drafts()
        gap = b"\n" if content and not content.endswith(b"\n") else b""
        stream.write(gap + b"".join(each.model_dump_json().encode() + b"\n" for each in decisions))
        stream.flush()
        os.fsync(stream.fileno())
    return decisions


def _draft(
    finding: Unmatched | Decision,
    earlier: Mapping[str, list[Decision]],
    revises: str | None,
    said: Mapping[str, Any],
) -> Decision:
    if isinstance(finding, Decision):
        finding_id, line = finding.finding, finding.line
    else:
        finding_id, line = finding.id, finding.commit_line
    draft = Decision(
        id="",
        finding=finding_id,
        revises=_revised(earlier.get(finding_id, []), finding_id, revises),
        file=finding.file,
        line=line,
        text=clip(finding.text, KEPT_CHARACTERS),
        **said,
    )
    return draft.model_copy(update={"id": hashlib.sha256(draft.model_dump_json().encode()).hexdigest()[:12]})


def _revised(earlier: Sequence[Decision], finding_id: str, revises: str | None) -> str | None:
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


def _who(repo: Folder) -> str:
    name, email = (
        repo.git.attempt("config", key)[1].decode(errors="replace").strip()
        for key in ("user.name", "user.email")
    )
    return " ".join(filter(None, [name, email and f"<{email}>"])) or getpass.getuser()
