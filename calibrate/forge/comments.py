"""Keeps one comment up to date on a GitHub pull request or a GitLab merge request."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from calibrate.errors import CalibrationError
from calibrate.records.documents import read_json

PAGE_SIZE, MOST_PAGES, TIMEOUT_SECONDS = 100, 50, 30
_FORBIDDEN = (403, 404)


@dataclass(frozen=True)
class Thread:
    comments_url: str
    comment_url: str
    """Add `/<id>`."""
    update_method: str
    token: str = field(repr=False)

    def keep(self, marker: str, text: str) -> str:
        """`marker` opens the comment, and finds it again. Returns `updated` or `created`."""
        body = {"body": f"{marker}\n{text}"}
        try:
            for comment in self._marked(marker):
                try:
                    self._call(self.update_method, f"{self.comment_url}/{int(comment)}", body)
                    return "updated"
                except HTTPError as error:  # Anyone can paste the marker into a comment of their own.
                    if error.code not in _FORBIDDEN:
                        raise
            self._call("POST", self.comments_url, body)
        except (OSError, ValueError) as error:
            raise CalibrationError(
                "system",
                f"The comment could not be posted: {error}. Check that the token may write comments.",
            ) from None
        return "created"

    def _marked(self, marker: str) -> list[int]:
        found = []
        for page in range(1, MOST_PAGES + 1):
            comments = self._call("GET", f"{self.comments_url}?per_page={PAGE_SIZE}&page={page}")
            found += [each["id"] for each in comments if (each.get("body") or "").startswith(marker)]
            if len(comments) < PAGE_SIZE:
                break
        return found

    def _call(self, method: str, url: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = Request(url, data, {"Content-Type": "application/json"}, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)


def current_thread(env: Mapping[str, str]) -> Thread | None:
    """None when this job is not for a pull or merge request."""

    def need(name: str) -> str:
        if not env.get(name):
            raise CalibrationError("usage", f"A comment needs {name}. Set it for this step.")
        return env[name]

    if number := env.get("CI_MERGE_REQUEST_IID"):
        notes = f"{need('CI_API_V4_URL')}/projects/{need('CI_MERGE_REQUEST_PROJECT_ID')}/merge_requests/{number}/notes"
        return Thread(notes, notes, "PUT", need("GITLAB_TOKEN"))
    event = read_json(Path(env["GITHUB_EVENT_PATH"]), "event", 64) if env.get("GITHUB_EVENT_PATH") else {}
    if number := (event.get("pull_request") or {}).get("number"):
        issues = f"{need('GITHUB_API_URL')}/repos/{need('GITHUB_REPOSITORY')}/issues"
        return Thread(f"{issues}/{number}/comments", f"{issues}/comments", "PATCH", need("GITHUB_TOKEN"))
    return None
