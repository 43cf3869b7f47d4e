"""`--resume`: the options of the stored run, and only such changes as leave its reviews valid."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.schema.naming import address_name, command_name, is_abridged
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo
from calibrate.schema.stored import RunPlan
from calibrate.settings.config import find_config, named_files
from calibrate.settings.options import (
    CheckoutOptions,
    Options,
    PlantOptions,
    ProofOptions,
    SuiteOptions,
    flag_name,
)
from calibrate.settings.precedence import overridden
from calibrate.settings.roles import PLANTER
from calibrate.store.sealing import seal, unseal
from calibrate.system.redaction import HIDDEN, redact_command, secrets_of

_PRIVATE = ("_cmd", "_url")
# The suite is stored, so these are not used again.
_FOR_PLANNING = {*ProofOptions.model_fields, *PLANTER.options}
_FIXED = {
    *(
        name
        for group in (PlantOptions, ProofOptions, SuiteOptions, CheckoutOptions)
        for name in group.model_fields
    ),
    *("review_cmd", "repeats", "baseline", "shard"),
    *("bot", "bot_login", "bot_trigger", "bot_files", "forge", "forge_url", "sandbox"),
}


def stored_options(options: Options) -> dict[str, Any]:
    """A plan's fields. No test tells a password from a setting, so even a command that seems clean is encrypted."""
    given = _given(options)
    named = {name: _name_of(name, value) for name, value in given.items()}
    private = {name: value for name, value in given.items() if named[name] != value}
    sealed = {name: seal(value) for name, value in private.items() if not _holds_a_key(value)}
    return {
        "options": named,
        "sealed": {name: value for name, value in sealed.items() if value},
        "files": tuple(filter(str.isprintable, map(str, named_files(private)))),
    }


def resumed_options(plan: RunPlan, given: Options, cwd: Path) -> Options:
    before = Options.model_validate(plan.options).model_dump(mode="json")
    for name, value in _given(given).items():
        if name in _FIXED and _name_of(name, value) != (was := _name_of(name, before[name])):
            raise CalibrationError(
                "usage",
                f"--{flag_name(name)} was {was!r} in run {plan.setting.run_id}, and its reviews hold only for "
                "that. Leave the option out, or start a new run without --resume.",
            )
    merged = overridden(plan.options, given.model_dump(include=given.model_fields_set - _FIXED))
    merged |= given.model_dump(include=given.model_fields_set & _FIXED)
    for name, value in merged.items():
        # Earlier releases stored the command itself, with its keys marked.
        if name.endswith(_PRIVATE) and value and (is_abridged(value) or HIDDEN in value):
            merged[name] = _recovered(plan, name, cwd)
    return Options.model_validate(merged)


def _recovered(plan: RunPlan, name: str, cwd: Path) -> str:
    wanted = _name_of(name, plan.options[name])
    if name in plan.sealed and (line := unseal(plan.sealed[name])):
        return line
    configured = find_config(cwd)[1].get(name)
    if isinstance(configured, str) and _name_of(name, configured) == wanted:
        return configured
    if name in _FOR_PLANNING:
        return str(wanted)
    raise CalibrationError(
        "usage",
        f"--{flag_name(name)} may hold a key, so run {plan.setting.run_id} has only its name, {wanted!r}. "
        "Give it again.",
    )


def _given(options: Options) -> dict[str, Any]:
    return options.model_dump(
        mode="json", include=options.model_fields_set - {"resume", "store", "record", "progress"}
    )


def _name_of(option: str, value: Any) -> Any:
    if not value or not option.endswith(_PRIVATE) or is_abridged(value):
        return value
    return command_name(value) if option.endswith("_cmd") else address_name(value)


def _holds_a_key(line: str) -> bool:
    return redact_command(line) != line or bool(secrets_of(line))


def resumed_setting(stored: RunInfo, now: RunInfo, reviews: Sequence[Review]) -> RunInfo:
    """The reviewer may be repaired as long as none of its reviews counts."""
    has_reviewed = any(review.error is None for review in reviews)
    if has_reviewed and stored.reviewer_id not in (None, now.reviewer_id):
        raise CalibrationError(
            "mismatch",
            f"The reviewer has changed since run {stored.run_id} started: a file that its command or --copy names, "
            "or its model's address. One run cannot hold the work of two reviewers. Restore it, or start a new run.",
        )
    known = stored.reviewer_id if has_reviewed else now.reviewer_id
    return stored.model_copy(update={"label": now.label, "reviewer_id": known})
