"""GitHub's published OpenAPI description, from npm's `@octokit/openapi`."""

import json
import os
from functools import cache
from pathlib import Path

from jsonschema import Draft4Validator, validators

VARIABLE = "OCTOKIT_OPENAPI"
"""Holds the path of `generated/api.github.com.json`."""

_SAMPLES = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}
_FORMATS = {"date-time": "2020-01-01T00:00:00Z", "uri": "http://127.0.0.1/"}


@cache
def published():
    """None where it is not installed."""
    path = os.environ.get(VARIABLE)
    return Description(json.loads(Path(path).read_bytes())) if path else None


class Description:
    def __init__(self, document):
        self._document = document
        # The one departure: an outdated comment's `line` is null, which the description does not allow.
        document["components"]["schemas"]["pull-request-review-comment"]["properties"]["line"]["nullable"] = (
            True
        )

        def nullable(keyword):
            check = Draft4Validator.VALIDATORS[keyword]
            return lambda validator, value, instance, schema: (
                ()
                if instance is None and schema.get("nullable")
                else check(validator, value, instance, schema)
            )

        keywords = {keyword: nullable(keyword) for keyword in ("type", "enum", "oneOf", "anyOf", "allOf")}
        keywords["$ref"] = lambda validator, _, instance, schema: validator.descend(
            instance, self._at(schema)
        )
        self._validator = validators.extend(Draft4Validator, keywords)

    def request_faults(self, method, template, query, body):
        operation = self._operation(method, template)
        if operation is None:
            return ["no such operation"]
        parameters = [self._at(each) for each in operation.get("parameters", ())]
        known = {each["name"]: self._at(each["schema"]) for each in parameters if each["in"] == "query"}
        faults = [f"no parameter {name}" for name in query if name not in known]
        for name in known.keys() & query.keys():
            number = known[name]["type"] == "integer" and query[name].isdigit()
            faults += self._faults(known[name], int(query[name]) if number else query[name])
        schema = self._content(operation.get("requestBody", {}))
        if schema is None:
            return faults if body is None else [*faults, "it takes no body"]
        return faults + self._faults(schema, body or {}) + self._unknown(schema, body)

    def response_faults(self, method, template, status, body):
        response = self._operation(method, template)["responses"].get(str(status))
        if response is None:
            return [f"it never answers {status}"]
        schema = self._content(response)
        return self._faults(schema, body) + self._unknown(schema, body) if schema else []

    def filled(self, method, template, status, body):
        """The body, with a value for each required field that it lacks."""
        schema = self._content(self._operation(method, template)["responses"].get(str(status), {}))
        return self._fill(schema, body) if schema else body

    def _operation(self, method, template):
        return self._document["paths"].get(template, {}).get(method.lower())

    def _content(self, holder):
        return self._at(holder).get("content", {}).get("application/json", {}).get("schema")

    def _at(self, node):
        while "$ref" in node:
            _, _, group, name = node["$ref"].split("/")
            node = self._document["components"][group][name]
        return node

    def _faults(self, schema, value):
        return [
            f"{error.json_path}: {error.message[:200]}"
            for error in self._validator(schema).iter_errors(value)
        ]

    def _unknown(self, schema, value):
        """The description lets any field pass, so a misspelled one would."""
        schema = self._at(schema)
        if isinstance(value, list):
            return [fault for each in value for fault in self._unknown(schema.get("items", {}), each)]
        if not isinstance(value, dict) or "properties" not in schema:
            return []
        known = schema["properties"]
        return [
            fault
            for name, each in value.items()
            for fault in (self._unknown(known[name], each) if name in known else [f"no field {name}"])
        ]

    def _fill(self, schema, value):
        schema = self._at(schema)
        if choices := schema.get("oneOf"):
            return self._fill(choices[0], value)
        if isinstance(value, list):
            return [self._fill(schema.get("items", {}), each) for each in value]
        if not isinstance(value, dict):
            return value
        known = schema.get("properties", {})
        lacking = {
            name: self._sample(known[name]) for name in schema.get("required", ()) if name not in value
        }
        return {name: self._fill(known.get(name, {}), each) for name, each in {**value, **lacking}.items()}

    def _sample(self, schema):
        schema = self._at(schema)
        if schema.get("nullable"):
            return None
        if "enum" in schema:
            return schema["enum"][0]
        return _FORMATS.get(schema.get("format")) or _SAMPLES[schema.get("type", "object")]
