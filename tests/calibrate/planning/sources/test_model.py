"""Plants that a model writes."""

import json
from pathlib import Path

from tests.model_server import ModelServer, Reply
from tests.project import AFTER, BEFORE, PLANTS


def test_a_models_answers_are_checked_like_any_plant(shop):
    shop.commit(
        {"shop.py": BEFORE, "till.py": "import shop\n\ndef ring(price):\n    return shop.total(price, 19)\n"}
    )
    shop.commit({"shop.py": AFTER})
    ran, prompt = shop.home / "ran", shop.home / "prompt"
    good = {
        **PLANTS[1],
        "line": 17,
        "mutated": "    amount = price + tax / 100",
        "defect": "Cents become euros.",
    }
    answers = [
        {**good, "category": "units", "witness": {"cmd": "touch", "args": [str(ran)]}},
        {**PLANTS[0], "mutated": "    if age >= 18"},
        {**PLANTS[0], "mutated": "    if (age >= 18):"},
        {**PLANTS[0], "mutated": "    if age > 18:  # the bug"},
        {**PLANTS[0], "mutated": "    if years > 18:"},
        {**PLANTS[0], "original": "    if age >= 21:"},
        {**PLANTS[0], "file": "../shop.py"},
        {"file": "shop.py", "line": 3, "original": 'CURRENCY = "EUR"', "mutated": 'CURRENCY = "USD"'},
        "nonsense",
    ]
    planter = f"sh -c 'cat >> {prompt}; {shop.saying({'plants': answers})}'"
    suite = shop.cli("plan", "--source", "model", "--planter-cmd", planter, "--json").json
    [plant] = suite["cases"][0]["plants"]
    assert (plant["source"], plant["line"], plant["category"], plant["witness"]) == (
        "model",
        18,
        "other",
        None,
    )
    assert len(suite["exclusions"]) == 8 and not ran.exists()
    assert "def ring(price)" in Path(prompt).read_text()
    assert shop.cli("plan", "--source", "model", "--planter-cmd", "echo no", "--json").refused(
        "setup-failed", "planter"
    )


def test_a_planter_of_the_reviewers_family_earns_a_warning(shop):
    suite = shop.outside("")
    with ModelServer(json.dumps({"plants": PLANTS})) as server:
        assert (
            shop.cli("plan", "--source", "model,operator", "--out", suite, env=server.env("anthropic")).code
            == 0
        )
    same, other = (
        shop.run([], "--suite", suite, "--review-provider", name, plants=None) for name in ("claude", "codex")
    )
    assert "planter and the reviewer" in same.err and "planter" not in other.err
    assert same.json["perSource"].keys() == {"model", "operator"}


def test_the_planters_limits_reach_a_compatible_server_and_a_cut_is_explained(shop):
    args = ("plan", "--source", "model", "--json", "--planter-max-tokens", "500", "--planter-effort", "high")
    with ModelServer(Reply(end="cut"), Reply(json.dumps({"plants": PLANTS}), tokens=(4, 1))) as server:
        for way_out in ("Raise --planter-max-tokens", "context length"):
            assert shop.cli(*args, "--planter-base-url", server.openai_url).refused("setup-failed", way_out)
    assert (server.requests[0].body["max_tokens"], server.requests[0].body["reasoning_effort"]) == (
        500,
        "high",
    )
    assert shop.cli(*args, "--planter-cmd", "true").refused("usage", "--planter-effort")
