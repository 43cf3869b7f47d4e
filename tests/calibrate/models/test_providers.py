import asyncio
import json
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest

from calibrate.models.providers import NoProvider, connect, family, resolve
from judges.chat import Answer, NoAnswer, Question, Tokens
from judges.prompt import question, read_verdict
from judges.verdict import Claim, Defect
from tests.made import model_of
from tests.model_server import ModelServer, Reply, verdict

QUESTION = Question("system text", "user text é", {"type": "object"})
DEFECT = Defect("a.py", 1, "a < b", "a <= b", "The bound moved.")
KEY = "secret-key-123"
HEADERS = "REVIEW_CALIBRATION_SECRET_HEADERS"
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
        (Reply(status=429), "rate limited", True, 9),
        (Reply("Request too large for m", status=429), "too large", False, 1),
        (Reply(status=500), "HTTP 500", False, 3),
        (Reply(f"Bad key {KEY}", status=401), "refused the key.*_API_KEY", True, 1),
        (Reply("API key not valid", status=400), "refused the key", True, 1),
        (Reply("Prompt too long", status=400), "Prompt too long", False, 1),
        (Reply("Your credit balance is too low", status=400), "no credit", True, 1),
        (Reply("This organization has been disabled", status=400), "disabled", True, 1),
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
    "reply", [Reply(hang=True), Reply(drip=True), Reply(status=500, headers={"Retry-After": "100"})]
)
def test_no_server_can_hold_a_call(provider, reply):
    with ModelServer(reply) as server, pytest.raises(NoAnswer, match="timed out"):
        chat_with(server, provider, timeout=0.1, retries=1)(QUESTION)


@every_provider
def test_a_rate_limit_is_retried(provider):
    with ModelServer(Reply(status=429), "{}") as server:
        assert chat_with(server, provider)(QUESTION).text == "{}"


@pytest.mark.parametrize("provider", ["gemini", "compatible"])
def test_thinking_that_only_the_total_counts_is_output(provider):
    choices = [{"message": {"content": "{}"}, "finish_reason": "stop"}]
    for total, output in ((400, 300), (110, 10), (None, 10)):
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": total}
        with ModelServer(Reply(raw=json.dumps({"choices": choices, "usage": usage}).encode())) as server:
            assert chat_with(server, provider)(QUESTION).tokens == Tokens(100, output)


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
            HEADERS: "X-Gateway: of-compatible",
        }
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        spec, url = ("openai:local", server.openai_url) if provider == "compatible" else (provider, None)
        connect(resolve(spec, base_url=url, env=env))(QUESTION)
    owners = {name for name in ("anthropic", "openai", "gemini") if f"of-{name}" in str(server.requests)}
    assert owners == {provider} - {"compatible"}
    assert ("of-compatible" in str(server.requests)) == (provider == "compatible")
    assert other.requests == []


def rejecting(complaints):
    """A server that answers 400 to a request that holds one of these keys."""

    def reply(request):
        fields = {*request.body, *request.body.get("output_config", ())}
        return next((Reply(text, status=400) for key, text in complaints.items() if key in fields), "{}")

    return ModelServer(reply)


@pytest.mark.parametrize("path", ["", "/chat/completions"])
def test_azure_gets_its_version_its_key_header_and_its_name_for_the_cap(path):
    with rejecting({"max_tokens": "Unsupported parameter: 'max_tokens'"}) as server:
        url = f"{server.url}/openai/deployments/judge{path}?api-version=2025-04-01-preview"
        chat = connect(resolve("openai:judge", base_url=url, env={"REVIEW_CALIBRATION_API_KEY": KEY}))
        assert [chat(QUESTION).text, chat(QUESTION).text] == ["{}", "{}"]
    assert [request.body.get("max_completion_tokens") for request in server.requests] == [
        None,
        QUESTION.max_tokens,
        QUESTION.max_tokens,
    ]
    assert {(request.path, request.headers["api-key"]) for request in server.requests} == {
        ("/openai/deployments/judge/chat/completions?api-version=2025-04-01-preview", KEY)
    }


