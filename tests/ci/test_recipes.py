"""The GitHub Action and the GitLab template: their files are linted, and their scripts are run."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from tests.forked import forked_program
from tests.git_server import serving_git
from tests.project import COMMAND, PLANTS, ROOT, fix_for
from tests.tools import program

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
GITLAB = yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())


@pytest.fixture
def forge():
    """A loopback stand-in for the comment API that GitHub and GitLab share. Someone else has 120 comments."""
    comments = [{"id": number, "body": "chat", "mine": False} for number in range(120)]

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            status, reply = 200, {}
            if self.headers["Authorization"] != "Bearer comment-token":
                status = 401
            elif self.command == "GET":
                reply = comments[(int(self.path.rpartition("=")[2]) - 1) * 100 :][:100]
            elif self.command == "POST":
                comments.append({"id": len(comments), "mine": True, **body})
            elif (comment := comments[int(self.path.rpartition("/")[2])])["mine"]:
                comment.update(body)
            else:
                status = 403
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = do_PATCH = do_PUT = answer

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}", comments
    server.shutdown()


def bash(project, script, env):
    with forked_program() as folder:
        path = os.pathsep.join([folder, str(Path(COMMAND).parent), os.environ["PATH"]])
        everything = {**os.environ, **project.env, "PATH": path, **env}
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=project.root, env=everything, capture_output=True, text=True)


def run_action(project, url, server="", **inputs):
    """Plays the runner for the steps after the install. Returns the last exit code, the log and the outputs."""
    values = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    values |= {
        f"inputs.{name.replace('_', '-')}": v
        for name, v in {"github_token": "comment-token", **inputs}.items()
    }
    output = Path(project.outside(""))
    runner = {
        "RUNNER_TEMP": str(project.temp),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(output),
        "GITHUB_STEP_SUMMARY": str(project.home / "summary"),
        "GITHUB_EVENT_PATH": project.outside({"pull_request": {"number": 7}}),
        "GITHUB_API_URL": url,
        "GITHUB_SERVER_URL": server,
        "GITHUB_REPOSITORY": "team/shop",
    }
    log = ""
    for step in ACTION["runs"]["steps"][1:]:
        skipped = {"comment": inputs.get("shard"), "record": inputs.get("shard") or not inputs.get("record")}
        if "run" in step and not skipped.get(step["id"]):
            env = {name: values[value.strip("${} ")] for name, value in step["env"].items()}
            done = bash(project, step["run"], {**runner, **env})
            assert done.returncode == 0 or step["id"] == "verdict", done.stderr
            log += done.stdout
            outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
            values |= {f"steps.gate.outputs.{name}": value for name, value in outputs.items()}
    return done.returncode, log, outputs


def test_the_files_pass_their_linters(tmp_path):
    workflows = tmp_path / ".github/workflows"
    workflows.mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    for name in ("gate.yml", "sharded.yml"):
        text = (ROOT / "ci/examples" / name).read_text()
        (workflows / name).write_text(text.replace("YOUR-ORG/review-calibration@main", "./"))
    subprocess.run([program("actionlint")], cwd=tmp_path, check=True)
    for schema, files in (
        ("github-actions", ["action.yml"]),
        ("gitlab-ci", ["ci/gitlab.yml", "ci/examples/gitlab-ci.yml"]),
    ):
        subprocess.run(
            [sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, *files],
            cwd=ROOT,
            check=True,
        )
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_action_gates_and_keeps_one_comment(shop, forge):
    url, comments = forge
    args = f"--judge offline --plants-file '{shop.outside(PLANTS)}' --review-provider '$(touch ran); x'"
    reviewer = f"sh -c 'test -z \"$GITHUB_TOKEN\" && {shop.saying([fix_for(PLANTS[0])])}'"
    code, log, outputs = run_action(shop, url, review_cmd=reviewer, args=args)
    assert code == 0 and log.startswith("::notice ") and not (shop.root / "ran").exists()
    assert sorted(os.listdir(outputs["directory"])) == ["junit.xml", "report.html", "report.json"]
    assert "1 of 2" in (shop.home / "summary").read_text() and "1 of 2" in comments[-1]["body"]

    comments[0]["body"] = comments[-1]["body"]
    assert run_action(shop, url, review_cmd="false", args=args)[0] == 1
    assert len(comments) == 121 and "could not measure" in comments[-1]["body"]
    code, log, _ = run_action(shop, url, review_cmd="echo LGTM", args=args, github_token="read-only")
    assert code == 2 and "::error " in log and "could not be posted" in log


def test_the_action_in_shards(shop, forge):
    url, comments = forge
    args = f"--judge offline --plants-file {shop.outside(PLANTS)} --repeats 2"
    for shard in ("1/2", "2/2"):
        code, _, outputs = run_action(shop, url, review_cmd="echo LGTM", args=args, shard=shard)
        assert code == 0 and re.fullmatch(r"review-calibration-shard-\d", outputs["artifact"])
        shutil.copytree(
            outputs["directory"], shop.temp / "calibration-shards/review-calibration" / outputs["artifact"]
        )
    assert run_action(shop, url, merge="true")[0] == 2
    assert len(comments) == 121 and "0 of 4" in comments[-1]["body"]


def test_the_action_merges_a_lone_shard_that_has_no_folder(shop, forge):
    url, comments = forge
    args = f"--judge offline --plants-file {shop.outside(PLANTS)}"
    outputs = run_action(shop, url, review_cmd="echo LGTM", args=args, shard="1/1")[2]
    shutil.copytree(outputs["directory"], shop.temp / "calibration-shards/review-calibration")
    assert run_action(shop, url, merge="true")[0] == 2
    assert "0 of 2" in comments[-1]["body"]


def test_the_action_records_a_failed_gate_and_a_failed_push_changes_no_verdict(shop, forge):
    args = f"--judge offline --plants-file {shop.outside(PLANTS)}"
    shop.git("init", "-q", "--bare", str(shop.home / "record.git"))
    with serving_git(shop.home, "x-access-token:may-push") as server:
        shop.git("config", f"http.{server}/.extraheader", "AUTHORIZATION: basic read-only")
        given = {"server": server, "args": args, "record": f"{server}/record.git", "comment": "false"}
        code, log, _ = run_action(shop, forge[0], review_cmd="echo LGTM", record_token="may-push", **given)
        assert code == 2 and "is now in the record" in log
        code, log, _ = run_action(shop, forge[0], review_cmd=shop.saying([fix_for(PLANTS[0])]), **given)
        assert code == 0 and "could not be added" in log


def test_both_recipes_install_the_same_extras():
    scripts = ACTION["runs"]["steps"][0]["run"], GITLAB[".review-calibration-base"]["before_script"][0]
    github, gitlab = (re.findall(r"install .*\[(.+)\]", script) for script in scripts)
    assert github == gitlab != []


def test_the_gitlab_jobs(shop, forge):
    url, comments = forge
    assert shop.cli("plan", "--plants-file", shop.outside(PLANTS), "--out", "my suite.json").code == 0
    shop.write({"review-calibration.toml": 'judge = "offline"\nrepeats = 2\n'})
    env = {
        "CALIBRATION_SUITE": "my suite.json",
        "CALIBRATION_REVIEW_CMD": f'sh -c \'test -z "$GITLAB_TOKEN$CALIBRATION_RECORD" && '
        f"{shop.saying([fix_for(PLANTS[0])])}'",
        "GITLAB_TOKEN": "comment-token",
        "CALIBRATION_RECORD": str(shop.home / "record.git"),
        "CI_API_V4_URL": url,
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_IID": "7",
        "CI_JOB_NAME": "gate",
        "CI_NODE_TOTAL": "2",
    }
    shop.git("init", "-q", "--bare", env["CALIBRATION_RECORD"])
    [reviews], [gate] = (GITLAB[f".review-calibration-{job}"]["script"] for job in ("reviews", "gate"))
    codes = []
    for index in "12":
        assert bash(shop, reviews, {**env, "CI_NODE_INDEX": index}).returncode == 0
        codes.append(bash(shop, gate, env).returncode)
    assert codes == [1, 0] and shop.cli("runs", "status", "--json").json["record"]["runs"] == 1
    assert len(comments) == 121 and "2 of 4" in comments[-1]["body"]
    assert 'failures="0"' in (shop.root / "calibration/junit.xml").read_text()
