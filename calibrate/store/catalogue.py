"""The runs of the store and of the record together, each once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from calibrate.analysis.trend import in_trends
from calibrate.schema.listings import RunDigest, RunSummary
from calibrate.schema.report import Report
from calibrate.schema.stored import RecordState
from calibrate.store.runs import Store, StoredRun, finished_reports
from calibrate.store.shared_runs import RecordedRun, RecordView


@dataclass(frozen=True)
class Catalogue:
    """As they stood when it was made."""

    stored: list[StoredRun]
    record: RecordView

    @classmethod
    def of(cls, store: Store) -> "Catalogue":
        return cls(store.runs(), store.record.view())

    @property
    def state(self) -> RecordState | None:
        return self.record.state

    @cached_property
    def runs(self) -> list[StoredRun | RecordedRun]:
        """Oldest first. Of a run that is in both, the store's counts, unless it has no report to read."""
        found: dict[str, StoredRun | RecordedRun] = {run.id: run for run in self.stored}
        for run in self.record.runs:
            if run.id not in found or not found[run.id].digest().summary.is_finished:
                found[run.id] = run
        return sorted(found.values(), key=lambda run: run.id[:15])

    def summary(self, run: StoredRun | RecordedRun) -> RunSummary:
        where = {"in_store": isinstance(run, StoredRun), "in_record": f"{run.id}.json" in self.record.files}
        return run.digest().summary.model_copy(update=where)

    def summaries(self, reviewer: str = "") -> list[RunSummary]:
        return [
            each
            for each in map(self.summary, self.runs)
            if reviewer in (each.review_cmd or "") or reviewer in (each.label or "")
        ]

    def trends(self, reviewer: str = "") -> list[RunSummary]:
        wanted = {each.run_id: each for each in self.summaries(reviewer)}
        digests = (run.digest() for run in self.runs)
        return in_trends(
            [
                each.model_copy(update={"summary": own})
                for each in digests
                if (own := wanted.get(each.summary.run_id))
            ]
        )

    def digests(self) -> Iterator[tuple[RunDigest, bool]]:
        """Each with whether it is the record's. A run that is in both comes twice."""
        yield from ((run.digest(), False) for run in self.stored)
        yield from ((digest, True) for digest in self.record.digests.values())

    def reports(self, warn: Callable[[str], None]) -> Iterator[Report]:
        """Newest first."""
        return finished_reports(reversed(self.runs), warn)
