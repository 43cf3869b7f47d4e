"""The table of plant sources."""

from calibrate.planning.job import Source
from calibrate.planning.sources.history.cases import past_bugs
from calibrate.planning.sources.model import model_plants
from calibrate.planning.sources.operators import operator_plants
from calibrate.planning.sources.rules import rule_plants

SOURCES: dict[str, Source] = {
    "operator": operator_plants,
    "history": past_bugs,
    "model": model_plants,
    "rules": rule_plants,
}
