"""Keeps one comment up to date on a GitHub pull request or a GitLab merge request."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.forge.client import Api, ForgeError, ignore_status
from calibrate.schema.documents import read_json


@dataclass(frozen=True)
class Thread:
    comments_url: str
    comment_url: str
    """Add `/<id>`."""
    update_method: str
    api: Api

    def keep(self, marker: str, text: str) -> str:
        """`marker` opens the comment, and finds it again. Returns `updated` or `created`."""
        body = {"body": f"{marker}\n{text}"}
        try:
            for comment in self.api.pages(self.comments_url):
                if (comment.get("body") or "").startswith(marker):
                    with ignore_status(403, 404):  # Anyone can paste the marker into a comment of their own.
                        self.api.write(self.update_method, f"{self.comment_url}/{int(comment['id'])}", body)
                        return "updated"
            self.api.write("POST", self.comments_url, body)
        except ForgeError as error:
            raise CalibrationError(
                "system",
                f"The comment could not be posted: {error}. Check that the token may write comments.",
            ) from None
        return "created"


def current_thread(env: Mapping[str, str]) -> Thread | None:
    """None when this job is not for a pull or merge request."""

    def need(name: str) -> str:
        if not env.get(name):
            raise CalibrationError("usage", f"A comment needs {name}. Set it for this step.")
        return env[name]

    if number := env.get("CI_MERGE_REQUEST_IID"):
        notes = f"{need('CI_API_V4_URL')}/projects/{need('CI_MERGE_REQUEST_PROJECT_ID')}/merge_requests/{number}/notes"
        return Thread(notes, notes, "PUT", Api(need("GITLAB_TOKEN")))
    event = read_json(Path(env["GITHUB_EVENT_PATH"]), "event", 64) if env.get("GITHUB_EVENT_PATH") else {}
    if number := (event.get("pull_request") or {}).get("number"):
        issues = f"{need('GITHUB_API_URL')}/repos/{need('GITHUB_REPOSITORY')}/issues"
        return Thread(f"{issues}/{number}/comments", f"{issues}/comments", "PATCH", Api(need("GITHUB_TOKEN")))
    return None
