import json

import pytest

from tests.project import FIXTURES

SAMPLES = FIXTURES / "reviewer-output"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
MISREAD = json.loads((SAMPLES / "misread/expected.json").read_text(encoding="utf-8"))


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8").replace("/REPO", str(SAMPLES / "project"))


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_reads_as_expected(read, name):
    expected, reading = EXPECTED[name], read(sample(name))
    assert bool(reading.failure) == expected.get("failed", False)
    assert reading.understood != expected.get("needsModel", False)
    wanted = [(f["file"], f["line"], f["contains"]) for f in expected["findings"]]
    wanted += [(None, None, words) for words in expected.get("unlocated", [])]
    assert [(f.file, f.line) for f in reading.findings] == [(file, line) for file, line, _ in wanted]
    for finding, (_, _, words) in zip(reading.findings, wanted, strict=True):
        assert words in finding.text
        assert not any(other in finding.text for _, _, other in wanted if other != words)


@pytest.mark.parametrize("name", EXPECTED)
def test_encoding_and_line_ends_change_nothing(read, name):
    text = sample(name)
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32-le"):
        assert read(text.replace("\n", "\r\n").encode(encoding)) == read(text)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith((".json", ".sarif"))])
def test_json_reads_alike_among_logs_and_in_any_key_order(read, name):
    text = sample(name)
    logged = (
        f'[info] start\n{{"level":"info","time":1,"file":"cart.py","line":2,"msg":"go"}}\n{text}\n[info] done'
    )
    assert read(logged) == read(text) == read(json.dumps(json.loads(text), sort_keys=True))


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith((".json", ".sarif"))])
def test_json_cut_anywhere_is_a_failure(read, name):
    text = sample(name).rstrip()
    for size in range(1, len(text), 37):
        assert read("[info] start\n" + text[:size]).failure, text[:size]


@pytest.mark.parametrize("name", [name for name in MISREAD if not MISREAD[name].get("needsModel")])
def test_hard_sample_reads_as_expected(read, name):
    expected, reading = MISREAD[name], read(sample(f"misread/{name}"))
    assert bool(reading.failure or not reading.understood) == expected.get("failed", False)
    for finding, wanted in zip(reading.findings, expected["findings"], strict=True):
        assert (finding.file, finding.line) == (wanted["file"], wanted["line"])
        assert wanted["contains"] in finding.text
        assert finding.severity == wanted.get("severity", finding.severity)


@pytest.mark.parametrize("name", [name for name in MISREAD if MISREAD[name].get("needsModel")])
def test_a_sample_that_needs_a_model_is_never_misread(read, name):
    found = [(f.file, f.line) for f in read(sample(f"misread/{name}")).findings]
    assert found in ([], [(each["file"], each["line"]) for each in MISREAD[name]["findings"]])


def test_details_are_kept(read):
    first = read(sample("adversarial-review.json")).findings[0]
    assert (first.end_line, first.severity, first.confidence) == (14, "high", 0.95)
    assert all(words in first.text for words in ("skips the last", "totals 0", "Loop over every price"))
    usage = read(sample("claude-result.json")).usage
    assert (usage.cost_usd, usage.input_tokens, usage.output_tokens) == (0.0421, 20012, 380)
    assert read(sample("gemini.json")).model == "gemini-3.8-flash"
    assert read(sample("coderabbit-agent.jsonl")).findings[1].fix == "    return is_staff and is_active"
    assert [f.severity for f in read(sample("codex-review.json")).findings] == ["high", "critical"]
    assert (
        "```python\n  for index in range(len(prices)):\n  ```"
        in read(sample("prose-headings.md")).findings[0].text
    )
