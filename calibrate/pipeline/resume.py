"""`--resume`: the options of the stored run, and only such changes as leave its reviews valid."""

from collections.abc import Sequence
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo
from calibrate.schema.stored import RunPlan
from calibrate.settings.options import (
    CheckoutOptions,
    Options,
    PlantOptions,
    ProofOptions,
    SuiteOptions,
    flag_name,
)
from calibrate.settings.precedence import overridden
from calibrate.system.text import HIDDEN, redact_command

_FIXED = {
    *(
        name
        for group in (PlantOptions, ProofOptions, SuiteOptions, CheckoutOptions)
        for name in group.model_fields
    ),
    *("review_cmd", "repeats", "baseline", "shard"),
    *("bot", "bot_login", "bot_trigger", "bot_files", "forge", "forge_url", "sandbox"),
}


def storable(options: Options) -> dict[str, Any]:
    given = options.model_dump(mode="json", include=options.model_fields_set - {"resume", "store", "record"})
    return {
        name: redact_command(v) if name.endswith(("_cmd", "_url")) and v else v for name, v in given.items()
    }


def resumed_options(plan: RunPlan, given: Options) -> Options:
    before = Options.model_validate(plan.options).model_dump(mode="json")
    for name, value in storable(given).items():
        if name in _FIXED and value != before[name]:
            raise CalibrationError(
                "usage",
                f"--{flag_name(name)} was {before[name]!r} in run {plan.setting.run_id}, and its reviews hold only for "
                "that. Leave the option out, or start a new run without --resume.",
            )
    merged = overridden(plan.options, given.model_dump(include=given.model_fields_set - _FIXED))
    merged |= given.model_dump(include=given.model_fields_set & _FIXED)
    for name, value in merged.items():
        if isinstance(value, str) and HIDDEN in value:
            raise CalibrationError(
                "usage", f"--{flag_name(name)} held a key, which was not stored. Give it again."
            )
    return Options.model_validate(merged)


def resumed_setting(stored: RunInfo, now: RunInfo, reviews: Sequence[Review]) -> RunInfo:
    """The reviewer may be repaired as long as none of its reviews counts."""
    has_reviewed = any(review.error is None for review in reviews)
    if has_reviewed and stored.reviewer_id not in (None, now.reviewer_id):
        raise CalibrationError(
            "mismatch",
            f"The reviewer has changed since run {stored.run_id} started: a file that its command names, or its "
            "model's address. One run cannot hold the work of two reviewers. Restore it, or start a new run.",
        )
    known = stored.reviewer_id if has_reviewed else now.reviewer_id
    return stored.model_copy(update={"label": now.label, "reviewer_id": known})
