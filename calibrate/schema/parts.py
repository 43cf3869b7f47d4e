"""Makes one record from the fields of another."""

from typing import Any, TypeVar

from pydantic import BaseModel

from mutants.record import Record

Part = TypeVar("Part", bound=Record)


def part_of(whole: BaseModel, kind: type[Part], **changes: Any) -> Part:
    """The fields that `kind` shares with `whole`, as a `kind`."""
    fields = kind.model_fields
    return kind(**{**{name: value for name, value in whole if name in fields}, **changes})
