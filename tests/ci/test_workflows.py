"""The workflows that `init` writes: they are linted, and their own shell steps run on real repositories."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from pathspec import GitIgnoreSpec

from calibrate.git.repository import Repository
from calibrate.onboarding.config_text import CONFIG_FILE, SUITE_FILE
from calibrate.onboarding.own_source import pinned_source
from calibrate.onboarding.workflows import workflow_for
from calibrate.settings.options import Options
from tests.forked import forked_program
from tests.project import fix_for
from tests.tools import program

TOKEN = "job-token-1234"
BUGS = [
    {
        "file": f"part{number}.py",
        "line": 2,
        "original": f"    return price + {number}",
        "mutated": f"    return price - {number}",
        "category": "wrong-operator",
    }
    for number in range(1, 13)
]
ODD_NAMES = [
    "${{ secrets.X }} $(touch ran).md",
    "!a: [b]+{c,d}?#'\".md",
    "line\nbreak\u2028\udcff.md",
    "prompts/prüfen 🐛.md",
]


def written(project, host, **options):
    return workflow_for(host, Options(**options), Repository.find(project.root))


def triggers(text):
    """YAML 1.1 reads the key `on` as true."""
    return yaml.safe_load(text)[True]


def starts(patterns, path):
    return GitIgnoreSpec.from_lines(f"/{each}" for each in patterns).match_file(path)


def bash(project, script, env):
    command = ["bash", "-eo", "pipefail", "-c", script]
    env = {**os.environ, **project.env, **env}
    return subprocess.run(
        command, cwd=project.root, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


class Host:
    """Plays a CI: its runner from after the install, and on loopback the API that keeps the baseline."""

    def __init__(self, project, url, path):
        self.project, self.url, self.path = project, url, path
        self.is_down, self.log = False, ""

    def review(self, count):
        """The first job, with a reviewer that finds this many bugs. Returns the files that it hands on."""
        (self.project.home / "findings.json").write_text(json.dumps([*map(fix_for, BUGS[:count])]))
        return self.review_job()

    def shell(self, script, env):
        done = bash(self.project, script, {"PATH": self.path, **env})
        self.log += done.stdout
        return done.returncode

    def new_machine(self):
        self.log = ""
        self.project.git("clean", "-qfdx")
        for folder in (self.project.root / ".git/review-calibration", self.project.home / "runner"):
            shutil.rmtree(folder, ignore_errors=True)
        (self.project.home / "runner").mkdir()

    @property
    def caught(self):
        return self.baseline and json.loads(self.baseline)["caught"]


class GitHub(Host):
    name = "github"

    def __init__(self, *args):
        super().__init__(*args)
        self.artifacts, self.runs = [], 0

    @property
    def baseline(self):
        own = [each for each in self.artifacts if each["name"].endswith("baseline") and each.get("files")]
        return own[-1]["files"]["report.json"] if own else None

    def answer(self, request, body):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, ""
        name = re.search(r"/repos/team/shop/actions/artifacts\?name=([\w-]+)", request.path)[1]
        return 200, json.dumps({"artifacts": [each for each in self.artifacts if each["name"] == name]})

    def upload(self, name, files, branch="trunk", repository=1):
        run = {"id": self.runs, "head_branch": branch, "repository_id": 1, "head_repository_id": repository}
        made = f"2026-01-01T00:00:{len(self.artifacts):02}Z"
        self.artifacts.append(
            {"name": name, "expired": False, "created_at": made, "workflow_run": run, "files": files}
        )

    def review_job(self):
        self.job("review")
        return self.artifacts[-1]["files"]

    def gate(self, files, branch="trunk", **more):
        self.runs += 1
        self.upload("review-calibration", files)
        return self.job("gate", branch, **more)

    def accept(self, files):
        return self.gate(files, accept=True)

    def job(self, name, branch="trunk", accept=False, reports=False):
        self.new_machine()
        text = (self.project.root / ".github/workflows/review-calibration.yml").read_text()
        steps = [
            each
            for each in yaml.safe_load(text)["jobs"][name]["steps"]
            if reports or each.get("name") != "Report"
        ]
        temp, code = self.project.home / "runner", 0
        values = {"runner.temp": str(temp), "github.token": TOKEN, "inputs.accept": accept}
        values["steps.compare.outcome"] = "skipped"
        runner = {
            "RUNNER_TEMP": str(temp),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.project.home / "summary"),
            "GITHUB_API_URL": self.url,
            "GITHUB_REPOSITORY": "team/shop",
            "GITHUB_REF": f"refs/heads/{branch}",
            "DEFAULT_BRANCH": "trunk",
        }

        def filled(texts):
            fill = lambda found: values.get(found[1], "")  # noqa: E731
            return {name: re.sub(r"\$\{\{ (\S+) }}", fill, str(text)) for name, text in texts.items()}

        def holds(term):
            name, _, other = term.lstrip("!").partition(" != ")
            return (values[name] != other.strip("'") if other else bool(values.get(name))) != (term[0] == "!")

        for step in steps[[each.get("name") for each in steps].index("Install the tool") + 1 :]:
            terms = step.get("if", "!never").strip("${} ").split(" && ")
            if (code and "!cancelled()" not in terms) or not all(map(holds, terms)):
                continue
            given = filled(step.get("with", {}))
            if "run" in step:
                (temp / "output").write_text("")
                code = self.shell(step["run"], runner | filled(step.get("env", {}))) or code
                values[f"steps.{step.get('id')}.outcome"] = "ran"
                for line in (temp / "output").read_text().splitlines():
                    values[f"steps.{step['id']}.outputs.{line.split('=')[0]}"] = line.split("=")[1]
            elif "upload" in step["uses"]:
                path = Path(given["path"])
                files = path.iterdir() if path.is_dir() else path.parent.glob(path.name)
                self.upload(given["name"], {each.name: each.read_text() for each in files}, branch)
            else:
                wanted = given["name"], int(given.get("run-id", self.runs)), False
                [found] = (
                    a for a in self.artifacts if (a["name"], a["workflow_run"]["id"], a["expired"]) == wanted
                )
                Path(given["path"]).mkdir()
                for name, text in found["files"].items():
                    Path(given["path"], name).write_text(text)
        return code


class GitLab(Host):
    name, baseline = "gitlab", None

    def answer(self, request, body):
        assert request.path == "/projects/1/packages/generic/review-calibration/baseline/report.json"
        if request.headers["JOB-TOKEN"] != TOKEN:
            return 401, ""
        self.baseline = body or self.baseline
        return (200, self.baseline) if self.baseline else (404, "{}")

    def review_job(self):
        self.project.git("config", "remote.origin.url", f"https://ci:{TOKEN}@gitlab.example/shop.git")
        self.job("review", {})
        return {each.name: each.read_text() for each in (self.project.root / "calibration").iterdir()}

    def gate(self, files, branch="trunk", reports=None):
        return self.job("gate", files, branch)

    def accept(self, files):
        return self.job("accept", files)

    def job(self, name, files, branch="trunk"):
        self.new_machine()
        self.project.write({f"calibration/{each}": text for each, text in files.items()})
        jobs = yaml.safe_load((self.project.root / ".gitlab/review-calibration.yml").read_text())
        url = jobs[".review-calibration"]["variables"]["BASELINE_URL"]
        env = {
            "BASELINE_URL": url.replace("$CI_API_V4_URL", self.url).replace("$CI_PROJECT_ID", "1"),
            "CI_JOB_TOKEN": TOKEN,
            "CI_REPOSITORY_URL": f"https://ci:{TOKEN}@gitlab.example/shop.git",
            "CI_PROJECT_URL": "https://gitlab.example/shop",
            "CI_COMMIT_BRANCH": branch,
            "CI_DEFAULT_BRANCH": "trunk",
        }
        return self.shell("\n".join(jobs[f"review-calibration-{name}"]["script"]), env)


@pytest.fixture(params=[GitHub, GitLab], ids=lambda each: each.name)
def ci(request, project):
    """The reviewer fails if it has the job's token, or can find an earlier run on its machine."""
    program("curl"), program("jq")
    project.commit({"README": ""})
    project.commit({each["file"]: f"def cost(price):\n{each['original']}\n" for each in BUGS})
    assert project.cli("plan", "--plants-file", project.outside(BUGS), "--out", SUITE_FILE).code == 0
    project.write(
        {
            "review.sh": f"env | cat - {project.root}/.git/config | grep -q {TOKEN} && exit 9\n"
            f"grep -rq gatePass {project.home}/runner {project.root} --include=report.json && exit 9\n"
            f"cat {project.home}/findings.json\n",
            CONFIG_FILE: f'review-cmd = "sh review.sh"\njudge = "offline"\nsuite = "{SUITE_FILE}"\n'
            "min-recall = 0.2\n",
        }
    )
    workflow = written(project, request.param.name, review_cmd="sh review.sh")
    project.commit({workflow.path: workflow.text})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            status, text = (403, "{}") if host.is_down else host.answer(self, body)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

        do_PUT, protocol_version = do_GET, "HTTP/1.1"

        def end_headers(self):
            self.close_connection = True
            super().end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server, forked_program() as folder:
        host = request.param(
            project, f"http://127.0.0.1:{server.server_port}", f"{folder}:{os.environ['PATH']}"
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        server.shutdown()


def test_only_an_accepted_run_of_the_default_branch_becomes_the_baseline(ci):
    weak = ci.review(3)
    assert (ci.gate(weak, "topic"), ci.caught) == (0, None), ci.log
    assert (ci.gate(weak), ci.caught) == (0, 3) and "no baseline" in ci.log
    strong, ci.is_down = ci.review(12), True
    assert ci.gate(strong) != 0 and ci.caught == 3 and "403" in ci.log
    ci.is_down = False
    assert (ci.gate(strong), ci.caught) == (0, 12) and "no baseline" not in ci.log
    assert (ci.gate(weak, reports=True), ci.caught) == (2, 12) and "is worse" in ci.log
    failed = weak | {"exit-code": "2"} if ci.name == "github" else ci.review(0)
    assert ci.gate(failed) == 2 and ci.accept(failed) != 0 and ci.caught == 12
    if ci.name == "gitlab":  # Both hosts run this shell, so one is enough.
        assert (ci.gate(ci.review(11)), ci.caught) == (0, 12) and "inconclusive" in ci.log
        assert ci.gate(weak | {"report.json": "{}"}) == 1 and ci.caught == 12
    assert (ci.accept(weak), ci.gate(weak), ci.caught) == (0, 0, 3)
    if ci.name == "gitlab":
        return
    assert "is worse" in (ci.project.home / "summary").read_text()

    # Each run saves the baseline again, so it expires only if none is made. No other artifact takes its place.
    for each in ci.artifacts:
        each["expired"] = each is not ci.artifacts[-2]
    ci.runs += 1
    ci.upload("review-calibration-baseline", {}, branch="topic")
    ci.upload("review-calibration-baseline", {}, repository=2)
    assert ci.gate(failed) == 2 and ci.artifacts[-2]["files"] == {"report.json": weak["report.json"]}
    for each in ci.artifacts:
        each["expired"] = True
    assert (ci.gate(strong), ci.caught) == (0, 12) and "no baseline" in ci.log


def test_the_workflows_pass_their_linters_whatever_the_names(shop):
    shop.write(dict.fromkeys(ODD_NAMES, ""))
    shop.git("branch", "-m", "it's/${{x}}+!")
    cases = {
        "odd": {"review_cmd": shlex.join(["mine", *ODD_NAMES]), "judge": "offline"},
        "codex": {"review_cmd": "codex review", "judge": "anthropic"},
        "bot": {"bot": "copilot", "judge": "offline"},
    }
    for host in ("github", "gitlab"):
        texts = {f"{host}/{name}.yml": written(shop, host, **each).text for name, each in cases.items()}
        shop.write(texts)
        linter = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "gitlab-ci"]
        subprocess.run(
            [*([program("actionlint")] if host == "github" else linter), *texts], cwd=shop.root, check=True
        )
        assert not any(
            "YOUR-" in text or "$(touch" in text or "secrets.X }}" in text for text in texts.values()
        )
    paths = triggers((shop.root / "github/odd.yml").read_text())["push"]["paths"]
    assert all(starts(paths, name) for name in ODD_NAMES) and not starts(paths, "README.md")


