"""The pull requests that are open in a sandbox. They lie outside the runs, so that pruning loses none."""

from dataclasses import dataclass
from pathlib import Path

from calibrate.schema.hosted import PullRecord
from calibrate.schema.loader import load_versioned
from calibrate.store.runs import Store
from calibrate.system.atomic import save


@dataclass(frozen=True)
class OpenPulls:
    """By the ticket of their review."""

    store: Store

    def _path(self, ticket: str) -> Path:
        return self.store.root / "pulls" / f"{ticket}.json"

    def tickets(self) -> list[str]:
        return sorted(path.stem for path in self.store.root.glob("pulls/[0-9]*.json"))

    def get(self, ticket: str) -> PullRecord | None:
        path = self._path(ticket)
        return load_versioned(PullRecord, path, "record of a pull request") if path.exists() else None

    def keep(self, ticket: str, record: PullRecord) -> PullRecord:
        save(self._path(ticket), record.model_dump_json())
        return record

    def forget(self, ticket: str) -> None:
        self._path(ticket).unlink(missing_ok=True)
