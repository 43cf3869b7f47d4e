"""What the stand-ins for GitHub and GitLab share: the server, git over HTTP, the state, and refusals."""

import base64
import contextlib
import itertools
import json
import math
import os
import re
import secrets
import subprocess
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.forges.host import USER, Inline, Pull, Request, Sandbox, git

_IDS = itertools.count(1001)


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Post:
    """A comment, review, inline comment, status, check run or reaction."""

    kind: str
    login: str
    body: str
    sha: str
    place: Inline | None = None
    facts: dict = field(default_factory=dict)
    id: int = field(default_factory=lambda: next(_IDS))
    created: str = field(default_factory=now)
    updated: str = field(default_factory=now)


@dataclass
class Answer:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    def __init__(self, status, message):
        self.answer = Answer(status, {"message": message})


@dataclass
class Call:
    path: str
    query: dict
    body: object


@dataclass
class Refusal:
    kind: str
    method: str
    pattern: str
    request: Request | None = None
    until: float = 0.0


def route(method, template):
    """`{name}` stands for one segment of the path, and `{name*}` for any number."""

    def mark(function):
        pattern = re.sub(r"{(\w+)(\*?)}", lambda m: f"(?P<{m[1]}>{'.+' if m[2] else '[^/]+'})", template)
        function.route = (method, template.replace("*", ""), re.compile(pattern))
        return function

    return mark


class Repository(Sandbox):
    def __init__(self, host, name, folder, public, parent):
        super().__init__(host, name, folder)
        self.id, self.parent, self.writable = next(_IDS), parent, True
        self.visibility = "public" if public else "private"
        self.default = None
        self.opened, self._posts = [], defaultdict(list)
        self.pushes = []
        """The old id, new id and name of each ref that was pushed."""

    def pulls(self):
        with self.host.lock:
            return [replace(pull, requested=list(pull.requested)) for pull in self.opened]

    def pull(self, number):
        if not str(number).isdigit() or not 0 < int(number) <= len(self.opened):
            raise Refused(404, "Not Found")
        return self.opened[int(number) - 1]

    def add_pull(self, title, body, head, base, draft=False):
        pull = Pull(len(self.opened) + 1, title, body, head, base, self.branches()[head])
        pull.draft, pull.created = draft, now()
        self.git("update-ref", self.host.pull_ref.format(pull.number), pull.sha)
        self.opened.append(pull)
        return pull

    def open(self, login, head, title):
        commit = self.git("commit-tree", "-m", title, "-p", self.default, f"{self.default}^{{tree}}")
        self.git("branch", head, commit)
        with self.host.lock:
            return self.add_pull(title, "", head, self.default)

    def find(self, ref):
        return self.git("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}", check=False)

    def delete(self, branch):
        self.git("update-ref", "-d", f"refs/heads/{branch}")
        for pull in self.opened:
            pull.open &= branch not in (pull.head, pull.base)

    def post(self, pull, kind, login, body, place=None, **facts):
        with self.host.lock:
            self._posts[pull.number].append(post := Post(kind, login, body, pull.sha, place, facts))
        return post

    def posts(self, pull, *kinds):
        with self.host.lock:
            return [post for post in self._posts[pull.number] if post.kind in kinds]

    def posts_on(self, sha, kind):
        return [post for pull in self.opened if pull.sha == sha for post in self.posts(pull, kind)]

    def said(self, pull, login):
        return [post.body for post in self.posts(pull, "comment", "command") if post.login == login]

    def comment(self, pull, login, body):
        return self.post(pull, "comment", login, body)

    def edit(self, comment, login, body):
        with self.host.lock:
            comment.body, comment.updated = body, now()

    def review(self, pull, login, body, inline=()):
        with self.host.lock:
            review = self.post(pull, "review", login, body)
            for each in inline:
                self.post(pull, "inline", each.login or login, each.body, each, review=review.id)
        return review

    def status(self, pull, login, name, state, description=""):
        self.post(pull, "status", login, description, name=name, state=state)

    def check(self, pull, login, name, conclusion, title="", text=""):
        """A check run, which only GitHub has. It is in progress while `conclusion` is None."""
        self.post(pull, "check", login, text, name=name, conclusion=conclusion, title=title)

    def react(self, pull, login, content):
        self.post(pull, "reaction", login, content)


