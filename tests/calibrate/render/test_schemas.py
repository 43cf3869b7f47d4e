"""The JSON Schemas."""

import json

import jsonschema
import pytest

from calibrate.render.schemas import schema_of
from tests.project import FIXTURES, PLANTS


def test_the_schemas_reject_what_is_not_theirs(shop):
    schema = shop.cli("schema", "plants").json
    jsonschema.validate(PLANTS, schema)
    jsonschema.validate(json.loads((FIXTURES / "judge-pairs/plants.json").read_text()), schema)
    for document, kind in (
        ([{"file": "a.py"}], "plants"),
        ({"cases": []}, "report"),
        ({"cases": [{}]}, None),
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(document, schema_of(kind))
