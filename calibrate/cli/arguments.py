"""Arguments that several commands take."""

from typing import Annotated

import typer

RUN_HELP = "A report file, a stored run's id or label, or `latest`."
RunName = Annotated[str, typer.Argument(metavar="RUN", help=RUN_HELP)]
RunNames = Annotated[list[str], typer.Argument(metavar="RUN...", help=RUN_HELP)]
ResultName = Annotated[
    str, typer.Argument(metavar="RUN", help=f"{RUN_HELP} A comparison's or ranking's JSON file will do too.")
]
