"""Where runs are kept: in the git directory, never in the tree."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from calibrate.git.repository import Repository
from calibrate.report import Report
from calibrate.system.atomic import save


@dataclass(frozen=True)
class Store:
    root: Path

    @classmethod
    def of(cls, repo: Repository, chosen: Path | None) -> "Store":
        return cls(repo.cwd / chosen if chosen else repo.common_dir / "review-calibration")

    @classmethod
    def find(cls, cwd: Path, chosen: Path | None) -> "Store":
        """Needs a repository only when no store is named."""
        return cls(cwd / chosen) if chosen else cls.of(Repository.find(cwd), None)

    @property
    def verdicts(self) -> Path:
        return self.root / "verdicts"

    def judge_check(self, identity: str) -> Path:
        return self.root / "judges" / f"{identity}.json"

    @property
    def leases(self) -> Path:
        return self.root / "scratch"

    def run_directory(self, run_id: str) -> Path:
        return self.root / "runs" / run_id

    def save_report(self, report: Report) -> None:
        save(self.run_directory(report.run_id) / "report.json", report.model_dump_json())


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
