"""What the fork server does once, so that no command that it starts has to."""

import gc
from importlib import import_module

from pydantic import BaseModel

from calibrate.cli.app import build_app

LAZY_IMPORTS = (
    *("cryptography.fernet", "yaml", "jinja2", "markdown_it", "pyflakes.checker", "calibrate.forge.comments"),
    *("mutants.python.candidates", "mutants.python.equivalence", "tests.forked"),
    *("anthropic.resources.messages", "openai.resources.chat", "openai.resources.responses"),
)


def build_validators(model):
    for each in model.__subclasses__():
        if each.__module__.startswith(("calibrate.", "mutants.", "judges.")):
            each.model_rebuild()
        build_validators(each)


gc.disable()
build_app()
for name in LAZY_IMPORTS:
    import_module(name)
build_validators(BaseModel)
import_module("genai_prices.data_snapshot").get_snapshot()
gc.freeze()
gc.enable()
