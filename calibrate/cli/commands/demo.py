"""The `demo` command."""

import shlex
from pathlib import Path

from calibrate.cli.console import new_listener
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs
from calibrate.cli.sample_project import sample_repository, sample_reviewer
from calibrate.errors import Exit
from calibrate.pipeline.run import Run
from calibrate.settings import options as groups
from calibrate.settings.config import COMMAND_FIELDS, load_options
from calibrate.settings.options import NAMES_A_JUDGE, flag_name, model_options
from calibrate.settings.roles import ASSESSOR, JUDGE, READER
from calibrate.system.commands import user_command


@with_flags(
    "review_cmd",
    "label",
    "review_exit_codes",
    "review_timeout",
    groups.ReadingOptions,
    "plants",
    "seed",
    groups.JudgeOptions,
    *model_options(JUDGE, READER, ASSESSOR),
    groups.GateOptions,
)
def demo(flags: Flags, as_json: AsJson = False, out: Out = None, reports: Reports = None) -> int:
    """Run the whole pipeline on a bundled sample repository, with no key and no network."""
    for name in flags.keys() & COMMAND_FIELDS:  # They are meant from here, and will run in the sample.
        flags[name] = shlex.join(user_command(flags[name], f"--{flag_name(name)}", Path.cwd()))
    judge = {} if flags.keys() & NAMES_A_JUDGE else {"judge": "offline"}
    options = load_options({"review_cmd": sample_reviewer(), "plants": 12, **judge, **flags}, None)
    listener = new_listener()
    if "review_cmd" not in flags:
        listener.warn(
            "This reviewer is a sample: a few fixed rules, no model. Try your own with --review-cmd."
        )
    with Outputs(options, as_json, out, reports) as outputs, sample_repository() as root:
        outputs.deliver(Run.prepare(options, root, listener).measure())
    return Exit.PASS
