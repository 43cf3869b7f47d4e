"""`classify`, and `--source rules`."""

import json
from pathlib import Path

import pytest

from calibrate.errors import CalibrationError
from calibrate.settings.rules import read_rules
from tests.model_server import ModelServer, Reply
from tests.project import AFTER, BEFORE

RULES = """[rules]
cents = "Money is never a float."
quiet = "Nothing is printed."
typed = "Every parameter has a type."
"""
# A model that knows what breaks each rule, and keeps its prompts.
MODEL = """
prompt = sys.stdin.read()
Path(sys.argv[1], f"{os.getpid()}.prompt").write_text(prompt)
rule = prompt.rpartition("BEGIN RULE")[2]
added = [line for line in prompt.splitlines() if line.startswith("+")]
sign = "float(" if "float" in rule else "print(" if "printed" in rule else "(price, tax)"
found = [line for line in added if sign in line]
print(json.dumps({"verdict": "broken" if found else "holds", "certainty": 0.9, "reason": str(found)}))
"""


def answer(verdict, reason="So it is."):
    return json.dumps({"verdict": verdict, "certainty": 0.8, "reason": reason})


def test_each_rule_is_asked_after_the_same_bytes(shop):
    shop.commit(
        {".gitattributes": "*.py -diff\n", "uv.lock": "secret-pin\n" * 3, "logo": b"\0\1"},
        "Pin\n\nA long why.",
    )
    shop.write({"shop.py": AFTER + "print('uncommitted')\n"})
    before, rules = shop.snapshot(), shop.outside(RULES, ".toml")
    result = shop.cli(
        "classify",
        "--base",
        "HEAD~2",
        "--rules",
        rules,
        "--judge-cmd",
        shop.script(MODEL, str(shop.home)),
        "--json",
    )
    assert (result.code, result.json["verdict"]) == (2, "broken") and shop.snapshot() == before
    assert [(row["rule"], row["verdict"]) for row in result.json["rows"]] == [
        ("cents", "holds"),
        ("quiet", "holds"),
        ("typed", "broken"),
    ]
    prompts = [path.read_text() for path in shop.home.glob("*.prompt")]
    [start] = {prompt.rpartition("BEGIN RULE")[0] for prompt in prompts}
    assert len(prompts) == 3 and all(len(prompt) - len(start) < 200 for prompt in prompts)
    for shown in (
        "Add prices",
        "Pin\n\nA long why.",
        "+def total",
        "3 lines added, 0 removed",
        "(a binary file)",
    ):
        assert shown in start
    assert "secret-pin" not in start and "Start" not in start


def test_a_broken_rule_stands_but_nothing_holds_while_a_rule_has_no_answer(shop):
    args = ("classify", "--base", "HEAD~1", "--rules", shop.outside(RULES, ".toml"), "--judge-jobs", "1")
    with ModelServer(
        answer("broken", "\x1b[2J" + "x" * 9000),
        answer("maybe"),
        Reply(end="refusal"),
        answer("holds"),
        Reply(end="refusal"),
    ) as server:
        result = shop.cli(*args, "--json", env=server.env("anthropic"))
        assert shop.cli(*args, "--json", env=server.env("anthropic")).refused(
            "unjudged", "There is no answer for"
        )
    assert (result.code, result.json["verdict"]) == (2, "broken")
    assert [row["verdict"] for row in result.json["rows"]] == ["broken", None, None]
    assert len(result.json["rows"][0]["reason"]) == 500
    [start] = {request.marked for request in server.requests}
    assert start

    twice = '{"verdict": "broken", "verdict": "holds"}'
    with ModelServer(answer("broken", "\x1b[2J::error"), twice) as server:
        table = shop.cli(*args, env=server.env("openai")).out
    assert "\x1b" not in table and "2 rules got no verdict" in table
    assert shop.cli(*args, "--json").refused("no-judge", "Rules need a model")
    assert shop.cli(*args, "--json", "--judge", "offline").refused("no-judge", "Rules need a model")
    assert shop.cli(*args, "--json", "--judge-cmd", "cat", "--base", "HEAD").refused(
        "usage", "changes nothing"
    )


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('cents = "x"', "has no rules"),
        ('quiet = "x"\n[rules]\ncents = "x"', "`quiet` stands above"),
        ("[rules]\ncents = 3", "a sentence in quotes"),
        ('[rules]\nmoney.cents = "x"', "no dot"),
        ('[rules]\n"a,b" = "x"', "one word"),
        ('[rules]\na = "x"\na = "y"', "not valid TOML"),
        ('[rules]\na =\xa0"x"', "NO-BREAK SPACE"),
    ],
)
def test_a_bad_rules_file_is_told(tmp_path, text, phrase):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(CalibrationError, match=phrase):
        read_rules(Path("rules.toml"), tmp_path)