@every_provider
def test_a_gateway_gets_its_headers_and_no_message_shows_them(provider):
    variable = HEADERS if provider == "compatible" else f"{provider.upper()}_CUSTOM_HEADERS"
    with ModelServer(Reply("gate-pass-1 has expired", status=403)) as server:
        env = {**server.env(provider), variable: "X-Gate: Bearer gate-pass-1\r\n\nX-Team: a:b"}
        spec, url = ("openai:m", server.openai_url) if provider == "compatible" else (provider, None)
        endpoint = resolve(spec, base_url=url, env=env)
        with pytest.raises(NoAnswer, match="has expired") as caught:
            connect(endpoint)(QUESTION)
    [request] = server.requests
    assert (request.headers["x-gate"], request.headers["x-team"]) == ("Bearer gate-pass-1", "a:b")
    assert "gate-pass-1" not in f"{caught.value} {endpoint}"


@pytest.mark.parametrize(
    ("cloud", "path"),
    [
        ("bedrock", "/model/claude-v1:0/invoke"),
        (
            "vertex",
            "/v1/projects/shop/locations/europe-west1/publishers/anthropic/models/claude-v1:0:rawPredict",
        ),
    ],
)
def test_a_cloud_is_reached_with_its_own_token(cloud, path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "of-anthropic")
    with ModelServer("{}") as server:
        chat = connect(resolve(f"{cloud}:claude-v1:0", env=server.env(cloud, KEY)))
        assert chat(QUESTION) == Answer("{}", Tokens(100, 10))
    [request] = server.requests
    assert (unquote(request.path), request.headers["authorization"]) == (path, f"Bearer {KEY}")
    assert "of-anthropic" not in str(request)


@pytest.mark.parametrize(
    ("provider", "complaints", "kept"),
    [
        ("compatible", {"response_format": "This response_format type is unavailable"}, {"max_tokens"}),
        ("gemini", {"reasoning_effort": "Unknown: reasoning_effort"}, {"max_tokens", "response_format"}),
        (
            "openai",
            {"max_completion_tokens": "Unknown: max_completion_tokens", "response_format": "No json_schema"},
            {"max_tokens", "reasoning_effort"},
        ),
        ("anthropic", {"effort": "output_config.effort: not supported"}, {"max_tokens", "format"}),
        ("anthropic", {"format": "output_config.format: not permitted"}, {"max_tokens", "effort"}),
    ],
)
def test_a_rejected_parameter_is_changed_once_and_remembered(provider, complaints, kept):
    with rejecting(complaints) as server:
        chat = chat_with(server, provider)
        assert [chat(QUESTION).text, chat(QUESTION).text] == ["{}", "{}"]
    assert len(server.requests) == len(complaints) + 2
    body = server.requests[-1].body
    assert {*body, *body.get("output_config", ())} - {"model", "messages", "system", "output_config"} == kept


def test_a_server_that_takes_no_output_config_at_all():
    with rejecting({"output_config": "output_config: Extra inputs are not permitted"}) as server:
        assert chat_with(server, "anthropic")(QUESTION).text == "{}"


def test_a_change_that_does_not_help_shows_the_first_complaint_and_is_forgotten():
    replies = (
        Reply("max_tokens is too large", status=400),
        Reply("No max_completion_tokens", status=400),
        "{}",
    )
    with ModelServer(*replies) as server:
        chat = chat_with(server, "compatible")
        with pytest.raises(NoAnswer, match="too large"):
            chat(QUESTION)
        chat(QUESTION)
    assert "max_tokens" in server.requests[2].body


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_an_effort_that_the_user_chose_is_never_dropped(provider):
    complaints = {"effort": "No effort here", "reasoning_effort": "No effort here"}
    with rejecting(complaints) as server, pytest.raises(NoAnswer, match="No effort here") as caught:
        connect(resolve(provider, effort="high", env=server.env(provider)))(QUESTION)
    assert caught.value.fatal and len(server.requests) == 1


