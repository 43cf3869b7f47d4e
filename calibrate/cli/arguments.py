"""Arguments that several commands take."""

from typing import Annotated

import typer

from calibrate.errors import CalibrationError

RUN_HELP = "A report file, a stored run's id or label, or `latest`."
RunName = Annotated[str, typer.Argument(metavar="RUN", help=RUN_HELP)]
RunNames = Annotated[list[str], typer.Argument(metavar="RUN...", help=RUN_HELP)]
ResultName = Annotated[
    str, typer.Argument(metavar="RUN", help=f"{RUN_HELP} A comparison's or ranking's JSON file will do too.")
]
_MARGIN_HELP = (
    "For no-worse, the interval of the change must rule out a drop of this size. "
    "A drop that is certain is regressed, however small."
)


def _share(margin: float) -> float:
    if not 0 <= margin < 1:
        raise CalibrationError("usage", "--margin is a share from 0 to 1, such as 0.1 for ten points.")
    return margin


Margin = Annotated[float, typer.Option(metavar="F", help=_MARGIN_HELP, callback=_share)]
