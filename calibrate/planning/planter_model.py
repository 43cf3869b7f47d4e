"""The model that the --planter options name."""

import os
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.models.command import CommandChat
from calibrate.models.model import NamedModel
from calibrate.planning.job import PlanJob
from calibrate.settings.options import PlantOptions
from judges import providers
from judges.chat import OutOfTokens


def names_a_planter(options: PlantOptions) -> bool:
    """A key that happens to be set is no request to spend it."""
    return bool(options.planter or options.planter_cmd or options.planter_base_url)


def planter_model(job: PlanJob, answers: Path | None) -> NamedModel:
    options = job.options
    if line := options.planter_cmd:
        if options.planter_effort:
            raise CalibrationError(
                "usage", "--planter-effort cannot reach --planter-cmd. Set the effort in that command."
            )
        chat = CommandChat.of(
            line, "--planter-cmd", job.repo.cwd, options.planter_env, options.planter_timeout
        )
        return NamedModel.of_command(chat, line, answers)
    try:
        endpoint = providers.resolve(
            options.planter,
            tier="mid",
            base_url=options.planter_base_url,
            effort=options.planter_effort,
            env=os.environ,
        )
    except providers.NoProvider as error:
        need = (
            "The planter cannot be used."
            if names_a_planter(options)
            else "Plants that a model writes need --planter or --planter-cmd."
        )
        raise CalibrationError("usage", f"{need} {error}") from None
    return NamedModel.at(endpoint, options.planter_timeout, answers)


def advice_for(error: Exception) -> str:
    if isinstance(error, OutOfTokens):
        return "Raise --planter-max-tokens, or lower --planter-effort."
    return "Check it, and try again."
