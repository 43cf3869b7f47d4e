"""The answer to each of an agent's questions."""

import math
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Literal

from calibrate.analysis.misses import miss_report
from calibrate.errors import CalibrationError
from calibrate.schema.listings import RunSummary
from calibrate.schema.report import Report
from calibrate.serving.held_out import disclosure
from calibrate.serving.paging import Answer, as_text, page, plain, shortened, text_page
from calibrate.store import browsing
from calibrate.store.catalogue import Catalogue
from calibrate.store.decisions import read_decisions, triaged
from calibrate.store.runs import Store, runs_named
from calibrate.store.shared_runs_sync import RecordLink
from calibrate.store.splits import known_splits
from calibrate.system.text import clip

Section = Literal["plants", "findings"]
# A remote that is down delays one answer, and is then left alone for a while.
CONTACT_SECONDS, TRANSFER_SECONDS, PAUSE_SECONDS = 10, 40, 30
_WHOLE = "`read_run` with `item` set to its id gives a plant or finding whole."
_SPLIT = "Held-out plants are never shown or searched, nor are findings that may describe them."


class Answers:
    def __init__(self, store: Store, link: RecordLink | None, decisions: Path | None) -> None:
        self._store, self._decisions = store, decisions
        self._link = link and replace(
            link, contact_seconds=CONTACT_SECONDS, transfer_seconds=TRANSFER_SECONDS
        )
        self._failed_at, self._lock = -math.inf, threading.Lock()

    def list_runs(self, reviewer: str, offset: int, limit: int) -> Answer:
        runs = self._current()
        found = runs.summaries(reviewer)[::-1]
        return page({**_source(runs), "total": len(found)}, "runs", found, offset, limit)

    def read_run(self, name: str, section: Section, item: str | None, offset: int, limit: int) -> Answer:
        runs = self._current()
        summary, report = self._named(runs, name)
        told = disclosure(report, known_splits(self._store, runs))
        if item is not None:
            found = [plain(each) for each in told.shown.plants if each.id == item]
            found += [plain(each) for each in told.shown.findings if each.id == item]
            if not found:
                raise CalibrationError(
                    "bad-input",
                    f"Run {report.run_id} shows no plant or finding with that id. Leave `item` out.",
                )
            return text_page({**_source(runs), "runId": report.run_id}, as_text(found), offset)
        items = told.shown.plants if section == "plants" else told.shown.findings
        head = {**_source(runs), "run": summary, "total": len(items)}
        if told.is_split:
            head["withheld"] = {
                "plants": len(report.plants) - len(told.shown.plants),
                "findings": len(report.findings) - len(told.shown.findings),
                "why": _SPLIT,
            }
        else:
            scores = {name: f"{own.caught} of {own.total}" for name, own in report.per_category.items()}
            head |= {"caughtByCategory": scores, "warnings": list(report.warnings)}
        return page(head, section, items, offset, limit, _WHOLE)

    def search(self, phrase: str, offset: int, limit: int) -> Answer:
        if not phrase.strip():
            raise CalibrationError("usage", "The phrase is empty. Give some words, or use `list_runs`.")
        runs = self._current()
        splits = known_splits(self._store, runs)
        summaries = runs.summaries()
        reports = (disclosure(each, splits).shown for each in runs.reports(lambda _problem: None))
        # Nothing here depends on the phrase, or a search could test a guess at a held-out answer.
        head = {
            **_source(runs),
            "unreadableRuns": sum(each.verdict == "unreadable" for each in summaries),
            "withheld": _SPLIT if splits or any(each.part for each in summaries) else None,
        }
        return page(head, "matches", browsing.search(reports, phrase), offset, limit, _WHOLE)

    def misses(self, name: str, category: str | None, offset: int, limit: int) -> Answer:
        runs = self._current()
        _, report = self._named(runs, name)
        splits = known_splits(self._store, runs)
        try:
            brief = miss_report(disclosure(report, splits).masked, splits)
        except CalibrationError as error:
            raise CalibrationError(error.code, error.message.replace("; or pass --force", "")) from None
        found = [miss for miss in brief.misses if category in (None, miss.category)]
        head = {**_source(runs), **brief.model_dump(mode="json", exclude={"misses"})}
        return page(head, "misses", found, offset, limit, _WHOLE)

    def status(self) -> Answer:
        self._refresh()
        return dict(shortened(browsing.status(self._store)))

    def sync(self) -> Answer:
        if not self._link:
            raise CalibrationError(
                "usage", "There is no record. Start `serve` with --record, or set `record`."
            )
        self._failed_at = -math.inf
        return self.status()

    def _refresh(self) -> None:
        with self._lock:
            if self._link and time.monotonic() - self._failed_at >= PAUSE_SECONDS:
                try:
                    self._link.sync()
                except CalibrationError:  # The copy is used, and every answer carries the error.
                    self._failed_at = time.monotonic()

    def _current(self) -> Catalogue:
        self._refresh()
        return Catalogue.of(self._store)

    def _named(self, runs: Catalogue, name: str) -> tuple[RunSummary, Report]:
        """A name is only ever held against ids and labels, so no path can be read."""
        finished = [run for run in runs.runs if run.digest().summary.is_finished]
        found = finished[-1:] if name == "latest" else runs_named(name, runs.stored, runs.record.runs)
        if not name or len(found) != 1:
            problem = "Several runs match" if name and found else "There is no run"
            raise CalibrationError(
                "bad-input",
                f"{problem} `{clip(name, 80)}`. Give an id or a label from `list_runs`; a path is never read.",
            )
        run = next(each for each in runs.runs if each.id == found[0].id)
        summary = runs.summary(run)
        try:
            report = run.report()
        except CalibrationError:  # What is wrong with a file could quote it.
            raise CalibrationError(
                "bad-input", f"Run {run.id} is {summary.verdict}. Name another from `list_runs`."
            ) from None
        if self._decisions and self._decisions.exists() and not report.pooled:
            report = triaged(report, read_decisions(self._decisions))
        return summary, report


def _source(runs: Catalogue) -> Answer:
    return {"record": shortened(runs.state)}
