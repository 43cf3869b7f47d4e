import asyncio
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from judges.chat import Answer, NoAnswer, Question, Tokens
from judges.model import ModelJudge
from judges.providers import NoProvider, connect, family, resolve
from judges.verdict import Claim, Defect, Unjudged
from tests.model_server import ModelServer, Reply, verdict

QUESTION = Question("system text", "user text é", {"type": "object"})
DEFECT = Defect("a.py", 1, "a < b", "a <= b", "The bound moved.")
KEY = "secret-key-123"
every_provider = pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini", "compatible"])


def chat_with(server, provider, **limits):
    if provider == "compatible":
        env = {"REVIEW_CALIBRATION_API_KEY": KEY}
        return connect(resolve("openai:qwen3:4b", base_url=server.openai_url, env=env), **limits)
    return connect(resolve(provider, env=server.env(provider, KEY)), **limits)


@every_provider
def test_an_answer_comes_back_with_its_tokens(provider):
    with ModelServer("{}") as server:
        assert chat_with(server, provider)(QUESTION) == Answer("{}", Tokens(100, 10))
    [request] = server.requests
    assert request.prompt == QUESTION.user
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert (
        set(request.body) - {"model", "messages"}
        == {
            "anthropic": {"system", "max_tokens", "output_config"},
            "openai": {"response_format", "max_completion_tokens", "reasoning_effort"},
            "gemini": {"response_format", "max_tokens", "reasoning_effort"},
            "compatible": {"response_format", "max_tokens"},
        }[provider]
    )
    shape = (
        request.body.get("output_config", {}).get("format") or request.body["response_format"]["json_schema"]
    )
    assert shape["schema"] == QUESTION.schema


