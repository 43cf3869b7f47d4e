"""The `merge` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs
from calibrate.cli.stored_runs import find_store, kept, stored_runs
from calibrate.pipeline.merge import merge as merge_shards
from calibrate.pipeline.rescore import gates_of
from calibrate.settings.config import load_options
from calibrate.settings.options import GateOptions
from calibrate.store.runs import load_report


@with_flags(GateOptions, "decisions", "store")
def merge(
    shards: Annotated[list[str], typer.Argument(metavar="SHARD...", help="The report of each shard.")],
    flags: Flags,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Join the shards of a run, and gate on the whole. The floors are the shards' unless given."""
    store = find_store(flags)
    with Outputs(load_options(flags, Path.cwd()), as_json, out, reports, reads=shards) as outputs:
        named = [(name, load_report(name, store)) for name in shards]
        report = merge_shards(
            named, load_options(flags, None, gates_of(named[0][1])), stored_runs(flags).decisions
        )
        return outputs.deliver(kept(report, store))
