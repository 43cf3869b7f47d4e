"""The CI examples, less what the config file says. None of the user's text goes into them."""

import re
from dataclasses import dataclass
from typing import Literal

from calibrate.models.providers import COMPATIBLE_KEY_VARIABLE, PROVIDERS
from calibrate.onboarding.models import KNOWN_REVIEWERS
from calibrate.pipeline.preflight import reviewer_family
from calibrate.settings.options import Options
from calibrate.settings.roles import ROLES, ModelSpec
from calibrate.system.bundled import bundled

Host = Literal["github", "gitlab"]


@dataclass(frozen=True)
class Workflow:
    path: str
    text: str
    to_do: str


def workflow_for(host: Host, options: Options) -> Workflow:
    keys = _key_variables(options)
    secrets = f" Set {' and '.join(keys)} among the CI's secrets." if keys else ""
    rest = f"have the job install your reviewer.{secrets} Each pipeline pays for a whole run."
    if host == "github":
        path = ".github/workflows/review-calibration.yml"
        steps, action, _ = _example("gate.yml").partition("/review-calibration@main\n")
        env = "".join(f"          {key}: ${{{{ secrets.{key} }}}}\n" for key in keys)
        text = steps + action + (f"        env:\n{env}" if keys else "")
        return Workflow(path, text, f"In {path}, point YOUR-ORG at your copy of this tool, and {rest}")
    # A file to include, which must not decide when the project's other jobs run.
    path = ".gitlab/review-calibration.yml"
    text = re.sub(
        r"(?m)^workflow:\n(?: .*\n)+\n|^  CALIBRATION_(?:SUITE|REVIEW_CMD):.*\n",
        "",
        _example("gitlab-ci.yml"),
    )
    return Workflow(
        path,
        text,
        f"Include {path} from .gitlab-ci.yml, point YOUR-GROUP at your copy of this tool, and {rest}",
    )


def _example(name: str) -> str:
    # A checkout has them beside `fixtures/`, and a wheel beside its data.
    return (bundled("../ci/examples") / name).read_text(encoding="utf-8")


def _key_variables(options: Options) -> list[str]:
    known = next((each.provider for each in KNOWN_REVIEWERS if each.command == options.review_cmd), None)
    specs = [ModelSpec(name=options.model, base_url=options.model_base_url), *map(options.spec, ROLES)]
    hosted = (spec.name.partition(":")[0] for spec in specs if spec.name and not spec.base_url)
    names = (*hosted, known or reviewer_family(options))
    keys = [PROVIDERS[name].key_variables[0] for name in names if name and name in PROVIDERS]
    keys += [COMPATIBLE_KEY_VARIABLE] if any(spec.base_url for spec in specs) else []
    keys += [name for spec in specs for name in spec.env if re.fullmatch(r"[A-Z_]+_(KEY|TOKEN)", name)]
    return list(dict.fromkeys(keys))
