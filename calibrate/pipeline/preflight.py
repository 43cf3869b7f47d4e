"""Checks that cost nothing, made before the first review."""

from collections.abc import Sequence

from calibrate.checkout.inplace import require_clean
from calibrate.checkout.prepare import Preparation
from calibrate.errors import CalibrationError
from calibrate.git.client import literal
from calibrate.git.repository import Repository
from calibrate.judging.assessor import Assessor
from calibrate.judging.setup import ConfiguredJudge
from calibrate.models.providers import family
from calibrate.pipeline.readers import model_in
from calibrate.schema.gate import Gate
from calibrate.schema.suite import Suite
from calibrate.settings.options import GateOptions, Options
from calibrate.system.listener import Listener
from mutants.plant import Plant

SMALL_CATEGORY = 5


def check_workplace(preparation: Preparation, options: Options, listener: Listener) -> None:
    repo = preparation.repo
    if not options.in_place:
        if not isinstance(repo, Repository):
            return
        dirty = set(repo.dirty_files())
        if dirty - preparation.today.keys():
            other = "other " if dirty & preparation.today.keys() else ""
            used = "The reviewer gets your edits of the files that --copy names. " if other else ""
            listener.note(
                f"{used}Your {other}uncommitted changes are not part of this run, and are left alone."
            )
        for path in preparation.copies:
            if set(repo.git.names("ls-files", "-z", "--", literal(path))) - {path, *preparation.today}:
                listener.note(
                    f"The tracked files in {path} stay as each commit had them, since today's may hold a fix. "
                    "To give the reviewer one as it is today, name the file itself with --copy."
                )
        return
    if options.uncommitted or options.hide_tests:
        raise CalibrationError(
            "usage", "--uncommitted and --hide-tests shape a blind checkout. Drop them, or --in-place."
        )
    if options.many_reviews:
        raise CalibrationError("usage", "--in-place is for one review of one commit. Drop it to run several.")
    require_clean(repo.as_repository())
    listener.warn("In place, the diff shows each plant beside its correct line, which flatters the reviewer.")


def reviewer_family(options: Options) -> str | None:
    """As stated, or else as a `--model` in the reviewer's command or the bot's name shows."""
    return family(options.review_provider or model_in(options.review_cmd) or options.bot or "")


def independence_gate(options: Options, judge: ConfiguredJudge, listener: Listener) -> list[Gate]:
    """A failed gate when --strict forbids the pairing; no review is then paid for."""
    reviewer = reviewer_family(options)
    if reviewer is None or reviewer != (judge.model.family if judge.model else None):
        return []
    listener.warn(
        f"The reviewer and the judge are the same model family ({reviewer}), and models favour their own. "
        "Choose a judge from another provider."
    )
    return [Gate(name="independent judge", metric="independence", result="fail")] if options.strict else []


def warn_if_planter_shares_family(suite: Suite, reviewer: str | None, listener: Listener) -> None:
    if reviewer and reviewer == family(suite.planter or ""):
        listener.warn(
            f"The planter and the reviewer are the same model family ({reviewer}), so they may share blind spots, "
            "and recall on these plants may be too high. Plan with another provider's model."
        )


def warn_if_judge_needs_fixes(suite: Suite, judge: ConfiguredJudge, listener: Listener) -> None:
    judge.require_fixes(suite.plants)
    if judge.info.name == "offline" and any(case.in_commit for case in suite.cases):
        listener.warn(
            "The offline judge will prove almost none of the past bugs: it accepts only the very code of the later "
            "fix. Use a model judge (--judge anthropic, openai or gemini, or --judge-cmd). `rescore` can do that "
            "afterwards, with no new review."
        )


def warn_if_no_baseline(suite: Suite, options: Options, listener: Listener) -> None:
    if options.baseline and any(case.in_commit for case in suite.cases):
        said = (
            "--baseline makes no review for past bugs: each is part of its commit, so there is no version without "
            "it. Healthy changes (`plan --healthy N`) show what the reviewer says when nothing is wrong."
        )
        if options.precision_basis == "adjusted" and all(case.in_commit for case in suite.cases):
            raise CalibrationError("usage", f"{said} Drop --precision-basis adjusted.")
        listener.warn(said)


def require_gated_categories(options: GateOptions, plants: Sequence[Plant], listener: Listener) -> None:
    planted = [plant.category for plant in plants]
    every = planted if "*" in {*options.min_category_recall, *options.min_category_precision} else []
    gated = sorted({*options.named_categories, *every})
    if missing := [name for name in gated if name not in planted]:
        raise CalibrationError(
            "no-plants",
            f"There is no `{missing[0]}` plant, so its gate cannot be measured. "
            "Plan over more commits, or with --scope file or a plants file; or drop that gate.",
        )
    if small := [f"{name} ({planted.count(name)})" for name in gated if planted.count(name) < SMALL_CATEGORY]:
        listener.warn(f"Gates on fewer than {SMALL_CATEGORY} plants are mostly chance: {', '.join(small)}.")


def warn_if_assessor_shares_family(
    assessor: Assessor | None, reviewer: str | None, listener: Listener
) -> None:
    if assessor and reviewer and reviewer == assessor.model.family:
        listener.warn(
            f"The reviewer and the assessor are the same model family ({reviewer}), and models favour their own. "
            "Choose an assessor from another provider."
        )
