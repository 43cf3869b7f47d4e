"""The `split` command."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from calibrate.analysis.split import split_suite, summary_of
from calibrate.cli.console import new_listener, say, to_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.output import emit
from calibrate.cli.protected_paths import Target, require_safe_outputs
from calibrate.cli.stored_runs import find_store
from calibrate.errors import CalibrationError, Exit
from calibrate.git.repository import Repository
from calibrate.planning.hunk_names import hunk_names
from calibrate.render.split import split_lines
from calibrate.schema.loader import load_versioned
from calibrate.schema.suite import Suite
from calibrate.schema.tuning import SplitSummary
from calibrate.settings.config import load_options
from calibrate.store.splits import split_path, stored_splits
from calibrate.system.atomic import save
from calibrate.system.signals import uninterrupted
from calibrate.system.text import count

_NO_STORE = "There is no store outside a repository, so {}. Run this in the repository, or name its --store."


@with_flags("seed", "store")
def split(
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="The suite that `plan --out` wrote.")],
    tune: Annotated[Path, typer.Option(metavar="PATH", help="Where to write the part to tune on.")],
    holdout: Annotated[Path, typer.Option(metavar="PATH", help="Where to write the part to gate on.")],
    flags: Flags,
    share: Annotated[float, typer.Option(metavar="F", help="The share of the plants to hold out.")] = 0.5,
    as_json: AsJson = False,
) -> int:
    """Divide a suite into a tuning part and a held-out part that share no commit, bug or function."""
    if not 0 < share < 1:
        raise CalibrationError("usage", "--share lies between 0 and 1, such as 0.5 to hold out half.")
    # A config file names the suite for `run`, which may well be one of these parts.
    options, store = load_options({**flags, "suite": None}, Path.cwd()), find_store(flags)
    require_safe_outputs([Target("suite", tune), Target("suite", holdout)], options, [str(suite)])
    whole = load_versioned(Suite, suite, "suite")
    names, unnamed = hunk_names(whole, Repository.around(Path.cwd()))
    listener = new_listener()
    if unnamed:
        listener.warn(
            f"The functions of {count(unnamed, 'hunk')} are not known, so each is tied to its whole file, and "
            "more plants may be left out. Run this in a full clone, with its languages' extras installed."
        )
    parts = split_suite(whole, names, share, options.seed, stored_splits(store))
    files = [(tune, to_json(parts.tune)), (holdout, to_json(parts.holdout))]
    if store:
        remembered = parts.remembered(datetime.now(UTC).isoformat(timespec="microseconds"))
        files.append((split_path(store, parts.tune, parts.holdout), to_json(remembered)))
    else:
        listener.warn(
            _NO_STORE.format("`misses` cannot keep held-out plants out of a run of the whole suite")
        )
    _save_together(files)
    for warning in parts.warnings:
        listener.warn(warning)
    summary = SplitSummary(
        seed=options.seed,
        share=share,
        tune=summary_of(parts.tune, str(tune)),
        holdout=summary_of(parts.holdout, str(holdout)),
        left_out=parts.left_out,
        warnings=tuple(listener.warnings),
    )
    emit(summary, split_lines, as_json)
    say(
        f"Next: review-calibration run --suite {shlex.quote(str(tune))} --review-cmd …, then `misses latest`."
    )
    return Exit.PASS


def _save_together(files: Sequence[tuple[Path, str]]) -> None:
    """All or none, since a new part beside an old one may share plants with it."""
    with uninterrupted(), ExitStack() as undo:
        for path, text in files:
            before, is_new = path.read_bytes() if path.is_file() else None, not path.exists()
            save(path, text)
            if before is not None:
                undo.callback(save, path, before)
            elif is_new:
                undo.callback(path.resolve().unlink)
        undo.pop_all()
