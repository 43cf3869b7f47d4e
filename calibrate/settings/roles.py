"""The jobs that models do, and the one way to name a model. A new role is one more entry in `ROLES`."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from calibrate.errors import ErrorCode
from calibrate.settings.values import Names, OptionGroup, Positive, Seconds

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Tier = Literal["cheap", "mid", "frontier"]


class ModelSpec(OptionGroup):
    """A model, as the user names it. Each role has these as options: `--judge`, `--judge-base-url` and so on."""

    name: str | None = None
    """The model that {job}, as NAME[:MODEL]{choices}."""
    base_url: str | None = None
    """An OpenAI-compatible server for the {role}."""
    cmd: str | None = None
    """A program as the {role}: it reads the prompt on stdin and prints the answer."""
    env: Names = ()
    """Environment variables to pass to --{role}-cmd (A,B)."""
    effort: Effort | None = None
    """The {role}'s reasoning effort."""
    timeout: Seconds | None = None
    """Seconds for one {role} call{timeout}."""
    max_tokens: Positive | None = None
    """Most output tokens for one {role} call by API, thinking included."""

    @property
    def is_named(self) -> bool:
        return bool(self.name or self.base_url or self.cmd)


@dataclass(frozen=True)
class Role:
    name: str
    job: str
    tier: Tier | None = "mid"
    """Picks the model when only a provider is named. None goes by `--tier`."""
    timeout: float | None = None
    """None is three times the judge's, whose answers are the shortest."""
    keywords: tuple[str, ...] = ()
    """Values of its option that name no model."""
    default: str | None = None
    error: ErrorCode = "usage"
    """The code for a model that cannot be used."""

    def option(self, field: str) -> str:
        """The option that sets this field of its `ModelSpec`."""
        return self.name if field == "name" else f"{self.name}_{field}"

    @property
    def options(self) -> list[str]:
        return [*map(self.option, ModelSpec.model_fields)]

    @property
    def naming_options(self) -> set[str]:
        return {*map(self.option, ("name", "base_url", "cmd"))}

    def fields(self) -> dict[str, Any]:
        """Its options, for `pydantic.create_model`."""
        defaults = {"name": self.default, "timeout": self.timeout}
        words = {
            "role": self.name,
            "job": self.job,
            "choices": f"; or {', '.join(self.keywords)}" if self.keywords else "",
            "timeout": "" if self.timeout else "; by default three times the judge's",
        }
        return {
            self.option(name): (
                Annotated[
                    field.rebuild_annotation(), Field(description=str(field.description).format(**words))
                ],
                defaults.get(name, field.default),
            )
            for name, field in ModelSpec.model_fields.items()
        }


JUDGE = Role(
    "judge",
    "confirms that a finding identifies a bug",
    tier=None,
    timeout=60,
    keywords=("offline",),
    error="no-judge",
)
READER = Role(
    "reader", "reads reviews in free prose", tier=None, keywords=("auto", "rules", "model"), default="auto"
)
ASSESSOR = Role("assessor", "checks findings that identify no known bug", error="no-judge")
PLANTER = Role("planter", "labels bugs and writes plants", timeout=300)
ROLES = (JUDGE, READER, ASSESSOR, PLANTER)