def test_only_confirmed_breaks_are_planted_and_each_rule_is_gated(shop):
    def edit(rule, original, mutated):
        return {"file": "shop.py", "line": 1, "original": original, "mutated": mutated, "category": rule}

    total, adult, label = "    amount = price + tax", "        return True", "    return name.title()"
    proposals = [
        edit("cents", total, "    amount = float(price) + tax"),
        edit("quiet", label, f"    print(name)\n{label}"),
        edit("quiet", adult, "        return age > 0"),
        edit("typed", adult, "        return age < 0"),
        edit("quiet", 'CURRENCY = "EUR"', 'CURRENCY = print("EUR")'),
    ]
    asked, suite = shop.home / "asked", shop.home / "suite.json"
    args = (
        *("plan", "--source", "rules", "--rules", shop.outside(RULES, ".toml"), "--json"),
        *("--planter-cmd", f"sh -c 'cat > {asked}; {shop.saying({'plants': proposals})}'"),
        *("--judge-cmd", shop.script(MODEL, str(shop.home))),
    )
    planned = shop.cli(*args, "--witness-cmd", "false", "--out", suite)
    plants = planned.json["cases"][0]["plants"]
    assert [(p["category"], p["source"], p["proof"]) for p in plants] == [
        ("rule:cents", "rules", "classified"),
        ("rule:quiet", "rules", "classified"),
    ]
    assert "holds without it ([]) and is broken with it" in plants[0]["evidence"]
    assert "Money is never a float." in plants[0]["defect"] and planned.json["schemaVersion"] == 3
    assert sorted(each["kind"] for each in planned.json["exclusions"]) == [
        "invalid",
        "unconfirmed",
        "unconfirmed",
    ]
    # The commit breaks `typed` already, so the planter is not asked for it.
    assert (
        "Every parameter" not in asked.read_text()
        and "got no plant, and so get no recall: typed" in planned.err
    )

    found = [{"file": "shop.py", "line": 18, "message": f"It should be `{total.strip()}`."}]
    gates = ("--min-category-recall", "rule:cents=1,rule:quiet=1")
    report = shop.run(found, "--suite", suite, *gates, plants=None).json
    assert [(gate["name"], gate["result"]) for gate in report["gates"][1:-1]] == [
        ("rule:cents recall", "pass"),
        ("rule:quiet recall", "fail"),
    ]
    assert shop.cli(*args, "--require-proof", "differs").refused("usage", "--require-proof")
    assert shop.cli(*args, "--categories", "rule:cent").refused("usage", "Did you mean `rule:cents`")


def test_a_rule_can_be_broken_with_no_change_of_behaviour(project):
    project.commit({"shop.py": BEFORE})
    project.commit({"shop.py": AFTER.replace("(price, tax)", "(price: int, tax: int)")})
    bare = {
        "file": "shop.py",
        "line": 17,
        "original": "def total(price: int, tax: int):",
        "category": "typed",
    }
    planter = project.saying({"plants": [{**bare, "mutated": "def total(price, tax):"}]})
    rules, judge = project.outside(RULES, ".toml"), project.script(MODEL, str(project.home))
    suite = project.cli(
        "plan",
        "--source",
        "rules",
        "--rules",
        rules,
        "--planter-cmd",
        planter,
        "--judge-cmd",
        judge,
        "--json",
    ).json
    assert [plant["category"] for plant in suite["cases"][0]["plants"]] == ["rule:typed"]
