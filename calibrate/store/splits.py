"""The splits that were made, so that a run of a whole suite does not give its held-out plants away."""

from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.records.documents import load_versioned
from calibrate.records.suite import Suite
from calibrate.records.tuning import StoredSplit
from calibrate.store.runs import Store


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
