"""The part of the built-in reviewer's identity that its command line does not show."""

import os
import re
from collections.abc import Sequence

from calibrate.models.providers import PROVIDERS

_COMMAND = re.compile(r"(?:review-calibration|-m calibrate) review .*--model[= ](\w+)")


def is_builtin(argv: Sequence[str]) -> bool:
    return bool(_COMMAND.search(" ".join(argv)))


def address_variables(argv: Sequence[str]) -> dict[str, str]:
    """The variable that sends its calls to another server, if the command is `review` and that is set."""
    named = _COMMAND.search(" ".join(argv))
    provider = PROVIDERS.get(named[1].lower()) if named else None
    address = os.environ.get(provider.url_variable, "").strip() if provider else ""
    return {provider.url_variable: address} if provider and address else {}