@pytest.mark.parametrize(
    ("options", "watched", "ignored"),
    [
        (
            {
                "review_cmd": "sh -c 'cat {diff} ask.md | claude -p > log.txt'",
                "judge_cmd": "sh tools/judge.sh",
                "copy_paths": ["CLAUDE.md", "api"],
            },
            [
                "ask.md",
                "tools/judge.sh",
                "CLAUDE.md",
                "rules.md",
                SUITE_FILE,
            ],
            ["log.txt", "AGENTS.md", "api/CLAUDE.md"],
        ),
        (
            {"review_cmd": "mine --prompt=link.md codex", "suite": "q/s.json", "decisions": "q/d.jsonl"},
            ["link.md", "ask.md", "q/s.json", "q/d.jsonl"],
            ["AGENTS.md", SUITE_FILE],
        ),
        (
            {"bot": "copilot", "bot_files": ["tools"]},
            [
                "a/AGENTS.md",
                ".github/instructions/a.md",
                "tools/new.sh",
                "review-calibration-decisions.jsonl",
            ],
            ["ask.md"],
        ),
    ],
)
def test_it_runs_when_the_reviewer_or_its_settings_change(shop, options, watched, ignored):
    shop.write(dict.fromkeys(["ask.md", "log.txt", "tools/judge.sh", "rules.md", "api/CLAUDE.md"], ""))
    (shop.root / "CLAUDE.md").symlink_to("rules.md")
    shop.git("add", "-A")
    (shop.root / "link.md").symlink_to("ask.md")
    on = triggers(written(shop, "github", **options).text)
    rules = yaml.safe_load(written(shop, "gitlab", **options).text)[".review-calibration"]["rules"]
    assert on["push"]["branches"] == ["trunk"]
    for paths in (on["push"]["paths"], on["pull_request"]["paths"], rules[1]["changes"], rules[2]["changes"]):
        assert [name for name in [*watched, *ignored, "shop.py", CONFIG_FILE] if starts(paths, name)] == [
            *watched,
            CONFIG_FILE,
        ]


