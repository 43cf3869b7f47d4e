"""A command is stored and shared only by name, and a run still resumes."""

import gzip
import json
from pathlib import Path

import pytest

from calibrate.schema.naming import command_name
from calibrate.scoring.comment_cap import KNOWN_CAPS
from tests.project import PLANTS

# Nothing about it says that it is a password.
WORD = "swordfish"
RESUME = ("run", "--resume", "latest", "--json")


def stored(project):
    files = (path for path in (project.root / ".git/review-calibration").rglob("*") if path.is_file())
    data = (
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
    )
    return b"".join(data).decode("latin-1")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"review {WORD} -p{WORD} --pin=1234 {{base}}", "review … --pin=… {base}"),
        (f"env A={WORD} python3 r.py --model opus -p {WORD}", "env … python3 r.py --model opus -p …"),
        (f"npm ci --effort high --pass abc {WORD}", "npm ci --effort high --pass …"),
        (f"sh -c 'review {WORD}'", "sh -c …"),
        (f"review --auth {WORD}.py --password --{WORD}", "review --auth … --password …"),
    ],
)
def test_a_name_has_no_word_that_could_be_a_secret(command, name):
    assert command_name(command).rpartition(" #")[0] == name


def test_names_differ_when_commands_do_but_not_for_a_new_key():
    assert command_name("review --effort low") != command_name("review --effort high")
    assert command_name("review --api-key one") == command_name("review --api-key two")


@pytest.mark.parametrize("tool", KNOWN_CAPS)
def test_a_tool_with_a_known_cap_stays_in_the_name(tool):
    assert all(tool in command_name(line) for line in (f"uvx {tool} x", f"sh -c 'docker run a/{tool}:1'"))


def test_no_command_is_stored_and_the_run_resumes_only_where_its_key_is(shop):
    reviewer, reader = shop.script("print('[]')", WORD), f"true {WORD}"
    witness = {"cmd": "sh", "args": ["-c", "grep -q '>= 18' shop.py", WORD]}
    others = ("--reader-cmd", reader, "--setup-cmd", reader)
    planning = ("--planter-cmd", reader, "--build-cmd", reader)
    first = shop.run(reviewer, *others, *planning, plants=[{**PLANTS[0], "witness": witness}])
    assert first.json["plants"][0]["proof"] == "witnessed"
    assert shop.cli(*RESUME).json["reviewCmd"] == first.json["reviewCmd"]
    assert WORD not in first.out + first.err + stored(shop)
    elsewhere = {"XDG_STATE_HOME": str(shop.home / "elsewhere")}
    assert shop.cli(*RESUME, env=elsewhere).refused("usage", "Give it again")
    assert shop.cli(*RESUME, *others, "--review-cmd", f"{reviewer}x").refused("usage", "--review-cmd was")
    assert shop.cli(*RESUME, *others, "--review-cmd", reviewer, env=elsewhere).json["total"] == 1


def test_a_command_with_a_key_resumes_from_the_config_file(shop):
    reviewer = shop.script("print('[]'); print(sys.argv, file=sys.stderr)", "--api-key")
    shop.run(f"{reviewer} {WORD}")
    assert WORD not in stored(shop) and '"sealed":{}' in stored(shop)
    shop.write({"review-calibration.toml": f"review-cmd = {json.dumps(f'{reviewer} new --more')}"})
    assert shop.cli(*RESUME).refused("usage", "--review-cmd", "Give it again")
    shop.write({"review-calibration.toml": f"review-cmd = {json.dumps(f'{reviewer} new')}"})
    assert shop.cli(*RESUME).json["total"] == len(PLANTS)


def test_a_file_that_the_name_leaves_out_is_still_not_overwritten(shop):
    settings = shop.outside("strict", ".cfg")
    shop.run(shop.script("print('[]')", settings))
    assert shop.cli(*RESUME, "--out", settings).refused("usage")
    assert Path(settings).read_text() == "strict"


def test_an_old_report_is_shown_and_pushed_without_its_commands(shop):
    command, record = f"review -x {WORD} -u me:tr0ub4dor", shop.home / "record.git"
    report = shop.run([]).json
    report |= {"reviewCmd": command, "judge": {"name": "command", "model": f"judge {WORD}"}}
    report["warnings"].append("tr0ub4dor was refused")
    report["reviews"][0]["reader"] = f"command:reader {WORD} [reader-1]"
    report["plants"][0] |= {
        "witness": {"cmd": "t", "args": [WORD]},
        "witnessedBy": f"t {WORD} exited with code 1",
    }
    report["plants"][1] |= {"witness": {"cmd": f"u {WORD}"}, "witnessedBy": f"v {WORD} timed out"}
    old = shop.outside(report)
    shop.git("init", "-q", "--bare", str(record))
    shop.cli("runs", "push", old, "--record", record)
    pushed = shop.git("log", "--all", "-p", cwd=record)
    for text in (pushed, shop.cli("report", old, "--format", "html").out):
        assert command_name(command) in text and WORD not in text and "tr0ub4dor" not in text


def test_a_password_that_is_also_in_a_files_name_costs_no_catch(shop):
    env, place = {"DB_PASSWORD": "my_shop"}, {"file": "src/my_shop/age.py", "line": 2}
    shop.commit({place["file"]: "def adult(age):\n    if age >= 18:\n        return True\n"})
    said = [{**place, "message": "Wrong. I logged in with my_shop"}]
    first = shop.run(said, plants=[PLANTS[0] | place], env=env)
    for report in (first.json, shop.cli("rescore", "latest", "--reread", "--json", env=env).json):
        (finding,) = report["findings"]
        assert (finding["file"], finding["text"]) == (place["file"], "Wrong. I logged in with [redacted]")


def test_a_refusal_does_not_repeat_the_command(shop):
    result = shop.run(f"A={WORD} review")
    assert result.refused("usage", "no shell") and WORD not in result.out + result.err
