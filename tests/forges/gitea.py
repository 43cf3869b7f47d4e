"""A real Gitea on loopback, which calls nothing outside."""

import itertools
import json
import os
import secrets
import socket
import subprocess
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection

from tests.forges.host import BOT, COLLEAGUE, USER, Pull, Request, Sandbox
from tests.project import wait_for
from tests.tools import program

ADMIN = "keeper"
SETTINGS = """
WORK_PATH = {folder}
; CI is root in a container.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
DISABLE_WEBHOOKS = true
[api]
; So every list is paged.
MAX_RESPONSE_ITEMS = 1
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[cron]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
[mirror]
ENABLED = false
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[i18n]
LANGS = en-US
NAMES = English
[log]
MODE = console
LEVEL = Warn
logger.router.MODE =
logger.access.MODE = access
ACCESS_LOG_TEMPLATE = {{{{.Identity}}}} {{{{.Ctx.Req.Method}}}} {{{{.Ctx.Req.URL.RequestURI}}}}
[log.access]
MODE = file
LEVEL = Info
FLAGS = none
FILE_NAME = {folder}/access.log
"""
# The pipe closes however the tests end, and that ends Gitea with all that it started.
_WHILE_WE_LIVE = '"$@" </dev/null & read -r _; kill -9 0'

# Each hook starts Gitea anew, which is most of the time of a push. In these cases it would do nothing.
_INTERNAL = "$GITEA_INTERNAL_PUSH == true"
_IDLE_HOOKS = {
    "pre-receive": _INTERNAL,
    "post-receive": _INTERNAL,
    "update": f"{_INTERNAL} || $1 == refs/heads/*",
}


class Gitea:
    kind = "gitea"

    def __init__(self, folder):
        self.folder, self.faults = folder, []
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"

    def __enter__(self):
        settings, password = self.folder / "app.ini", secrets.token_hex(12)
        command = [program("gitea"), "--config", str(settings)]
        settings.write_text(SETTINGS.format(folder=self.folder, port=self._port))
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GOGC": "800"}
        with (self.folder / "output.log").open("w") as log:
            where = {"env": env, "cwd": self.folder, "stdout": log, "stderr": log}
            self._process = subprocess.Popen(
                ["sh", "-c", _WHILE_WE_LIVE, "sh", *command, "web"],
                stdin=subprocess.PIPE,
                start_new_session=True,
                **where,
            )
            try:
                wait_for(self._answers)
                account = ["--username", ADMIN, "--password", password, "--email", f"{ADMIN}@example.com"]
                subprocess.run(
                    [*command, "admin", "user", "create", "--admin", *account], check=True, **where
                )
                self._sign_up(password)
            except BaseException as error:
                self.__exit__()
                error.add_note((self.folder / "output.log").read_text())
                raise
        return self

    def __exit__(self, *_):
        self._process.stdin.close()
        self._process.wait()

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def _sign_up(self, password):
        def token_of(login, *scopes):
            return self.call(ADMIN, "POST", f"/users/{login}/tokens", name="tests", scopes=scopes)["sha1"]

        self._authorization = "Basic " + b64encode(f"{ADMIN}:{password}".encode()).decode()
        for login in (USER, BOT, COLLEAGUE):
            account = {"username": login, "email": f"{login}@example.com", "password": password}
            self.call(ADMIN, "POST", "/admin/users", **account, must_change_password=False)
        for login in (BOT, COLLEAGUE):  # So that they see every repository.
            self.call(ADMIN, "PATCH", f"/admin/users/{login}", login_name=login, admin=True)
        self.token = token_of(USER, "write:repository", "write:issue")
        self._authorization = f"token {token_of(ADMIN, 'all')}"

    def call(self, login, method, path, **body):
        headers = {"Authorization": self._authorization, "Sudo": login, "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=60)) as connection:
            connection.request(method, f"/api/v1{path}", json.dumps(body) if body else None, headers)
            response = connection.getresponse()
            text = response.read()
        assert response.status < 300, (method, path, response.status, text)
        return json.loads(text) if text else None

    @property
    def requests(self):
        lines = (line.split() for line in (self.folder / "access.log").read_text().splitlines())
        theirs = (Request(method, target) for login, method, target in lines if login in (USER, "-"))
        return [request for request in theirs if not request.target.startswith("/api/internal/")]

    def sandbox(self, public=False, empty=False, fork_of=None):
        name = f"box-{secrets.token_hex(4)}"
        if fork_of:
            owner = f"team-{secrets.token_hex(4)}"
            self.call(ADMIN, "POST", f"/admin/users/{USER}/orgs", username=owner)
            self.call(ADMIN, "POST", f"/repos/{fork_of.name}/forks", name=name, organization=owner)
        else:
            owner, facts = USER, {"private": not public, "auto_init": not empty, "default_branch": "main"}
            self.call(ADMIN, "POST", f"/admin/users/{USER}/repos", name=name, **facts)
        folder = self.folder / "repositories" / owner / f"{name}.git"
        for hook, condition in _IDLE_HOOKS.items():
            first, _, rest = (path := folder / "hooks" / hook).read_text().partition("\n")
            path.write_text(f"{first}\n[[ {condition} ]] && exit 0\n{rest}")
        return GiteaSandbox(self, f"{owner}/{name}", folder)


class GiteaSandbox(Sandbox):
    def _call(self, login, method, path, /, **body):
        return self.host.call(login, method, f"/repos/{self.name}{path}", **body)

    def pulls(self):
        # An empty repository has no list of pull requests.
        if not (self.folder / "refs/pull").exists():
            return []
        pages = (
            self._call(ADMIN, "GET", f"/pulls?state=all&sort=oldest&page={page}")
            for page in itertools.count(1)
        )
        return [_pull(each) for page in itertools.takewhile(bool, pages) for each in page]

    def open(self, login, head, title):
        self._call(login, "POST", "/branches", new_branch_name=head)
        return _pull(self._call(login, "POST", "/pulls", head=head, base="main", title=title))

    def said(self, pull, login):
        comments = self._call(ADMIN, "GET", f"/issues/{pull.number}/comments")
        return [comment["body"] for comment in comments if comment["user"]["login"] == login]

    def comment(self, pull, login, body):
        return self._call(login, "POST", f"/issues/{pull.number}/comments", body=body)["id"]

    def edit(self, comment, login, body):
        self._call(login, "PATCH", f"/issues/comments/{comment}", body=body)

    def review(self, pull, login, body, inline=()):
        comments = [{"path": each.path, "new_position": each.line, "body": each.body} for each in inline]
        review = {"event": "COMMENT", "commit_id": pull.sha, "body": body, "comments": comments}
        self._call(login, "POST", f"/pulls/{pull.number}/reviews", **review)

    def status(self, pull, login, name, state, description=""):
        self._call(login, "POST", f"/statuses/{pull.sha}", context=name, state=state, description=description)

    def react(self, pull, login, content):
        self._call(login, "POST", f"/issues/{pull.number}/reactions", content=content)


def _pull(told):
    head, base = told["head"], told["base"]
    facts = {"open": told["state"] == "open", "merged": told["merged"], "draft": told["draft"]}
    requested = [user["login"] for user in told["requested_reviewers"] or ()]
    names = (head["label"], base["label"])
    return Pull(
        told["number"], told["title"], told["body"], *names, head["sha"], **facts, requested=requested
    )