class StandIn:
    kind = prefix = pull_ref = None

    def __init__(self, folder):
        self.folder, self.token = folder, f"forge-{secrets.token_hex(16)}"
        self.lock = threading.RLock()
        self.repositories, self.requests, self.refusals = {}, [], []
        self.faults = []
        """Whatever was asked or answered that the real host would not take or give."""
        self.page_cap = 100
        self.after = lambda request: None
        """Called when a request to the API has been carried out, before its answer is sent."""
        self._routes = [each for name in dir(self) if hasattr(each := getattr(self, name), "route")]
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.socket.listen(64)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def sandbox(self, public=False, empty=False, fork_of=None):
        name = f"{USER}/box-{secrets.token_hex(4)}"
        folder = self.folder / f"{name}.git"
        folder.mkdir(parents=True)
        git(folder, "init", "-q", "--bare", "--template=", "-b", "main")
        made = self.repositories[name] = Repository(self, name, folder, public, fork_of)
        if not empty:
            blob = made.git("hash-object", "-w", "--stdin", stdin=name)
            tree = made.git("mktree", stdin=f"100644 blob {blob}\tREADME.md\n")
            made.git("branch", "main", made.git("commit-tree", "-m", "Initial commit", tree))
            made.default = "main"
        return made

    def refuse(self, kind, method, pattern):
        """Refuses the next such request, once.

        `secondary`, `primary` and `429` ask for a wait of a second. `502` does nothing, and `lost` does the work
        and then answers 502.
        """
        self.refusals.append(Refusal(kind, method, pattern))

    def page(self, call, items, default):
        """The items of the page that was asked for, its number and size, and the number of the last."""
        size = min(int(call.query.get("per_page", default)), self.page_cap)
        number = int(call.query.get("page", 1))
        return items[(number - 1) * size : number * size], number, size, max(1, math.ceil(len(items) / size))

    def hold(self, method, template, call, answer):
        """The answer, once it and the call have been checked."""
        return answer

    def signed_in(self, headers):
        raise NotImplementedError

    def repository_of(self, names):
        """The repository that a path names. Takes its parts out of `names`."""
        raise NotImplementedError

    def api(self, method, target, headers, payload):
        parts = urlsplit(target)
        call = Call(parts.path, dict(parse_qsl(parts.query)), json.loads(payload) if payload else None)
        with self.lock:
            self.requests.append(request := Request(method, target, call.body, time.time()))
            if payload and "json" not in headers.get("Content-Type", ""):
                self.faults.append(f"{method} {target}: the body is not marked as JSON")
            if not self.signed_in(headers):
                return Answer(401, {"message": "Bad credentials"})
            for refusal in self.refusals:
                if not refusal.request and refusal.method == method and re.search(refusal.pattern, call.path):
                    refusal.request = request
                    if refusal.kind == "lost":
                        self._dispatch(method, call)
                    return _refusing(refusal)
            answer = self._dispatch(method, call)
            self.after(request)
            return answer

    def _dispatch(self, method, call):
        for handler in self._routes:
            verb, template, pattern = handler.route
            if verb == method and (match := pattern.fullmatch(call.path, len(self.prefix))):
                names = {name: unquote(value) for name, value in match.groupdict().items()}
                try:
                    repository = [self.repository_of(names)] if names else []
                    if method != "GET" and not repository[0].writable:
                        raise Refused(403, "Forbidden")
                except Refused as refused:
                    return refused.answer
                try:
                    answer = handler(call, *repository, *names.values())
                except Refused as refused:
                    answer = refused.answer
                answer = answer if isinstance(answer, Answer) else Answer(200, answer)
                return self.hold(method, template, call, answer)
        self.faults.append(f"{method} {call.path}: no such route")
        return Answer(404, {"message": "Not Found"})

    def smart_http(self, method, target, headers, payload):
        self.requests.append(Request(method, target, at=time.time()))
        path, _, query = target.partition("?")
        scheme, _, secret = headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic" or base64.b64decode(secret).decode().partition(":")[2] != self.token:
            return Answer(401, b"", {"WWW-Authenticate": 'Basic realm="git"'})
        if not (repository := self.repositories.get(path[1:].partition(".git/")[0])):
            return Answer(404, b"")
        if "git-receive-pack" in target and not repository.writable:
            return Answer(403, b"")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REMOTE_USER": USER,
            "REQUEST_METHOD": method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        with self.lock:
            output = subprocess.run(
                ["git", "http-backend"], input=payload, env=variables, capture_output=True
            )
            if path.endswith("git-receive-pack"):
                commands = payload.partition(b"PACK")[0].decode()
                pushed = re.findall(
                    r"([0-9a-f]{40}) ([0-9a-f]{40}) (refs/[^\0\n]+?)(?=\0|\n|00[0-9a-f]{2})", commands
                )
                repository.pushes += pushed
                # The first branch of an empty repository becomes its default.
                if not repository.default and (branches := repository.branches()):
                    repository.default = next(iter(branches))
                    repository.git("symbolic-ref", "HEAD", f"refs/heads/{repository.default}")
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Answer(int(fields.pop("Status", "200")[:3]), body, fields)


def _refusing(refusal):
    if refusal.kind in ("502", "lost"):
        return Answer(502, b"<html>Bad Gateway</html>", {"Content-Type": "text/html"})
    if refusal.kind == "primary":
        refusal.until = int(time.time() + 1.5)
        limits = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(refusal.until)}
        return Answer(403, {"message": "API rate limit exceeded for user ID 1."}, limits)
    refusal.until = time.time() + 1
    if refusal.kind == "429":
        return Answer(429, b"Retry later\n", {"Retry-After": "1", "Content-Type": "text/plain"})
    limits = {
        "retry-after": "1",
        "x-ratelimit-remaining": "4000",
        "x-ratelimit-reset": str(int(time.time() + 3000)),
    }
    return Answer(403, {"message": "You have exceeded a secondary rate limit."}, limits)


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        owner = self.server.owner
        respond = owner.api if self.path.startswith(f"{owner.prefix}/") else owner.smart_http
        with contextlib.suppress(ConnectionError):
            payload = self._payload()
            try:
                answer = respond(self.command, self.path, self.headers, payload)
            except Exception as error:
                owner.faults.append(f"{self.command} {self.path}: {error!r}")
                answer = Answer(400, {"message": repr(error)})
            body = b"" if answer.body is None else answer.body
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(answer.status)
            fields = {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}
            for name, value in fields.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def _payload(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        payload = b""
        while size := int(self.rfile.readline(), 16):
            payload += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return payload

    def log_message(self, *_):
        pass