def test_the_reviewer_is_installed_and_only_its_step_gets_the_keys(shop):
    shop.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/2")
    text = written(shop, "github", review_cmd="env A=b codex review -c x", judge="anthropic").text
    review, gate = yaml.safe_load(text)["jobs"].values()
    install, run = review["steps"][-3:-1]
    assert install["run"].endswith("@openai/codex") and run["run"].startswith("printenv OPENAI_API_KEY |")
    assert [*run["env"]] == ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"] and "API_KEY" not in str(gate)
    assert review["permissions"] == {"contents": "read"} and "github.token" not in str(review)
    assert triggers(text)["push"]["branches"] == ["release/2"]
    assert "does not install your reviewer" in written(shop, "github", review_cmd="mine").notes[-1]


def test_with_no_source_the_first_step_names_the_variable(shop):
    github, gitlab = (yaml.safe_load(written(shop, host).text) for host in ("github", "gitlab"))
    for script in (
        github["jobs"]["review"]["steps"][0]["run"],
        gitlab[".review-calibration"]["before_script"][0],
    ):
        done = bash(shop, script, {"CALIBRATION_SOURCE": ""})
        assert done.returncode == 1 and "CALIBRATION_SOURCE" in done.stdout
        assert bash(shop, script, {"CALIBRATION_SOURCE": "git+https://a.example/b"}).returncode == 0


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://me:secret@a.example/t.git", **GIT}, "git+https://a.example/t.git@abc123"),
        (
            {"url": "https://a.example/t", "subdirectory": "x", **GIT},
            "git+https://a.example/t@abc123#subdirectory=x",
        ),
        ({"url": "ssh://git@a.example/t.git", **GIT}, None),
        ({"url": "https://a.example/${{x}}", **GIT}, None),
        (
            {"url": "https://a.example/t.whl", "archive_info": {"hashes": {"sha256": "f00"}}},
            "https://a.example/t.whl#sha256=f00",
        ),
        ({"url": "https://a.example/main.zip", "archive_info": {}}, None),
        ({"url": "file:///t.whl", "archive_info": {"hashes": {"sha256": "f00"}}}, None),
        ({"url": "file:///no/such/clone", "dir_info": {}}, None),
        ({}, None),
    ],
)
def test_the_source_is_pinned_or_unknown(tmp_path, origin, source):
    assert pinned_source(origin, tmp_path) == source


def test_a_clone_gives_a_source_only_if_the_installed_code_is_pushed(project):
    commit = project.commit({"calibrate/a.py": "one"})
    installed, origin = project.home / "site", {"url": project.root.as_uri(), "dir_info": {}}
    shutil.copytree(project.root / "calibrate", installed / "calibrate")
    project.git("remote", "add", "origin", "https://secret@a.example/t.git")
    assert pinned_source(origin, installed) is None
    project.git("update-ref", "refs/remotes/origin/trunk", commit)
    assert pinned_source(origin, installed) == f"git+https://a.example/t.git@{commit}"
    project.git("update-ref", "refs/remotes/origin/trunk", project.commit({"calibrate/a.py": "two"}))
    assert pinned_source(origin, installed) is None
