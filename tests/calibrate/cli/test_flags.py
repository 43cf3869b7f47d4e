"""Options that are given twice."""

import pytest

from tests.project import PLANTS


@pytest.mark.parametrize("flag", ["--suite", "--plants-file", "--judge-pairs", "--decisions"])
def test_two_input_files_are_refused(shop, flag):
    result = shop.run([], flag, "a.json", flag, "b.json", plants=None)
    assert result.refused("usage", f"{flag} takes one file", "a.json and b.json")


def test_the_same_file_twice_is_one_and_a_later_value_wins(shop):
    path = shop.outside(PLANTS)
    files = ("--plants-file", path, "--plants-file", f"../{path.rpartition('/')[2]}")
    report = shop.run([], *files, "--min-recall", "0.5", "--min-recall", "0.7", plants=None).json
    assert (report["total"], report["minRecall"]) == (2, 0.7)


def test_the_records_address_is_not_stored(shop):
    shop.run([], "--record", "http://short@127.0.0.1:1/record.git")
    [plan] = shop.root.glob(".git/review-calibration/runs/*/plan.json")
    assert "short@" not in plan.read_text()


def test_a_variable_before_a_command_is_met_with_env(shop):
    assert shop.run("LEVEL=high review").refused("usage", '"env COMMAND"')
