"""The manual names all that the product has."""

import re

from calibrate.cli import build_app
from calibrate.errors import ErrorCode
from calibrate.settings.options import Options, flag_name
from tests.project import ROOT


def test_the_docs_name_every_option_command_and_error_code():
    docs = ROOT / "docs"
    options, fields = (docs / "options.md").read_text(), (docs / "json.md").read_text()
    for name, field in Options.model_fields.items():
        assert re.search(
            rf"^\| `--{flag_name(name)}[ `].*{re.escape(field.description)}", options, re.MULTILINE
        ), name
    assert all(f"| `{command.name}" in options for command in build_app().registered_commands)
    assert all(f"| `{code}` |" in fields for code in ErrorCode.__args__)
