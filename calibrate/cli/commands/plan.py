"""The `plan` command."""

import shlex
from pathlib import Path

from calibrate.cli.console import new_listener, say, to_json
from calibrate.cli.flags import AsJson, Flags, Out, with_flags
from calibrate.cli.output import emit
from calibrate.cli.protected_paths import Target, require_safe_outputs
from calibrate.errors import Exit
from calibrate.pipeline.context import Context
from calibrate.pipeline.preflight import reviewer_family, warn_if_planter_shares_family
from calibrate.planning.plan import plan as plan_suite
from calibrate.render.plan import plan_sentences, plan_summary
from calibrate.settings import options as groups
from calibrate.settings.config import load_options
from calibrate.settings.options import model_options
from calibrate.settings.roles import JUDGE, PLANTER
from calibrate.system.atomic import save


@with_flags(
    groups.PlantOptions,
    "last",
    "commits",
    "since",
    "rounds",
    "extend",
    groups.ProofOptions,
    "copy_paths",
    "link",
    "setup_cmd",
    "review_provider",
    *model_options(PLANTER, JUDGE),
    "decisions",
    "store",
    "progress",
)
def plan(flags: Flags, as_json: AsJson = False, out: Out = None) -> int:
    """Choose and prove plants, and freeze them as a suite. Calls no reviewer."""
    # A config file names the suite for `run`; here one is being made.
    options = load_options({**flags, "suite": None}, Path.cwd())
    # A suite is no verdict, so the old one stays until there is a new one. One that is extended loses nothing.
    require_safe_outputs(
        [Target("suite", out)] if out else [], options.model_copy(update={"extend": None}), ()
    )
    listener = new_listener()
    context = Context.open(Path.cwd(), options.model_copy(update={"max_cost": None}), listener)
    suite = plan_suite(context.plan_job)
    if spent := context.budget.account():
        listener.note(spent)
    if as_json and suite.dropped:
        say(suite.describe_dropped())
    warn_if_planter_shares_family(suite, reviewer_family(options), listener)
    if out:
        save(out, to_json(suite))
    emit(suite, plan_summary, as_json)
    if as_json:
        say("\n".join(plan_sentences(suite)))
    if out:
        say(f"Wrote {out}. Next: review-calibration run --suite {shlex.quote(str(out))} --review-cmd …")
    elif options.extend and not as_json:
        say(f"Nothing was written. To keep this, add --out {shlex.quote(str(options.extend))}")
    return Exit.PASS
