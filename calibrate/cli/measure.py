"""The commands that plant: run, plan, demo and recover."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from calibrate.chat.command import prompt_text
from calibrate.cli.console import TerminalListener, say, show_json, to_json
from calibrate.cli.demo import sample_repository, sample_reviewer
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.cli.spared import Target, require_spared
from calibrate.errors import Exit
from calibrate.pipeline.context import Context
from calibrate.pipeline.preflight import reviewer_family, warn_if_planter_shares_family
from calibrate.pipeline.run import Run
from calibrate.planning.plan import plan as plan_suite
from calibrate.render.parts import forecast_lines
from calibrate.render.planned import plan_sentences, plan_summary
from calibrate.reviewers.bot.sandbox import clear_leftovers
from calibrate.settings import options as groups
from calibrate.settings.config import load_options
from calibrate.system.atomic import save
from calibrate.system.commands import user_command
from calibrate.system.text import count
from judges.prompt import question
from judges.verdict import Claim, Defect


@with_flags(*groups.Options.__bases__)
def run(
    flags: Flags,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the set-up and count the calls, at no cost.")
    ] = False,
    prompt_only: Annotated[
        bool, typer.Option("--prompt-only", help="Print a judge prompt and exit.")
    ] = False,
) -> int:
    """Plant bugs, run the reviewer, judge its findings and gate on the scores.

    Example: review-calibration run --review-cmd "codex review --base {base}" --judge offline
    """
    if prompt_only:
        return _print_prompt(as_json)
    options = load_options(flags, Path.cwd())
    outputs = Outputs(options, as_json, out, reports)
    if dry_run:
        prepared = Run.prepare(options, Path.cwd(), TerminalListener())
        emit(prepared.forecast(), forecast_lines, as_json)
        return Exit.GATE_FAILED if prepared.refusals else Exit.PASS
    with outputs:
        return outputs.deliver(Run.prepare(options, Path.cwd(), TerminalListener()).measure())


@with_flags(
    groups.PlantOptions,
    "last",
    "commits",
    "since",
    "rounds",
    groups.ProofOptions,
    "copy_paths",
    "link",
    "setup_cmd",
    "review_provider",
    *groups.JUDGE_MODEL_FIELDS,
    "store",
)
def plan(flags: Flags, as_json: AsJson = False, out: Out = None) -> int:
    """Choose and prove plants, and freeze them as a suite. Calls no reviewer."""
    # A config file names the suite for `run`; here one is being made.
    options = load_options({**flags, "suite": None}, Path.cwd())
    # A suite is no verdict, so the old one stays until there is a new one.
    require_spared([Target("suite", out)] if out else [], options, ())
    listener = TerminalListener()
    suite = plan_suite(Context.open(Path.cwd(), options, listener).plan_job)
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
    return Exit.PASS


@with_flags(
    "review_cmd",
    "label",
    "review_exit_codes",
    "review_timeout",
    groups.ReadingOptions,
    "plants",
    "seed",
    groups.JudgeOptions,
    groups.AssessOptions,
    groups.GateOptions,
)
def demo(flags: Flags, as_json: AsJson = False, out: Out = None, reports: Reports = None) -> int:
    """Run the whole pipeline on a bundled sample repository, with no key and no network."""
    for name, flag in (
        ("review_cmd", "--review-cmd"),
        ("judge_cmd", "--judge-cmd"),
        ("reader_cmd", "--reader-cmd"),
        ("assessor_cmd", "--assessor-cmd"),
    ):
        if name in flags:
            flags[name] = shlex.join(user_command(flags[name], flag, Path.cwd()))
    judge = {} if flags.keys() & {"judge_cmd", "judge_base_url"} else {"judge": "offline"}
    options = load_options({"review_cmd": sample_reviewer(), "plants": 12, **judge, **flags}, None)
    listener = TerminalListener()
    if "review_cmd" not in flags:
        listener.warn(
            "This reviewer is a sample: a few fixed rules, no model. Try your own with --review-cmd."
        )
    with Outputs(options, as_json, out, reports) as outputs, sample_repository() as root:
        outputs.deliver(Run.prepare(options, root, listener).measure())
    return Exit.PASS


@with_flags("forge_pause", "store")
def recover(
    flags: Flags,
    as_json: AsJson = False,
    keep_edits: Annotated[
        bool,
        typer.Option(
            "--keep-edits", help="Leave files that were edited since as they are, and restore the rest."
        ),
    ] = False,
) -> int:
    """Undo what a killed run left."""
    context = Context.open(Path.cwd(), load_options(flags, Path.cwd()), TerminalListener())
    restored, swept = context.recover(keep_edits=keep_edits)
    closed = clear_leftovers(context.store, context.options.forge_pause, context.listener)
    if as_json:
        show_json({"restored": restored or [], "checkoutsRemoved": swept, "pullRequestsClosed": closed})
    elif closed:
        say(f"Closed {count(closed, 'pull request')} in the sandbox, and deleted their branches.")
    elif restored is None and not swept:
        say("Nothing to recover.")
    return Exit.PASS


def _print_prompt(as_json: bool) -> int:
    correct, planted = "    if age >= 18:", "    if age > 18:"
    context = (
        f"   1 | def may_vote(age):\n   2 | {planted}\n   3 |         return True\n   4 |     return False"
    )
    defect = Defect(
        "vote.py", 2, correct, planted, "`>=` became `>`, so the boundary value is left out.", context
    )
    prompt = prompt_text(question(defect, Claim("An 18-year-old is turned away.", line=2)))
    if as_json:
        show_json({"prompt": prompt})
    else:
        print(prompt)
    return Exit.PASS
