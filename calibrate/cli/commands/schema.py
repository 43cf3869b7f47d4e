"""The `schema` command."""

from typing import Annotated

import typer

from calibrate.cli.console import show_json
from calibrate.cli.flags import AsJson
from calibrate.errors import Exit
from calibrate.render.schemas import Kind, schema_of


def schema(
    kind: Annotated[Kind | None, typer.Argument(help="By default, one schema for all.")] = None,
    as_json: AsJson = True,
) -> int:
    """Print the JSON Schema of reports, suites, comparisons, rankings or plants files."""
    show_json(schema_of(kind))
    return Exit.PASS
