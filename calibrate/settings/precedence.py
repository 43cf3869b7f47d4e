"""How options that are given replace those of a config file or a stored run."""

from collections.abc import Mapping
from typing import Any

from calibrate.settings.roles import JUDGE, ROLES

# Giving the first of these withdraws the others: they make the same choice.
_REPLACES = {
    "review_cmd": ("label", "bot"),
    "bot": ("label", "review_cmd"),
    JUDGE.option("name"): ("scorer",),
    JUDGE.option("cmd"): ("scorer",),
    "source": ("suite", "plants_file"),
    "suite": ("commit", "commits", "last", "plants_file"),
    "commit": ("suite", "commits", "last"),
    "commits": ("suite", "commit", "last", "plants_file"),
    "last": ("suite", "commits", "plants_file"),
    "since": ("suite", "plants_file"),
    "plants_file": ("suite", "commits", "last", "rounds"),
}
_HAS_TIERS = ("anthropic", "openai", "gemini")


def overridden(base: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    withdrawn = {name for field, value in given.items() if value for name in _REPLACES.get(field, ())}
    if given.get("bot") and given["bot"] != base.get("bot", given["bot"]):
        withdrawn |= {"bot_login", "bot_trigger", "bot_preset"}
    for role in ROLES:
        name, url, cmd, effort = map(role.option, ("name", "base_url", "cmd", "effort"))
        withdrawn |= {cmd} if given.get(name) or given.get(url) else set()
        withdrawn |= {name, url, effort} if given.get(cmd) else set()
    for name in ("model", *(role.name for role in ROLES)):
        if given.get(name) and not str(given[name]).startswith("openai"):
            withdrawn.add(f"{name}_base_url")
    kept = {name: value for name, value in base.items() if name not in withdrawn}
    provider = str(kept.get("judge")).partition(":")[0]
    # A tier chooses the model too, but not on a server that has its own.
    if given.get("tier") and provider in _HAS_TIERS and not {**kept, **given}.get("judge_base_url"):
        kept["judge"] = provider
    return {**kept, **given}
