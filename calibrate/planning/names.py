"""Checks the names of categories and operators that a user typed."""

import difflib
from collections.abc import Iterable, Sequence

from calibrate.errors import CalibrationError
from mutants.catalogue import DEFINITIONS
from mutants.languages import known_categories
from mutants.plant import Plant


def categories_with(plants: Sequence[Plant], more: Sequence[str] = ()) -> list[str]:
    return sorted({*known_categories(), *DEFINITIONS, *more, *(plant.category for plant in plants)})


def require_known(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            near = "".join(f" Did you mean `{each}`?" for each in difflib.get_close_matches(name, known, 1))
            raise CalibrationError(
                "usage", f"Unknown {kind} `{name}`.{near} The choices are: {', '.join(known)}."
            )