@every_provider
@pytest.mark.parametrize(
    ("reply", "cause", "fatal", "requests"),
    [
        (Reply('{"match": true}', end="refusal"), "refused to answer", False, 1),
        (Reply('{"match": true}', end="cut"), "cut off", False, 1),
        (Reply(""), "empty answer", False, 1),
        (Reply(status=429), "rate limited", False, 3),
        (Reply(status=500), "HTTP 500", False, 3),
        (Reply(f"Bad key {KEY}", status=401), "refused the key.*_API_KEY", True, 1),
        (Reply("API key not valid", status=400), "refused the key", True, 1),
        (Reply("Prompt too long", status=400), "Prompt too long", False, 1),
        (Reply(status=404), "not found", True, 1),
        (Reply(raw=b"<html>"), "no readable reply", False, 1),
        (Reply(raw=b"{}"), "no answer|cut off", False, 1),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(provider, reply, cause, fatal, requests):
    with ModelServer(reply) as server, pytest.raises(NoAnswer, match=cause) as caught:
        chat_with(server, provider)(QUESTION)
    assert (caught.value.fatal, len(server.requests)) == (fatal, requests)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


@every_provider
@pytest.mark.parametrize(
    "reply", [Reply(hang=True), Reply(drip=True), Reply(status=429, headers={"Retry-After": "100"})]
)
def test_no_server_can_hold_a_call(provider, reply):
    with ModelServer(reply) as server, pytest.raises(NoAnswer, match="timed out"):
        chat_with(server, provider, timeout=0.1, retries=1)(QUESTION)


@every_provider
def test_a_rate_limit_is_retried(provider):
    with ModelServer(Reply(status=429), "{}") as server:
        assert chat_with(server, provider)(QUESTION).text == "{}"


@every_provider
def test_a_redirect_is_not_followed(provider):
    with ModelServer("{}") as other:
        moved = Reply(status=307, headers={"Location": f"{other.url}/v1/messages"})
        with ModelServer(moved) as server, pytest.raises(NoAnswer, match="redirects"):
            chat_with(server, provider)(QUESTION)
    assert other.requests == []


def test_a_server_that_has_stopped_cannot_be_reached():
    with ModelServer("{}") as server:
        chat = chat_with(server, "compatible", retries=0)
    with pytest.raises(NoAnswer, match="cannot be reached"):
        chat(QUESTION)


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini", "compatible"])
def test_nothing_of_one_provider_goes_to_another(provider, monkeypatch):
    with ModelServer("{}") as server, ModelServer("{}") as other:
        env = {}
        for name in ("anthropic", "openai", "gemini"):
            env |= (server if name == provider else other).env(name, f"of-{name}")
        env |= {
            "OPENAI_ORG_ID": "of-openai",
            "OPENAI_PROJECT_ID": "of-openai",
            "OPENAI_ADMIN_KEY": "of-openai",
            "OPENAI_CUSTOM_HEADERS": "X-Team: of-openai\nAuthorization: Bearer of-openai",
            "ANTHROPIC_CUSTOM_HEADERS": "X-Team: of-anthropic",
        }
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        spec, url = ("openai:local", server.openai_url) if provider == "compatible" else (provider, None)
        connect(resolve(spec, base_url=url, env=env))(QUESTION)
    owners = {name for name in ("anthropic", "openai", "gemini") if f"of-{name}" in str(server.requests)}
    assert owners == {provider} - {"compatible"}
    assert other.requests == []


def test_a_chat_works_inside_an_event_loop():
    async def ask(chat):
        return chat(QUESTION).text

    with ModelServer("<think>hm</think>{}") as server:
        assert asyncio.run(ask(chat_with(server, "compatible"))) == "{}"


def test_the_judge_counts_calls_and_tokens_across_threads():
    with ModelServer(Reply(end="refusal"), verdict(True)) as server, ThreadPoolExecutor(4) as pool:
        judge = ModelJudge(chat_with(server, "anthropic"))
        with pytest.raises(Unjudged, match="refused"):
            judge(DEFECT, Claim("x"))
        assert all(pool.map(lambda _: judge(DEFECT, Claim("\ud800")).match, range(8)))
    assert (judge.chat.calls, judge.chat.tokens) == (9, Tokens(900, 90))


def test_the_judge_stops_calling_after_a_fatal_failure():
    with ModelServer(Reply(status=401), verdict(True)) as server:
        judge = ModelJudge(chat_with(server, "openai"))
        for _ in range(3):
            with pytest.raises(Unjudged, match="OPENAI_API_KEY"):
                judge(DEFECT, Claim("x"))
    assert judge.chat.calls == len(server.requests) == 1


def test_the_first_key_chooses_and_empty_variables_are_unset():
    env = {"ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "", "GEMINI_API_KEY": "g"}
    endpoint = resolve(None, tier="mid", env=env)
    assert (endpoint.provider, endpoint.model) == ("openai", "gpt-6.2-sol")
    assert endpoint.base_url == "https://api.openai.com/v1"
    assert KEY not in repr(endpoint)
    assert resolve("openai:ft:a:b", env=env).model == "ft:a:b"


@pytest.mark.parametrize(
    ("spec", "options", "cause"),
    [
        (None, {}, "ANTHROPIC_API_KEY.*OPENAI_API_KEY.*GEMINI_API_KEY"),
        ("claude", {}, "Unknown provider 'claude'.*anthropic"),
        ("gemini", {"env": {"OPENAI_API_KEY": KEY}}, "set GEMINI_API_KEY"),
        ("openai:", {}, "No model"),
        ("openai", {"tier": "best"}, "cheap, mid, frontier"),
        ("anthropic", {"base_url": "http://localhost"}, "ANTHROPIC_BASE_URL"),
        ("openai:m", {"base_url": "localhost:8080"}, "not an http"),
        ("openai:m", {"base_url": f"http://me:{KEY}@localhost"}, "password"),
        ("openai", {"env": {"OPENAI_API_KEY": f"{KEY}\nx"}}, "line break"),
    ],
)
def test_a_bad_choice_is_explained(spec, options, cause):
    with pytest.raises(NoProvider, match=cause) as caught:
        resolve(spec, **{"env": {}, **options})
    assert KEY not in str(caught.value)


def test_families():
    expected = {
        "claude": "anthropic",
        "openai:claude-haiku-5-5": "anthropic",
        "Codex": "openai",
        "gpt-6-luna": "openai",
        "o4-mini": "openai",
        "google": "gemini",
        "openai:qwen3:4b": "qwen",
        "ollama": None,
        "octopus": None,
    }
    assert {name: family(name) for name in expected} == expected


def test_no_sdk_is_imported_before_the_first_question():
    code = (
        "import sys; from judges.providers import *;"
        "[connect(resolve(name, env={name.upper() + '_API_KEY': 'k'})) for name in PROVIDERS];"
        "assert not {'anthropic', 'openai'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
