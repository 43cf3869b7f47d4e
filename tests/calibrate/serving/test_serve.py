"""`serve`: over stdio with the SDK's client, and its answers in process."""

import asyncio
import json
import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.cli import dispatch
from calibrate.errors import CalibrationError
from calibrate.schema.review import Assessment
from calibrate.serving.answers import Answers
from calibrate.serving.paging import ROOM, as_text, page
from calibrate.store.runs import Store
from calibrate.store.shared_runs_sync import RecordLink
from tests import made
from tests.project import COMMAND
from tests.recorded import dated, new_remote, push_from_elsewhere, run_id


def test_a_client_drives_it_and_sees_a_second_push(shop):
    from mcp import Client, StdioServerParameters

    remote = new_remote(shop)
    first = push_from_elsewhere(shop, remote, dated(1))
    outside = shop.outside(dated(9).model_dump_json())
    start = StdioServerParameters(
        command=COMMAND, args=["serve", "--record", remote], cwd=shop.root, env=dict(os.environ)
    )

    async def drive():
        async with Client(start) as client:

            async def ask(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                answer = json.loads(result.content[0].text)
                assert result.is_error == ("error" in answer)
                return answer

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"list_runs", "read_run", "search", "misses", "status", "sync"}
            assert (await ask("status"))["record"]["commit"] == first
            second = push_from_elsewhere(shop, remote, dated(2))
            listed = await ask("list_runs", limit=1)
            assert (listed["record"]["commit"], listed["runs"][0]["runId"]) == (second, run_id(2))
            assert listed["truncated"] and "offset=1" in listed["more"]
            assert [miss["id"] for miss in (await ask("misses"))["misses"]] == ["p20"]
            for name in (outside, "..", f"../runs/{run_id(1)}", ""):
                assert "never read" in (await ask("read_run", run=name))["error"]["message"]
            assert (await ask("search", phrase=" \n"))["error"]["code"] == "usage"

            os.rename(remote, f"{remote}.away")
            found = await ask("search", phrase="a slip")
            assert len(found["matches"]) == 4 and found["record"]["lastError"]
            os.rename(f"{remote}.away", remote)
            assert (await ask("sync"))["record"]["lastError"] is None

    asyncio.run(asyncio.wait_for(drive(), 120))


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert dispatch(["serve"]) == 1
    out, err = capsys.readouterr()
    assert out == "" and "`mcp` extra" in err


def test_a_clone_with_only_the_record_keeps_held_out_answers_back(shop):
    secret = made.plant(50, "SECRET-kind", function="kept", defect="SECRET defect", fixed_by="f" * 40)
    later_fix = Assessment(verdict="valid", evidence="later-fix", fixed_by="f" * 40, reason="SECRET fix")
    held = made.review([secret], [made.finding(50, "SECRET catch", p50=True)], case=1, commit="c1")
    tuning = made.review(
        [made.plant(10, function="open", defect="An open defect")],
        [
            made.finding(10, "An open remark", p10=False),
            made.finding(50, "SECRET bug, seen in passing"),
            made.finding(11, "SECRET bug next door", p10=False).model_copy(update={"assessment": later_fix}),
        ],
    )
    remote, store = new_remote(shop), Store(shop.home / "store")
    push_from_elsewhere(
        shop,
        remote,
        dated(1, made.report_of([held], ["SECRET warning"]), part="holdout"),
        dated(2, made.report_of([tuning]), part="tune"),
        dated(3, made.report_of([tuning, held], ["SECRET warning"])),
    )
    store.new_run(run_id(4)).directory.mkdir(parents=True)
    store.new_run(run_id(4)).report_path.write_text('{"error": {"message": "SECRET"}}')
    answers = Answers(store, RecordLink.to(remote, store.record, shop.root), None)
    said = [answers.list_runs("", 0, 9)]
    answers = Answers(store, None, None)

    def ask(question, *args):
        try:
            said.append(question(*args, 0, 50))
        except CalibrationError as error:
            said.append({"error": error.message})
        return said[-1]

    for day in (1, 2, 3, 4):
        for section, item in (("plants", None), ("findings", None), ("plants", "p50")):
            ask(answers.read_run, run_id(day), section, item)
        ask(answers.misses, run_id(day), None)
    assert ask(answers.search, "secret") == ask(answers.search, "no such words")
    assert {hit["run"] for hit in ask(answers.search, "open remark")["matches"]} == {run_id(2), run_id(3)}
    assert "held-out" in ask(answers.misses, run_id(1), None)["error"]
    assert ask(answers.read_run, run_id(1), "plants", None)["run"]["recall"] == 1
    assert ask(answers.misses, run_id(3), None)["misses"][0]["defect"] == "An open defect"
    assert not any(word in as_text(said) for word in ("SECRET", "p50", "--force"))


def test_a_long_finding_is_cut_and_can_be_had_whole(tmp_path):
    text, store = 'a "long"\\\n' * 5000, Store(tmp_path)
    store.keep_derived(dated(1, made.report_of([made.review([made.plant(1)], [made.finding(90, text)])])))
    answers = Answers(store, None, None)
    first = answers.read_run("latest", "findings", None, 0, 20)
    assert first["truncated"] and "`item`" in first["more"]
    whole, offset = "", 0
    while offset is not None:
        part = answers.read_run("latest", "findings", first["findings"][0]["id"], offset, 20)
        assert len(as_text(part)) <= ROOM
        whole, offset = whole + part["text"], part["nextOffset"]
    assert json.loads(whole)[0]["text"] == text
    with pytest.raises(CalibrationError, match="no record"):
        answers.sync()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from('a"\0é'), st.integers(0, 9000), st.integers(0, 40)), max_size=12))
def test_pages_are_bounded_and_lose_no_item(shapes):
    items = [
        {"id": n, "text": c * size, "also": [c * size] * many} for n, (c, size, many) in enumerate(shapes)
    ]
    seen, offset = [], 0
    while offset is not None:
        answer = page(dict(zip("abcde", items, strict=False)), "items", items, offset, 5)
        assert len(as_text(answer)) <= ROOM
        assert answer["truncated"] or answer["items"] == items[offset:]
        seen, offset = seen + [item["id"] for item in answer["items"]], answer["nextOffset"]
    assert seen == list(range(len(items)))
