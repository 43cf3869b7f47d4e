"""The hosts that other tests rely on."""

import json
import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from tests.forges.description import VARIABLE, published
from tests.forges.github import GitHub
from tests.forges.host import BOT, COLLEAGUE
from tests.project import ROOT, has_ended, wait_for
from tests.tools import program


@pytest.fixture
def github(tmp_path):
    if not published():
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{VARIABLE} is not set")
    with GitHub(tmp_path) as host:
        yield host


def faults_of(sandbox, method, path, body=None):
    host = sandbox.host
    headers = {"Authorization": f"Bearer {host.token}", "Content-Type": "application/json"}
    with closing(HTTPConnection(host.url.removeprefix("http://"))) as connection:
        connection.request(method, f"/api/v3/repos/{sandbox.name}{path}", body and json.dumps(body), headers)
        connection.getresponse().read()
    faults, host.faults = host.faults, []
    return "\n".join(faults)


def test_a_request_that_github_does_not_describe_is_a_fault(github):
    sandbox = github.sandbox()
    sandbox.open(COLLEAGUE, "mine", "Mine")
    assert faults_of(sandbox, "GET", "/pulls?state=all&per_page=5") == ""
    assert faults_of(sandbox, "PATCH", "/pulls/1", {"state": "closed"}) == ""
    assert "no parameter limit" in faults_of(sandbox, "GET", "/pulls?limit=5")
    assert "'opened' is not one of" in faults_of(sandbox, "GET", "/pulls?state=opened")
    assert "no field state_event" in faults_of(sandbox, "PATCH", "/pulls/1", {"state_event": "close"})
    assert "$.body: 7 is not of type" in faults_of(sandbox, "POST", "/issues/1/comments", {"body": 7})
    assert "no such route" in faults_of(sandbox, "DELETE", "/pulls/1")


def test_a_response_that_github_does_not_describe_is_a_fault(github):
    sandbox = github.sandbox()
    pull = sandbox.open(COLLEAGUE, "mine", "Mine")
    sandbox.check(pull, BOT, "Check", "success")
    sandbox.react(pull, BOT, "eyes")
    assert faults_of(sandbox, "GET", f"/commits/{pull.sha}/check-runs") == ""
    assert faults_of(sandbox, "GET", "/issues/1/reactions") == ""
    sandbox.react(pull, BOT, "thumbsup")
    assert "$[1].content: 'thumbsup' is not one of" in faults_of(sandbox, "GET", "/issues/1/reactions")
    assert "it never answers 404" in faults_of(sandbox, "GET", "/pulls/2/reviews")


def test_gitea_ends_with_a_test_that_is_killed(tmp_path):
    program("gitea")
    source = "import pathlib, sys, tests.forges.gitea as g\nwith g.Gitea(pathlib.Path(sys.argv[1])): input('up\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", source, tmp_path], cwd=ROOT, **pipes) as owner:
        assert owner.stdout.readline() == b"up\n"
        started = psutil.Process(owner.pid).children(recursive=True)
        assert "gitea" in [process.name() for process in started]
        owner.kill()
    wait_for(lambda: all(has_ended(process.pid) for process in started))
