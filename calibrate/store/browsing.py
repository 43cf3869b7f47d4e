"""Questions to the store: what is in it, where a phrase stands, and what can go."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from calibrate.errors import CalibrationError
from calibrate.schema.listings import Hit, Pruned, RecordStatus, ShownOutput, StoreStatus
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.store.runs import Store, StoredRun, load_report, locate_run
from calibrate.store.shared_runs import RecordView

EXCERPT_MARGIN = 80
_VERDICT_FILE = re.compile(r"[0-9a-f]{64}\.json")


def _pattern(phrase: str) -> re.Pattern[str]:
    """A space also matches a line break, with the mark that goes on with a comment or a quotation."""
    gap = r"(?:\s+|[^\S\n]*\n\s*(?:#+|//+|\*|>+|--)\s*)"
    # Spaces at either end stay as they were typed, since they tell a word from a part of one.
    return re.compile(gap.join(map(re.escape, re.split(r"(?<=\S)\s+(?=\S)", phrase))), re.IGNORECASE)


def search(reports: Iterable[Report], phrase: str) -> Iterator[Hit]:
    pattern = _pattern(phrase)
    for report in reports:
        for review, kind, name, file, line, texts in _searchable(report):
            if found := next(filter(None, (pattern.search(text) for text in texts if text)), None):
                excerpt = found.string[max(0, found.start() - EXCERPT_MARGIN) : found.end() + EXCERPT_MARGIN]
                commit = report.reviews[review].commit
                yield Hit(
                    run=report.run_id,
                    commit=commit,
                    kind=kind,
                    id=name,
                    file=file,
                    line=line,
                    excerpt=excerpt,
                )


def _searchable(
    report: Report,
) -> Iterator[
    tuple[int, Literal["plant", "finding", "verdict"], str, str | None, int | None, list[str | None]]
]:
    for p in report.plants:
        yield (
            p.review,
            "plant",
            p.id,
            p.file,
            p.line,
            [p.defect, p.original, p.mutated, p.file, p.category, p.id],
        )
    for f in report.findings:
        yield f.review, "finding", f.id, f.file, f.line, [f.text, f.fix, f.file, f.id]
        for verdict in f.verdicts:
            yield f.review, "verdict", f.id, f.file, f.line, [verdict.reason]


def outputs(store: Store, name: str, only: int | None) -> list[ShownOutput]:
    found = locate_run(name, store)
    run = found if isinstance(found, StoredRun) else store.new_run(load_report(name, store).run_id)
    reviews = sorted(run.reviews(), key=lambda review: (review.baseline, review.key))
    shown = [
        part_of(kept, ShownOutput, review=index, commit=review.commit)
        for index, review in enumerate(reviews)
        if only in (None, index) and (kept := run.output(review.key))
    ]
    if not shown:
        what = "no output" if only is None else f"no output of review {only} (they count from 0)"
        raise CalibrationError(
            "bad-input",
            f"The store {store.root} holds {what} for run {run.id}. `runs list` shows what it has.",
        )
    return shown


def status(store: Store) -> StoreStatus:
    runs, verdicts = store.runs(), _verdict_files(store)
    files = [
        *verdicts,
        *(path for run in runs for path in run.own_files()),
        *store.root.glob("judges/*.json"),
        *filter(Path.exists, [store.history]),
    ]
    return StoreStatus(
        path=str(store.root),
        bytes=_size(files),
        runs=len(runs),
        unfinished=sum(not run.report_path.exists() for run in runs),
        cached_verdicts=len(verdicts),
        record=_record_status(store.record.view()),
    )


def _record_status(record: RecordView) -> RecordStatus | None:
    if record.state is None:
        return None
    runs = len(record.runs)
    return part_of(record.state, RecordStatus, runs=runs, other_files=len(record.files) - runs)


def prune(store: Store, keep: int, verdict_days: float, dry_run: bool) -> Pruned:
    """Files are removed one by one, by the names that we give them: a store may be a folder that holds others."""
    runs, removed, freed = store.runs(), [], 0
    for run in runs[: max(0, len(runs) - keep)]:
        with suppress(CalibrationError), run.held():  # A run that is under way is left alone.
            freed += _remove(run.own_files(), dry_run)
            removed.append(run.id)
        if run.id in removed and not dry_run:
            run.forget_unfinished()
            run.lock_path.unlink(missing_ok=True)
            with suppress(OSError):
                run.directory.rmdir()
    stale = [
        path for path in _verdict_files(store) if time.time() - path.stat().st_mtime >= verdict_days * 86400
    ]
    is_old = store.history.exists() and time.time() - store.history.stat().st_mtime >= verdict_days * 86400
    freed += _remove([store.history] if is_old else [], dry_run)
    return Pruned(runs=tuple(removed), cached_verdicts=len(stale), bytes=freed + _remove(stale, dry_run))


def _verdict_files(store: Store) -> list[Path]:
    cached = (*store.root.glob("verdicts/*.json"), *store.answers.glob("*.json"))
    return [path for path in cached if _VERDICT_FILE.fullmatch(path.name)]


def _size(paths: Iterable[Path]) -> int:
    return sum(path.lstat().st_size for path in paths)


def _remove(paths: list[Path], dry_run: bool) -> int:
    size = _size(paths)
    for path in () if dry_run else paths:
        path.unlink()
    return size
