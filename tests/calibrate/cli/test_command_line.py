"""Flags, the config file, the scorecard and the demo."""

import json
from pathlib import Path

import pytest

from tests.project import PLANTS, fix_for


@pytest.mark.parametrize(
    ("args", "phrase"),
    [
        (["--nope"], "--nope"),
        (["frobnicate"], "frobnicate"),
        ([], "--review-cmd"),
        (["--min-recall", "80"], "--min-recall"),
        (["--min-recall", "nan"], "--min-recall"),
        (["--plants", "0"], "--plants"),
        (["--min-category-recall", "0.5"], "CATEGORY=FLOOR"),
        (["--review-cmd", "true", "--out", "."], "Cannot write"),
    ],
)
def test_a_usage_error_is_exit_one_with_json(shop, args, phrase):
    assert shop.cli(*args, "--json", installed=True).refused("usage", phrase)


def test_the_config_file_and_a_flag_that_wins(shop):
    table = f'review-cmd = "echo LGTM"\njudge = "offline"\nmin_recall = 0\nplants-file = "{shop.outside(PLANTS)}"\n'
    shop.write({"pyproject.toml": f"[tool.review-calibration]\n{table}", "sub/x": ""})
    assert shop.cli(cwd=shop.root / "sub").code == 0
    assert shop.cli("--min-recall", "0.5").code == 2
    shop.write({"review-calibration.toml": f"{table}hide-tests = true\n"})
    assert [shop.cli("--json", *more).json["testsVisible"] for more in ([], ["--no-hide-tests"])] == [
        False,
        True,
    ]
    shop.write({"review-calibration.toml": "min-recal = 1\n"})
    assert shop.cli("--json").refused("bad-input", "Did you mean `min-recall`")
    shop.write({"review-calibration.toml": "min-recall = 7\n"})
    assert shop.cli("--json").refused("usage", "review-calibration.toml")


def test_the_scorecard_shows_misses_and_keeps_text_as_text(shop):
    hostile = fix_for(PLANTS[1], message="[red]hm[/red] \x07\x9b31m\n::error::boom ##[error]x")
    out = shop.home / "out/report.json"
    args = [arg for arg in shop.run_args([fix_for(PLANTS[0]), hostile], "--out", out) if arg != "--json"]
    card = shop.cli(*args).out
    assert card.startswith(
        " PASS  The reviewer caught at least 1 of 2 planted bugs (50%)."
    ) and card.endswith("\n")
    assert "- amount = price + tax\n    + amount = price - tax" in card and "What to do next" in card
    assert "[red]hm[/red]" in card
    assert not any(bad in card for bad in ("\x07", "\x9b", "\n::", "##["))
    assert json.loads(Path(out).read_text())["caught"] == 1


def test_prompt_only_needs_no_repository_or_key(project):
    result = project.cli("--prompt-only", cwd=project.temp)
    assert result.code == 0 and "match" in result.out


def test_the_demo_measures_whatever_reviewer_it_is_given(project):
    sample, clean = (
        project.cli("demo", "--json", *more, cwd=project.home, installed=True)
        for more in ([], ["--review-cmd", "echo LGTM"])
    )
    assert sample.code == clean.code == 0
    assert 0 < sample.json["recall"] < 1 and "sample" in sample.err
    assert (clean.json["recall"], clean.json["suite"]) == (0, sample.json["suite"])
    assert list(project.temp.iterdir()) == []


def test_out_never_replaces_an_input_and_never_stays_green(shop):
    plants, out = shop.outside(PLANTS), shop.outside({"verdict": "pass"})
    assert shop.run([], "--plants-file", plants, "--out", plants, plants=None).refused(
        "usage", "would be lost"
    )
    assert json.loads(Path(plants).read_text()) == PLANTS
    assert shop.run("false", "--out", out).json == json.loads(Path(out).read_text())


def test_a_configured_script_is_found_from_a_subfolder_and_must_stay_in_the_checkout(shop):
    script = 'cd "$(dirname "$0")"\necho LGTM\n'
    shop.write(
        {
            "review-calibration.toml": 'review-cmd = "sh review.sh"\njudge = "offline"\n',
            "review.sh": script,
            "sub/x": "",
        }
    )
    result = shop.cli(cwd=shop.root / "sub")
    assert result.code == 2 and "changes to its own folder" in result.err


def test_a_refused_command_is_shown_without_its_key(shop):
    assert "hunter2" not in shop.run("review --api-key hunter2 | tee log").out


def test_the_help_of_margin_promises_no_pass_for_a_small_drop(project):
    text = project.cli("compare", "--help", env={"COLUMNS": "300"}).out
    assert "must rule out a drop in recall of this size" in text and "Any sure drop is regressed" in text