@pytest.mark.parametrize(("said", "fatal"), [("Odd.", False), ("Your credit balance is too low", True)])
def test_once_a_server_has_answered_only_a_lack_of_credit_makes_a_400_final(said, fatal):
    with ModelServer("{}", Reply(said, status=400)) as server:
        chat = chat_with(server, "anthropic")
        chat(QUESTION)
        with pytest.raises(NoAnswer) as caught:
            chat(QUESTION)
    assert caught.value.fatal == fatal


LONG = Question("Review.", "total = price * count\n" * 1000, {"type": "object"})


@every_provider
@pytest.mark.parametrize(("question", "read"), [(LONG, 2050), (Question("", "word " * 200, {}), 4)])
def test_a_prompt_that_the_server_cut_is_a_failed_call(provider, question, read):
    with (
        ModelServer(Reply("{}", tokens=(read, 1))) as server,
        pytest.raises(NoAnswer, match=r"cut the prompt.*context length") as caught,
    ):
        chat_with(server, provider)(question)
    assert (caught.value.fatal, caught.value.tokens) == (False, Tokens(2 * read, 2))


@pytest.mark.parametrize("read", [None, 0, 5000])
def test_a_full_count_or_none_is_no_cut(read):
    with ModelServer(Reply("{}", tokens=(read, 1))) as server:
        assert chat_with(server, "compatible")(LONG).text == "{}"
    assert len(server.requests) == 1


def test_a_count_that_leaves_cached_tokens_out_is_no_cut():
    seen = []

    def caching(request):
        seen.append(request.body["messages"][0]["content"][:16])
        return Reply("{}", tokens=(1 if seen.count(seen[-1]) > 1 else 6000, 1))

    with ModelServer(caching) as server:
        chat = chat_with(server, "compatible")
        assert [chat(LONG).tokens.input for _ in range(3)] == [6000, 6001, 6000]


def test_a_chat_works_inside_an_event_loop():
    async def ask(chat):
        return chat(QUESTION).text

    with ModelServer("{}") as server:
        assert asyncio.run(ask(chat_with(server, "compatible"))) == "{}"


def test_a_model_counts_calls_and_tokens_across_threads():
    with ModelServer(Reply(end="refusal"), verdict(True)) as server, ThreadPoolExecutor(4) as pool:
        model, asked = model_of(chat_with(server, "anthropic")), question(DEFECT, Claim("\ud800"))
        with pytest.raises(NoAnswer, match="refused"):
            model.ask(asked, read_verdict)
        assert all(pool.map(lambda _: model.ask(asked, read_verdict, cached=False)[0].match, range(8)))
    assert (model.chat.calls, model.chat.tokens) == (9, Tokens(900, 90))


def test_a_model_is_not_called_after_a_fatal_failure():
    with ModelServer(Reply(status=401), verdict(True)) as server:
        model = model_of(chat_with(server, "openai"))
        for _ in range(3):
            with pytest.raises(NoAnswer, match="OPENAI_API_KEY"):
                model.ask(question(DEFECT, Claim("x")), read_verdict)
    assert model.chat.calls == len(server.requests) == 1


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
        ("openai:m", {"base_url": f"http://localhost?api-version=1&key={KEY}"}, "query"),
        ("openai:m", {"base_url": "http://localhost", "env": {HEADERS: KEY}}, "one header a line"),
        ("bedrock", {"env": {"AWS_BEARER_TOKEN_BEDROCK": KEY}}, "bedrock:MODEL"),
        ("bedrock:m", {"env": {"AWS_BEARER_TOKEN_BEDROCK": KEY}}, "AWS_REGION"),
        ("vertex:m", {"env": {"VERTEX_ACCESS_TOKEN": KEY, "CLOUD_ML_REGION": "eu"}}, "PROJECT_ID"),
        (None, {"env": {"AWS_BEARER_TOKEN_BEDROCK": KEY, "AWS_REGION": "eu-west-1"}}, "No model key"),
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
        "import sys; from calibrate.models.providers import *;"
        "[connect(resolve(name, env={name.upper() + '_API_KEY': 'k'})) for name in ('anthropic', 'openai', 'gemini')];"
        "assert not {'anthropic', 'openai'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
