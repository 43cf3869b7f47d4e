"""The HTTP client, against a loopback server that answers from a script."""

import threading
import time
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from calibrate.forge import client
from calibrate.forge.client import Api, ForgeError
from calibrate.forge.connect import connect


@contextmanager
def serving(*answers):
    """Each is a status, headers and a body. Yields the address and the requests."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, headers, body = answers[min(len(seen), len(answers) - 1)]
            seen.append((self.command, self.path))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    """The pauses that were asked for, to the nearest ten seconds. None is taken."""
    asked = []
    monkeypatch.setattr(client, "pause", lambda seconds: asked.append(round(seconds, -1)))
    return asked


OK = (200, {}, "[]")


@pytest.mark.parametrize(
    ("refusal", "seconds"),
    [
        (lambda: (429, {"Retry-After": "30"}, ""), 30),
        (lambda: (429, {"Retry-After": formatdate(time.time() + 90, usegmt=True)}, ""), 90),
        (
            lambda: (
                403,
                {"x-ratelimit-remaining": "0", "x-ratelimit-reset": f"{time.time() + 200:.0f}"},
                "",
            ),
            200,
        ),
        (lambda: (403, {}, "You have exceeded a secondary rate limit"), 60),
    ],
)
def test_a_limit_is_waited_out(waits, refusal, seconds):
    with serving(refusal(), OK) as (url, seen):
        assert Api("token").write("POST", url, {}) == []
    assert (len(seen), waits) == (2, [0, seconds])


def test_only_what_is_safe_is_sent_again(waits):
    for method, status, tries in (("GET", 502, 5), ("POST", 502, 1), ("GET", 403, 1), ("GET", 301, 1)):
        with serving((status, {"Location": "/elsewhere"}, "no, s3cr3t")) as (url, seen):
            with pytest.raises(ForgeError, match=f"HTTP {status}") as error:
                Api("s3cr3t").send(method, url)
            assert seen == [(method, "/")] * tries and "s3cr3t" not in error.value.message


def test_writes_are_spaced_and_creations_counted(waits):
    api = Api("token", write_pause=10, creations_an_hour=2)
    with serving(OK) as (url, _):
        for method in ("POST", "GET", "POST", "POST"):
            api.send(method, url)
    assert waits == [0, 0, 10, 3600]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ({"Link": '</elsewhere?page=2>; rel="next"'}, {"Link": '</x?page=1>; rel="prev"'}),
        ({"X-Next-Page": "2"}, {"X-Next-Page": ""}),
        ({"X-Total-Count": "3"}, {"X-Total-Count": "3"}),
    ],
)
def test_pages_are_followed_by_number(first, last):
    with serving((200, first, "[1, 2]"), (200, last, "[3]")) as (url, seen):
        assert list(Api("token").pages(f"{url}/x")) == [1, 2, 3]
    assert [path for _, path in seen] == ["/x?per_page=100&page=1", "/x?per_page=100&page=2"]


def test_addresses(monkeypatch):
    """Nothing is called."""
    monkeypatch.setenv("REVIEW_CALIBRATION_FORGE_TOKEN", "token")
    for forge, url, api, site in (
        ("github", None, "https://api.github.com/repos/a/b", "https://github.com"),
        ("github", "https://api.github.com/", "https://api.github.com/repos/a/b", "https://github.com"),
        ("github", "https://h.example/api/v3", "https://h.example/api/v3/repos/a/b", "https://h.example"),
        ("gitlab", None, "https://gitlab.com/api/v4/projects/a%2Fb", "https://gitlab.com"),
        ("gitea", "https://h.example/git", "https://h.example/git/api/v1/repos/a/b", "https://h.example/git"),
    ):
        host = connect(forge, url, "a/b", None, print)
        assert (host.root, host.git_url) == (api, f"{site}/a/b.git")
