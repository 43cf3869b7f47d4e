"""Prices of tokens, and the calls that are saved."""

import json
import threading

import pytest

from calibrate.findings.files import FileIndex
from calibrate.judging.sharing import each_by_start
from calibrate.models.prices import Price
from calibrate.models.resolve import api_model
from calibrate.pipeline.readers import model_in
from calibrate.reviewers.adapter import Output
from calibrate.reviewers.reading import OutputReader
from calibrate.schema.finding import Usage
from calibrate.scoring.figures import total_usage
from calibrate.settings.options import ReadingOptions
from calibrate.settings.roles import ModelSpec
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from judges.chat import Question, Tokens
from tests.model_server import ModelServer, Reply

QUESTION = Question("Answer.", "Why?", {})


def model_at(server, monkeypatch, name, url=None):
    for variable, value in server.env(name.partition(":")[0]).items():
        monkeypatch.setenv(variable, value)
    return api_model(ModelSpec(name=name, base_url=url, timeout=30), "cheap", None, Listener())


@pytest.mark.parametrize(
    ("name", "cache", "dollars"),
    [
        ("anthropic:claude-sonnet-4-5", (6000, 2000), 0.002 * 3 + 0.006 * 0.3 + 0.002 * 3.75 + 0.001 * 15),
        ("openai:gpt-4o", (6000, 0), 0.004 * 2.5 + 0.006 * 1.25 + 0.001 * 10),
        ("gemini:gemini-2.5-flash", (0, 0), 0.01 * 0.3 + 0.001 * 2.5),
        ("anthropic:not-on-the-list", (0, 0), None),
    ],
)
def test_a_call_is_priced_with_its_cached_tokens(monkeypatch, name, cache, dollars):
    with ModelServer(Reply("{}", tokens=(10_000, 1000), cache=cache)) as server:
        model = model_at(server, monkeypatch, name)
        model.ask(QUESTION, json.loads)
    assert model.usage(0).cost_usd == pytest.approx(dollars)


def test_a_price_that_is_not_known_is_never_zero():
    tokens, local = Tokens(1000, 100), "http://localhost:11434/v1"
    assert Price("deepseek-r1:8b", url=local)(tokens) is None and Price("gpt-4o", url=local)(tokens)
    assert Price.named("openai:deepseek-r1:8b")(tokens) is None and Price("gpt-4o")(Tokens()) is None
    assert total_usage([Usage(cost_usd=1), Usage(input_tokens=5)]).cost_usd is None


def test_a_reviewer_that_reports_only_tokens_gets_an_estimate_at_the_rate_of_short_prompts(tmp_path):
    def usage(command, **said):
        reader = OutputReader(ReadingOptions(), reviewer_model=model_in(command))
        output = Output(json.dumps({"findings": [], **said}).encode())
        read = reader.read(output, FileIndex(tmp_path, frozenset(), frozenset())).usage
        return read.cost_usd, read.estimated

    tokens = {"input_tokens": 3_000_000, "cached_input_tokens": 2_000_000, "output_tokens": 100_000}
    estimate = (pytest.approx(3 + 0.6 + 1.5), True)
    assert usage("agent", usage=tokens, model="claude-sonnet-4-5") == estimate
    assert usage("agent --model 'anthropic/claude-sonnet-4-5'", usage=tokens) == estimate
    assert usage("agent --model claude-sonnet-4-5", usage=tokens, cost_usd=2) == (2, False)
    assert usage("agent", usage=tokens) == (None, False)
    assert usage("agent --model claude-sonnet-4-5", usage={"input_tokens": 9}) == (None, False)


def test_a_model_with_no_cache_is_asked_a_question_once_even_side_by_side(monkeypatch):
    with ModelServer("{}") as server:
        model = model_at(server, monkeypatch, "openai", server.openai_url)
        parallel(lambda _: model.ask(QUESTION, json.loads), range(4), 4)
    assert model.cache is None and len(server.requests) == 1 and model.usage(0).cost_usd is None


def test_questions_with_one_start_wait_for_the_first_and_only_they_are_marked():
    answered, other_started = [], threading.Event()

    def work(item, is_shared):
        if item == "b1":
            other_started.set()
        if item == "a1":
            assert other_started.wait(60)
        had = "a1" in answered
        answered.append(item)
        return is_shared, had or item[0] != "a"

    found = each_by_start(work, ["a1", "a2", "a3", "a2", "b1"], lambda item: item[0], 3, Listener(), "")
    assert found == {"a1": (True, False), "a2": (True, True), "a3": (True, True), "b1": (False, True)}
    assert len(answered) == 4
