"""Waiting for a provider, on a clock that only the waits move."""

import json
import os
import threading
from types import SimpleNamespace

import pytest

from calibrate.models.providers import connect, pacing, resolve
from calibrate.models.providers.limits import RateLimited
from calibrate.models.providers.pace import Pace
from calibrate.models.resolve import Models
from calibrate.settings.options import Options
from calibrate.settings.roles import JUDGE
from calibrate.system import process
from calibrate.system.pool import parallel
from judges.chat import Answer, NoAnswer, Question
from tests.model_server import ModelServer, Reply

QUESTION = Question("system", "user", {"type": "object"})


@pytest.fixture
def waits(monkeypatch):
    made = []
    monkeypatch.setattr(pacing, "pause", made.append)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: sum(made)))
    return made


def after(value, status=429):
    return Reply(status=status, headers={"Retry-After": value})


def googles(quota, wrap=lambda body: [body]):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProject"}]}, {"retryDelay": "45.5s"}]
    body = json.dumps(wrap({"error": {"code": 429, "details": details}}))
    return Reply(status=429, raw=body.encode(), headers={"Retry-After": ""})


@pytest.mark.parametrize(
    ("provider", "refusals", "expected"),
    [
        ("gemini", [googles("PerMinute")], [45.5]),
        ("gemini", [googles("PerMinute", dict)], [45.5]),
        ("openai", [after("200"), after("30")], [200, 30]),
        ("anthropic", [after("200"), after("7", 529)], [200, 7]),
        ("bedrock:m", [after(""), after("nan"), after("Mon, 01 Jan 2001 00:00:00 GMT")], [2, 4, 8]),
    ],
)
def test_a_limit_is_waited_out_with_a_note(provider, refusals, expected, waits, monkeypatch, tmp_path):
    notes = []
    with ModelServer(*refusals, "{}") as server:
        for name, value in server.env(provider.partition(":")[0]).items():
            monkeypatch.setenv(name, value)
        models = Models(Options(model=provider), tmp_path, None, SimpleNamespace(note=notes.append))
        assert models.require(JUDGE).chat(QUESTION).text == "{}"
    assert waits == expected and len(server.requests) == len(refusals) + 1
    assert all(f"Waiting {wait:.0f} s" in note for wait, note in zip(waits, notes, strict=True))


@pytest.mark.parametrize(
    ("reply", "cause", "expected"),
    [
        (googles("PerDay"), "daily quota", []),
        (after("Fri, 01 Jan 2100 00:00:00 GMT"), "600 s", []),
        (after("250"), "600 s", [250, 250]),
    ],
)
def test_a_limit_that_lasts_ends_all_calls(reply, cause, expected, waits):
    with ModelServer(reply) as server, pytest.raises(NoAnswer, match=cause) as caught:
        connect(resolve("gemini", env=server.env("gemini")))(QUESTION)
    assert caught.value.fatal and waits == expected


def test_only_waits_with_no_answer_between_them_count_and_processes_share_them(waits, tmp_path):
    def caller(name, *outcomes):
        def chat(_question, left=list(outcomes)):  # noqa: B006
            if isinstance(outcome := left.pop(0)(), Answer):
                return outcome
            raise RateLimited("limited", 100)

        return pacing.PacedChat(chat, "m", print, Pace(tmp_path / "pace.json", name))

    def answer():
        return Answer("{}")

    def overtaken():
        with Pace(tmp_path / "pace.json").changed() as traffic:
            traffic.at_once = 2
        caller("other", answer)(QUESTION)

    assert caller("unlucky", *[overtaken] * 12, answer)(QUESTION) and waits == [100] * 12
    for name in ("first", "second"):
        with pytest.raises(NoAnswer, match="outlasts"):
            caller(name, *[list] * 7)(QUESTION)
        assert waits == [100] * 18


def test_a_reviews_clock_stops_while_it_only_waits_and_a_killed_one_gives_up_its_place(tmp_path):
    killed, waiting = (Pace(tmp_path / "pace.json", name) for name in ("killed", "waiting"))
    with killed.changed() as traffic:
        traffic.at_once, traffic.running, traffic.queued = 1, ["killed"], ["killed", "waiting"]
    ends = [
        process.run(["sleep", seconds], cwd=tmp_path, env=os.environ, timeout=0.01, is_held=pace.is_held)
        for pace, seconds in ((killed, "100"), (waiting, "0.3"))
    ]
    assert [each.ending for each in ends] == ["timed-out", "exited"] and ends[1].seconds == 0
    assert not waiting.read().has_room(0)
    killed.leave()
    assert waiting.read().has_room(0) and waiting.is_held()


def test_fewer_calls_run_at_once_after_a_limit():
    together, lock, running, beside = threading.Barrier(8), threading.Lock(), [], []

    def chat(_question):
        with lock:
            running.append(1)
            beside.append(len(running))
            is_first_round = len(beside) <= 8
        if is_first_round:
            together.wait()
        threading.Event().wait(0.05)
        running.pop()
        if is_first_round:
            raise RateLimited("limited", 0.2)
        return Answer("{}")

    assert parallel(pacing.PacedChat(chat, "m", print, Pace()), [QUESTION] * 8, 8) == [Answer("{}")] * 8
    assert max(beside[8:]) <= 5


def test_a_wait_ends_when_the_run_does():
    waiting = threading.Event()

    def limited(_question):
        raise RateLimited("limited", 500)

    def stop(_question):
        waiting.wait()
        raise LookupError

    chat = pacing.PacedChat(limited, "m", lambda _note: waiting.set(), Pace())
    with pytest.raises(LookupError):
        parallel(lambda work: work(QUESTION), [chat, stop], 2)
