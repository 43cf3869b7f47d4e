"""The entries of a plants file."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

from mutants.plant import BugSeverity, Witness


def _whole(value: object) -> object:
    """To JSON Schema `41.0` is an integer, and data frames write it so."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


class AuthoredWitness(Witness):
    """A command that passes on the original and fails on the mutant."""

    model_config = ConfigDict(extra="forbid")


class AuthoredPlant(BaseModel):
    """One entry of a plants file."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)

    file: str
    """From the top of the repository."""
    line: Annotated[StrictInt, Field(ge=1), BeforeValidator(_whole)]
    original: str
    """The whole text of the line or lines from `line` on."""
    mutated: str
    """What replaces them; it may have more lines, or none."""
    category: str | None = Field(default=None, min_length=1)
    """Any name; `custom` by default."""
    defect: str | None = None
    """What is wrong, for the judge; by default a sentence made from the edit."""
    severity: BugSeverity | None = None
    """Without one, the plant always counts."""
    witness: AuthoredWitness | None = None
