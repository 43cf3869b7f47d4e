"""Everything that a program may rely on, found by asking the product."""

import inspect
import json
import shutil
import subprocess
from typing import get_args

import typer

import calibrate
import calibrate.operators
from calibrate.cli import build_app
from calibrate.errors import ErrorCode, Exit
from calibrate.findings import FORMATS
from tests.model_server import ModelServer

REVIEWER = "python3 ../reviewer.py"


def restore(project, release):
    """The release's repository and reviewer, with nothing stored."""
    stream = (release / "repository.export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=stream, check=True)
    project.git("reset", "-q", "--hard", "trunk")
    for path in (*release.glob("*.py"), release / "suite.json"):
        shutil.copy(path, project.home)


def surface(project):
    """Lists of names, by subject. `project` has been restored."""
    schemas = {kind: project.cli("schema", kind).json for kind in ("report", "suite", "comparison", "plants")}
    return {
        "commands": sorted(_flags(typer.main.get_command(build_app()), ())),
        "exit codes": [f"{code.name} {code.value}" for code in Exit],
        "error codes": sorted(get_args(ErrorCode)),
        "formats": sorted(FORMATS),
        "public names": sorted({*_names(calibrate), *_names(calibrate.operators)}),
        **{
            f"schema {kind}": sorted(set(_declared(schema, schema.get("$defs", {}), "")))
            for kind, schema in schemas.items()
        },
        **{f"{name} --json": sorted(set(_keys(document, ""))) for name, document in _printed(project)},
    }


def _flags(command, words):
    yield " ".join(words) or "review-calibration"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{' '.join(words)} argument {number}" for number in range(1, len(arguments) + 1))
    for option in (each for each in command.params if each not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield " ".join([*words, flag, *([] if option.is_flag else ["VALUE"])])
    for name, child in getattr(command, "commands", {}).items():
        yield from _flags(child, (*words, name))


def _names(module):
    for name in module.__all__:
        value, full = getattr(module, name), f"{module.__name__}.{name}"
        yield full
        if inspect.isfunction(value):
            yield from (f"{full}({each})" for each in inspect.signature(value).parameters)
        elif inspect.isclass(value):
            fields = [*getattr(value, "model_fields", ()), *getattr(value, "__dataclass_fields__", ())]
            own = () if fields else vars(value)
            yield from (f"{full}.{each}" for each in (*fields, *own) if not each.startswith("_"))


def _declared(schema, definitions, path):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    yield from (f"{path} = {json.dumps(value)}" for value in schema.get("enum", ()))
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _declared(inner, definitions, f"{path}.{name}")
    for inner in schema.get("anyOf", ()):
        yield from _declared(inner, definitions, path)
    for key, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from _declared(schema[key], definitions, path + step)


def _keys(value, path):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path}.{name}"
            yield from _keys(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{path}[]")


def _printed(project):
    """The documents that have no schema."""
    run = ("run", "--suite", "../suite.json", "--review-cmd", REVIEWER, "--judge", "offline")
    project.cli(*run)
    pending = project.cli("triage", "list", "--json").json["findings"][0]["id"]
    said = project.outside([{"file": "shop.py", "line": 7, "message": "Wrong."}])
    for name, args in {
        "run --dry-run": (*run, "--dry-run"),
        "run --prompt-only": ("run", "--prompt-only"),
        "error": ("run", "--commit", "nowhere"),
        "parse": ("parse", said),
        "check-judge": ("check-judge", "--judge", "offline"),
        "recover": ("recover",),
        "triage list": ("triage", "list"),
        "triage decline": ("triage", "decline", pending, "--reason", "no-issue"),
        "runs list": ("runs", "list"),
        "runs search": ("runs", "search", "wrong"),
        "runs status": ("runs", "status"),
        "runs prune": ("runs", "prune", "--dry-run"),
    }.items():
        yield name, project.cli(*args, "--json").json
    with ModelServer('{"findings": [{"file": "shop.py", "line": 7, "message": "Wrong."}]}') as server:
        args = ("review", "--base", "HEAD~1", "--model", "openai")
        yield "review", project.cli(*args, env=server.env("openai")).json
