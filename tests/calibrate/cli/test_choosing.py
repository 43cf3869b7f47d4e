"""Labels, `rank` and `pool`, from the command line."""

import json
import shlex

import pytest

from calibrate.models.identity import command_identity
from tests.project import AFTER, BEFORE, PLANTS, Project, fix_for

BOTH, ONE = [fix_for(plant) for plant in PLANTS], [fix_for(PLANTS[0])]


@pytest.mark.parametrize(
    "command",
    [
        "review prompt.md",
        "review --prompt=prompt.md",
        "review @prompt.md",
        """sh -c 'review "$(cat prompt.md)"'""",
    ],
)
def test_an_edited_prompt_is_a_new_reviewer(tmp_path, command):
    def known_as(prompt, folder):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "prompt.md").write_text(prompt)
        return command_identity(shlex.split(command), tmp_path / folder)

    assert known_as("Be brief.", "one") == known_as("Be brief.", "clone") != known_as("Be kind.", "edited")


def test_a_log_or_a_new_key_is_no_new_reviewer(tmp_path):
    def known_as(text):
        (tmp_path / "log").write_text(text)
        return command_identity(["sh", "-c", f"review --api-key {text} 2>> log"], tmp_path)

    assert known_as("first") == known_as("second")


def test_labels_name_runs_everywhere(shop):
    shop.write({"review-calibration.toml": 'label = "configured"'})
    first = shop.run(ONE, "--label", "a").json
    # A label wins over the end of an id, which this one is.
    twin = first["runId"][-4:]
    second = shop.run(BOTH, "--label", twin).json
    assert shop.run(ONE).json["label"] is None, "the config file's label is that of another command"

    compared = shop.cli("compare", "a", twin, "--json").json
    assert (compared["old"]["runId"], compared["new"]["runId"]) == (first["runId"], second["runId"])
    listed = shop.cli("runs", "list").out
    assert f"\na\n  {first['runId']}" in listed and f"[{first['reviewerId'][:6]}]" in listed

    out = shop.home / "ranking.json"
    ranked = shop.cli("rank", "a", twin, "--out", out)
    assert ranked.code == 0 and ranked.out.startswith(f"Choose {twin}: it caught 100%")
    assert [row["label"] for row in json.loads(out.read_text())["reviewers"]] == [twin, "a"]
    assert shop.cli("report", out).out.startswith("### Reviewer ranking: 2 reviewers")
    assert shop.cli("rank", out, "a", "--json").refused("bad-input", "is a ranking, not a report")
    assert shop.cli("rescore", "a", "--label", "renamed", "--json").json["label"] == "renamed"
    assert shop.run(ONE, "--label", "latest").refused("usage", "--label")


def test_two_repositories_are_pooled_with_their_own_decisions(shop, tmp_path_factory):
    other = Project(tmp_path_factory.mktemp("other").resolve())
    other.commit({"shop.py": BEFORE}, "Begin")
    other.commit({"shop.py": AFTER}, "Add prices")
    stray = {"file": "shop.py", "line": 30, "message": "A name may be empty."}
    other.cli("triage", "publish", other.run([*ONE, stray], "--label", "ours").json["findings"][1]["id"])
    theirs = shop.outside(other.cli("runs", "show", "--json").json)
    shop.run(BOTH, "--label", "ours", "--min-recall", "0.9")
    shop.write({"review-calibration-decisions.jsonl": ""})

    assert shop.cli("pool", "ours", theirs, "--json").refused("usage", "differ in --min-recall")
    out = shop.home / "pooled.json"
    args = ("pool", "ours", theirs, "--min-recall", "0.8", "--json")
    assert shop.cli(*args).refused("mismatch", "not of one reviewer")
    result = shop.cli(*args, "--label", "ours", "--out", out)
    assert (result.code, result.json["recall"], result.json["triagedPrecision"]) == (2, 0.75, 1.0)
    assert sorted(line["recall"] for line in result.json["perSuite"].values()) == [0.5, 1.0]
    assert shop.cli("runs", "show", out, "--json").json["triagedPrecision"] == 1.0
    assert shop.cli("rescore", out, "--json").refused("mismatch", "pool them again")
