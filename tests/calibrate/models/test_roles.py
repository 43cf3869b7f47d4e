"""One way to name a model, one identity and one cache, for every role."""

import json
import shutil
from pathlib import Path

import pytest
from pydantic import create_model

from calibrate.errors import CalibrationError
from calibrate.models.resolve import Models
from calibrate.reviewers.builtin.identity import address_variables
from calibrate.settings.options import ModelOptions, Options
from calibrate.settings.precedence import overridden
from calibrate.settings.roles import ASSESSOR, JUDGE, PLANTER, READER, ROLES, Role
from calibrate.store.runs import Store
from judges.chat import Question
from tests.model_server import ModelServer, verdict
from tests.project import PLANTS, fix_for

LOCAL = "http://127.0.0.1:9/v1"
QUESTION = Question("system", "user", {"type": "object"})
each_role = pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)


def model_for(role, cwd=Path(), store=None, **options):
    return Models(Options(**options), cwd, store).find(role)


@each_role
def test_the_shared_model_serves_a_role_that_names_none(role):
    shared = {"model": "openai:shared", "model_base_url": LOCAL}
    assert model_for(role) is None
    assert (info := model_for(role, **shared).info).model == "shared" and info.base_url == LOCAL
    assert model_for(role, **shared, **{role.option("cmd"): "cat"}).info.name == "command"
    own = model_for(role, **shared, **{role.name: "openai:own", role.option("base_url"): f"{LOCAL}/own"})
    assert (own.info.model, own.info.base_url) == ("own", f"{LOCAL}/own")


@each_role
def test_a_model_and_a_command_together_are_refused_and_a_flag_replaces_either(role):
    both = {role.name: "openai:x", role.option("cmd"): "cat"}
    with pytest.raises(CalibrationError, match=f"--{role.name}-cmd is a {role.name} of its own"):
        model_for(role, **both)
    for name, value in both.items():
        assert overridden(both, {name: value}) == {name: value}


def test_a_provider_alone_gives_each_role_the_model_of_its_tier(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
    names = [model_for(role, model="openai").info.model for role in (JUDGE, READER, ASSESSOR, PLANTER)]
    assert names[0] == names[1] != names[2] == names[3]


def test_a_new_role_needs_only_its_entry(tmp_path):
    role = Role("critic", "criticises")
    options = create_model("More", __base__=ModelOptions, **role.fields())
    with ModelServer("{}") as server:
        given = options(critic="openai:x", critic_base_url=server.openai_url, critic_max_tokens=77)
        for _ in range(2):
            model = Models(given, tmp_path, Store(tmp_path)).require(role)
            assert model.ask(QUESTION, json.loads)[0] == {}
    assert [request.body["max_tokens"] for request in server.requests] == [77]
    assert model.usage(0).cached == 1 and model.info.identity


def test_the_identity_holds_all_that_changes_an_answer_and_nothing_else(monkeypatch):
    def identity(url="http://127.0.0.1:1/v1", key="one-key", prompt="1", **options):
        monkeypatch.setenv("OPENAI_API_KEY", key)
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        return model_for(JUDGE, **{"judge": "openai:a", **options}).with_prompt(prompt).identity

    others = [
        identity(url=LOCAL),
        identity(judge="openai:b"),
        identity(judge_effort="high"),
        identity(prompt="2"),
    ]
    assert len({identity(), *others}) == 5
    assert identity() == identity(key="other-key", judge_timeout=5, judge_max_tokens=9)
    assert identity(judge_base_url=f"{LOCAL}/") == identity(url=LOCAL)


def test_a_command_is_known_by_its_script_and_settings_wherever_it_lies(tmp_path, monkeypatch):
    def identity(folder, code="print(1)", setting="small", key="sk-" + "a" * 20):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "judge.py").write_text(code)
        monkeypatch.setenv("JUDGE_SIZE", setting)
        monkeypatch.setenv("JUDGE_KEY", key)
        options = {"judge_cmd": "python3 judge.py", "judge_env": "JUDGE_SIZE,JUDGE_KEY"}
        return model_for(JUDGE, tmp_path / folder, **options).info.identity

    assert identity("a") == identity("b", key="sk-" + "b" * 20)
    assert len({identity("a"), identity("a", code="print(2)"), identity("a", setting="large")}) == 3


def test_the_built_in_reviewer_is_another_at_another_address(monkeypatch):
    argv = ["/bin/review-calibration", "review", "--base", "{base}", "--model", "openai:x"]
    assert address_variables(argv) == {}
    monkeypatch.setenv("OPENAI_BASE_URL", LOCAL)
    assert address_variables(argv) == {"OPENAI_BASE_URL": LOCAL}
    assert address_variables(["codex", "review", "--model", "openai"]) == {}


def judging(lenient):
    def answer(request):
        return verdict("```diff" in request.prompt or (lenient and "Wrong." in request.prompt))

    return ModelServer(answer)


def test_another_servers_verdicts_are_neither_reused_nor_compared(shop):
    said = [fix_for(plant, message="Wrong.") for plant in PLANTS]
    for label, lenient in (("old", True), ("new", False)):
        with judging(lenient) as server:
            args = ("--judge", "openai:x", "--label", label)
            assert shop.run(said, *args, env=server.env("openai")).json["recall"] == lenient
    assert shop.cli("compare", "old", "new", "--json").refused("mismatch", "differ in judge")


def test_a_model_that_is_named_to_rescore_replaces_the_runs_judge(shop):
    shop.run([fix_for(plant, message="Wrong.") for plant in PLANTS])
    with judging(True) as server:
        args = ("--model", "openai:x", "--model-base-url", server.openai_url)
        report = shop.cli("rescore", "latest", *args, "--json").json
    assert (report["judge"]["model"], report["recall"]) == ("x", 1)


CLEAN = "print(json.dumps(dict(reviewed=True, verdict=[dict(first=1, last=1)], findings=[])))"


def test_shards_of_two_readers_or_two_reviewers_are_not_merged(shop):
    prompt = shop.home / "prompt.txt"

    def shard(number, text, *args):
        prompt.write_text(text)
        out = shop.home / f"shard{len(list(shop.home.iterdir()))}.json"
        shop.run(f"cat {prompt}", "--repeats", 2, "--shard", f"{number}/2", "--out", out, *args)
        return out

    first = shard(1, "LGTM")
    assert shop.cli("merge", first, shard(2, "LGTM"), "--json").json["total"] == 4
    other_reader = shard(2, "LGTM", "--reader-cmd", shop.script(CLEAN))
    assert shop.cli("merge", first, other_reader, "--json").refused("mismatch", "its reader differs")
    assert shop.cli("merge", first, shard(2, "[]"), "--json").refused("mismatch", "its reviewer")


def test_a_resumed_run_has_one_reviewer_and_one_reader(shop):
    said = shop.home / "said.json"
    envelope = {"type": "result", "result": "shop.py:7: The age check is off by one.", "total_cost_usd": 1}
    said.write_text(json.dumps(envelope))
    assert shop.run(f"cat {said}", "--repeats", 2, "--max-cost", 1).refused("cost-limit")
    shutil.copy(said, shop.home / "before.json")
    said.write_text("[]")
    resume = ("run", "--resume", "latest", "--max-cost", 9, "--json")
    assert shop.cli(*resume).refused("mismatch", "The reviewer has changed")
    shutil.copy(shop.home / "before.json", said)
    report = shop.cli(*resume, "--reader-cmd", shop.script(CLEAN)).json
    assert report["findings"] == [] and len({review["reader"] for review in report["reviews"]}) == 1
