"""What a run hands to the built-in reviewer, each review of which is a process of its own."""

import os
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from calibrate.models.providers.pace import Pace

_VARIABLE = "_REVIEW_CALIBRATION_HANDOVER"


class Handover(BaseModel):
    folder: Path
    session: str
    """New with each `run`, since one that was killed leaves its calls on record."""
    review: str

    @classmethod
    def received(cls) -> Self | None:
        return cls.model_validate_json(text) if (text := os.environ.get(_VARIABLE)) else None

    @property
    def env(self) -> dict[str, str]:
        return {_VARIABLE: self.model_dump_json()}

    @property
    def answers(self) -> Path:
        """This review's alone: another attempt at it pays only for what is missing, and a repeat is new."""
        return self.folder / self.review

    @property
    def pace(self) -> Pace:
        """All reviews spend one allowance."""
        return Pace(self.folder / f"pace-{self.session}.json", self.review)
