"""A flag wins over the config file and a stored run, also where they make its choice by another option."""

import pytest

from calibrate.errors import CalibrationError
from calibrate.settings.config import load_options

URL = "http://localhost:8080/v1"


def configured(folder, **options):
    lines = (f'{name} = "{value}"\n' for name, value in options.items())
    (folder / "review-calibration.toml").write_text("".join(lines))
    return folder


@pytest.mark.parametrize(
    ("earlier", "flags", "judge"),
    [
        ({"judge": "openai:small"}, {}, "openai"),
        ({"judge": "anthropic:small"}, {}, "anthropic"),
        ({"judge": "openai:small"}, {"judge": "openai:large"}, "openai:large"),
        ({"judge": "openai:own", "judge_base_url": URL}, {}, "openai:own"),
        ({"judge": "openai:own"}, {"judge_base_url": URL}, "openai:own"),
        ({"judge": "bedrock:own"}, {}, "bedrock:own"),
    ],
)
def test_a_tier_replaces_a_named_model_where_there_are_tiers(tmp_path, earlier, flags, judge):
    flags = {"tier": "mid", **flags}
    assert load_options(flags, configured(tmp_path, **earlier)).judge == judge
    assert load_options(flags, None, earlier).judge == judge


@pytest.mark.parametrize("role", ["judge", "assessor", "planter"])
def test_a_model_is_chosen_alike_in_each_role(tmp_path, role):
    url, command = f"{role}_base_url", f"{role}_cmd"
    assert getattr(load_options({role: "anthropic"}, configured(tmp_path, **{url: URL})), url) is None
    assert getattr(load_options({url: URL}, configured(tmp_path, **{command: "cat"})), command) is None


def test_a_date_is_not_passed_over_for_the_config_files_suite(tmp_path):
    assert load_options({"since": "2024-01-01"}, configured(tmp_path, suite="suite.json")).suite is None


@pytest.mark.parametrize("key", ["out", "dry_run"])
def test_a_flag_in_the_config_file_is_not_taken_for_a_misspelling(tmp_path, key):
    with pytest.raises(CalibrationError, match=f"`{key}` is a flag only"):
        load_options({}, configured(tmp_path, **{key: "x"}))
