"""The `serve` command."""

import signal
from importlib.util import find_spec
from pathlib import Path

from calibrate.cli.flags import Flags, with_flags
from calibrate.errors import CalibrationError, Exit
from calibrate.serving.answers import Answers
from calibrate.settings.config import load_options
from calibrate.store.decisions import decisions_path
from calibrate.store.runs import Store, working_folder
from calibrate.store.shared_runs_sync import RecordLink
from calibrate.system.signals import STOP_SIGNALS


@with_flags("record", "decisions", "store")
def serve(flags: Flags) -> int:
    """Let an agent read the runs and the record, over MCP on stdio. Held-out answers are kept back."""
    if not find_spec("mcp"):
        raise CalibrationError(
            "usage",
            "`serve` needs the MCP SDK. Install review-calibration with its `mcp` extra: in its clone, "
            'run `uv tool install ".[all]"` or `pip install ".[mcp]"`.',
        )
    from calibrate.serving.server import build_server

    cwd = Path.cwd()
    options = load_options(flags, cwd)
    try:
        repo = working_folder(cwd)
    except CalibrationError:
        if not options.store:
            raise
        store, decisions = Store(cwd / options.store), options.decisions
    else:
        store, decisions = Store.of(repo, options.store), decisions_path(repo, options.decisions)
    server = build_server(Answers(store, RecordLink.find(options.record, store.record, cwd), decisions))
    # The SDK reads stdin in a thread that no exception ends, and there is nothing to clear up.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    server.run("stdio")
    return Exit.PASS
