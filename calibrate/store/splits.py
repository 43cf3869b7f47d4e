"""The splits that were made, so that a run of a whole suite does not give its held-out plants away."""

from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.schema.loader import load_versioned
from calibrate.schema.suite import Suite
from calibrate.schema.tuning import StoredSplit
from calibrate.store.catalogue import Catalogue
from calibrate.store.runs import Store

_AFTER_ANY_DATE = "~"


def split_path(store: Store, tune: Suite, holdout: Suite) -> Path:
    return store.root / "splits" / f"{tune.fingerprint}-{holdout.fingerprint}.json"


def stored_splits(store: Store | None) -> list[StoredSplit]:
    """A damaged one is an error: to pass it over would show its plants."""
    paths = sorted(store.root.glob("splits/*.json")) if store else []
    try:
        return [load_versioned(StoredSplit, path, "stored split") for path in paths]
    except CalibrationError as error:
        raise CalibrationError(
            error.code, f"{error.message}\nOr delete that file, and run its `split` again with the same seed."
        ) from None


def known_splits(store: Store | None, runs: Catalogue | None = None) -> list[StoredSplit]:
    """Those that were made here, and what held-out runs show of those made elsewhere.

    A later split here outranks an earlier run here, but never the record: that is the team's gate.
    """
    if store is None:
        return []
    digests = list((runs or Catalogue.of(store)).digests())
    recorded = {each.summary.run_id for each, in_record in digests if in_record and each.summary.is_finished}
    shown = [
        StoredSplit(
            made_at=_AFTER_ANY_DATE if in_record else each.summary.started_at or "",
            tuning=(),
            held_back=each.held_back,
        )
        for each, in_record in digests
        # A pool is held out if any of its runs is, and those runs tell more exactly.
        if each.held_back and not (each.pooled and recorded.issuperset(each.pooled))
    ]
    return [*stored_splits(store), *shown]
