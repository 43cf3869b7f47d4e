"""The `check-judge` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener, show, show_json
from calibrate.cli.flags import AsJson, Flags, one_file, with_flags
from calibrate.datasets.aacr import read_aacr
from calibrate.errors import CalibrationError, Exit
from calibrate.git.clones import Clones
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.check_assessor import Trial, bundled_trials, measure_assessor
from calibrate.judging.check_judge import measure_judge
from calibrate.judging.setup import configure_judge
from calibrate.models.resolve import Models
from calibrate.pipeline.public_claims import public_claims
from calibrate.render.check_judge import assessor_check_lines, judge_check_lines
from calibrate.settings.config import load_options
from calibrate.settings.options import NAMES_A_JUDGE, Options, model_options
from calibrate.settings.roles import ASSESSOR, JUDGE
from calibrate.store.runs import Store
from calibrate.system.listener import Listener


@with_flags(*model_options(JUDGE, ASSESSOR), "assess", "min_judge_agreement", "repos", "store", "progress")
def check_judge(
    flags: Flags,
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Labelled pairs; by default the bundled, model-labelled ones."),
    ] = None,
    aacr: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Measure the assessor on comments that people checked, in your copy of AACR-Bench.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> int:
    """Measure a judge on labelled pairs, and try to fool it. With --assess, measure an assessor on labelled claims."""
    options, listener = (
        load_options({**flags, "scorer": "judge", **({"assess": True} if aacr else {})}, Path.cwd()),
        new_listener(),
    )
    store = Store.find(Path.cwd(), options.store)
    models, asked = Models(options, Path.cwd(), store, listener), flags.keys() & {"assess", *ASSESSOR.options}
    # Naming an assessor alone asks about it alone, as does a set of comments.
    only_assessor = not pairs and (
        aacr or (flags.keys() & ASSESSOR.naming_options and not flags.keys() & NAMES_A_JUDGE)
    )
    if only_assessor and "min_judge_agreement" in flags:
        raise CalibrationError(
            "usage", "--min-judge-agreement gates a judge, not an assessor. Name the judge too, or drop it."
        )
    judge = None if only_assessor else configure_judge(options, models)
    assessor = configure_assessor(options, models, judge.model if judge else None) if asked or aacr else None
    path = Path(one_file("pairs", pairs)) if pairs else options.judge_pairs
    check = measure_judge(judge, path, store, listener) if judge else None
    assessed = measure_assessor(assessor, *_claims(aacr, options, listener), listener) if assessor else None
    if as_json:
        second = {"assessor": assessed.model_dump(mode="json")} if assessed else {}
        show_json({**(check.model_dump(mode="json") if check else {}), **second})
    else:
        show(
            [
                *(judge_check_lines(check) if check else ()),
                *(assessor_check_lines(assessed) if assessed else ()),
            ]
        )
    return Exit.PASS if check is None or check.meets(options.min_judge_agreement or 0) else Exit.GATE_FAILED


def _claims(aacr: Path | None, options: Options, listener: Listener) -> tuple[list[Trial], str]:
    if aacr is None:
        return bundled_trials(), "bundled (model-labelled)"
    data = read_aacr(aacr)
    source = f"of {data.about.name} at {data.revision}, labelled by people. It is by {data.about.authors}"
    return public_claims(data, Clones.of(Path.cwd(), options.repos), listener), source
