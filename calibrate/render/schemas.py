"""The JSON Schema of what the tool writes and reads, made from the models that do so."""

from typing import Any, Literal

from pydantic import TypeAdapter

from calibrate.schema.authored import AuthoredPlant
from calibrate.schema.comparison import Comparison
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.schema.suite import Suite

Kind = Literal["report", "suite", "comparison", "ranking", "plants"]
_TYPES: dict[Kind | None, Any] = {
    "report": Report,
    "suite": Suite,
    "comparison": Comparison,
    "ranking": Ranking,
    "plants": list[AuthoredPlant],
    None: Report | Suite | Comparison | Ranking | list[AuthoredPlant],
}


def schema_of(kind: Kind | None) -> dict[str, Any]:
    """With no kind, a schema that any of them satisfies."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **TypeAdapter(_TYPES[kind]).json_schema(),
    }
