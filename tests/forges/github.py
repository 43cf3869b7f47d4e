"""A stand-in for GitHub Enterprise, written from GitHub's published description and held against it."""

import zlib
from urllib.parse import urlencode

from tests.forges.description import published
from tests.forges.host import USER
from tests.forges.stand_in import Answer, Refused, StandIn, route

REPO = "/repos/{owner}/{repo}"
PULL, ISSUE = REPO + "/pulls/{pull_number}", REPO + "/issues/{issue_number}"


def _user(login):
    robot = login.endswith("[bot]") or login == "Copilot"
    return {"login": login, "id": zlib.crc32(login.encode()), "type": "Bot" if robot else "User"}


def _written(post):
    times = {"created_at": post.created, "updated_at": post.updated}
    return {"id": post.id, "user": _user(post.login), "body": post.body, **times}


class GitHub(StandIn):
    kind, prefix, pull_ref = "github", "/api/v3", "refs/pull/{}/head"

    def __init__(self, folder):
        self._description = published()
        self.is_fine_grained = False
        """Such a token cannot read check runs."""
        super().__init__(folder)

    def api(self, method, target, headers, payload):
        if self.is_fine_grained and "/check-runs" in target:
            return Answer(403, {"message": "Resource not accessible by personal access token"})
        return super().api(method, target, headers, payload)

    def signed_in(self, headers):
        return headers.get("Authorization") in (f"Bearer {self.token}", f"token {self.token}")

    def repository_of(self, names):
        if found := self.repositories.get(f"{names.pop('owner')}/{names.pop('repo')}".lower()):
            return found
        raise Refused(404, "Not Found")

    def hold(self, method, template, call, answer):
        if description := self._description:
            answer.body = description.filled(method, template, answer.status, answer.body)
            faults = description.request_faults(method, template, call.query, call.body)
            faults += description.response_faults(method, template, answer.status, answer.body)
            self.faults += [f"{method} {template}: {fault}" for fault in faults]
        return answer

    def _paged(self, call, items, under=None):
        shown, number, _, last = self.page(call, items, 30)
        pages = {"prev": number - 1, "first": 1} if number > 1 else {}
        pages |= {"next": number + 1, "last": last} if number < last else {}
        link = ", ".join(
            f'<{self.url}{call.path}?{urlencode({**call.query, "page": page})}>; rel="{name}"'
            for name, page in pages.items()
        )
        body = {"total_count": len(items), under: shown} if under else shown
        return Answer(200, body, {"Link": link} if link else {})

    def _facts(self, repository):
        return {
            "id": repository.id,
            "name": repository.name.partition("/")[2],
            "full_name": repository.name,
            "owner": _user(USER),
            "private": repository.visibility != "public",
            "visibility": repository.visibility,
            "fork": repository.parent is not None,
            "archived": False,
            # Neither tells whether it is empty: the size lags behind, and the branch need not exist.
            "size": 0,
            "default_branch": repository.default or "main",
            "html_url": f"{self.url}/{repository.name}",
            "clone_url": repository.url,
            "ssh_url": f"git@127.0.0.1:{repository.name}.git",
            "permissions": {"admin": False, "push": repository.writable, "pull": True},
        }

    def _pull(self, repository, pull):
        return {
            "id": 9000 + pull.number,
            "number": pull.number,
            "html_url": f"{self.url}/{repository.name}/pull/{pull.number}",
            "state": "open" if pull.open else "closed",
            "title": pull.title,
            "body": pull.body or None,
            "draft": pull.draft,
            "created_at": pull.created,
            "user": _user(USER),
            "head": {"ref": pull.head, "label": f"{USER}:{pull.head}", "sha": pull.sha},
            "base": {"ref": pull.base, "label": f"{USER}:{pull.base}"},
            "requested_reviewers": self._awaited(repository, pull),
        }

    def _awaited(self, repository, pull):
        """A request for a review is gone once the review is there."""
        done = {post.login for post in repository.posts(pull, "review")}
        awaited = [login for login in dict.fromkeys(pull.requested) if login not in done]
        return [_user("Copilot" if login.startswith("copilot") else login) for login in awaited]

    def _commit(self, repository, ref, missing):
        if not repository.default:
            raise Refused(409, "Git Repository is empty.")
        if sha := repository.find(ref):
            return sha
        raise Refused(missing, f"No commit found for SHA: {ref}")

    @route("GET", "/user")
    def user(self, call):
        return {**_user(USER), "user_view_type": "private"}

    @route("GET", REPO)
    def repository(self, call, repository):
        parent = repository.parent and self._facts(repository.parent)
        return self._facts(repository) | ({"parent": parent, "source": parent} if parent else {})

    @route("GET", REPO + "/commits/{ref}")
    def commit(self, call, repository, ref):
        return {"sha": self._commit(repository, ref, 422), "author": None, "committer": None}

    @route("GET", REPO + "/git/commits/{commit_sha}")
    def git_commit(self, call, repository, sha):
        return {"sha": self._commit(repository, sha, 404)}

    @route("GET", REPO + "/branches")
    def branches(self, call, repository):
        listed = repository.branches().items()
        return self._paged(call, [{"name": name, "commit": {"sha": sha}} for name, sha in listed])

    @route("GET", REPO + "/branches/{branch*}")
    def branch(self, call, repository, name):
        if sha := repository.branches().get(name):
            return {"name": name, "commit": {"sha": sha, "author": None, "committer": None}}
        raise Refused(404, "Branch not found")

    @route("GET", REPO + "/git/ref/{ref*}")
    def ref(self, call, repository, ref):
        sha = self._commit(repository, f"refs/{ref}", 404)
        return {"ref": f"refs/{ref}", "object": {"type": "commit", "sha": sha}}

    @route("DELETE", REPO + "/git/refs/{ref*}")
    def delete_ref(self, call, repository, ref):
        if not ref.startswith("heads/") or (name := ref.removeprefix("heads/")) not in repository.branches():
            raise Refused(422, "Reference does not exist")
        if name == repository.default:
            raise Refused(422, "Cannot delete the default branch")
        repository.delete(name)
        return Answer(204)

    @route("GET", REPO + "/pulls")
    def list_pulls(self, call, repository):
        state, head = call.query.get("state", "open"), call.query.get("head", "")
        found = [
            self._pull(repository, pull)
            for pull in reversed(repository.opened)
            if state in ("all", "open" if pull.open else "closed")
            # Without its owner, `head` filters nothing.
            and (":" not in head or head == f"{USER}:{pull.head}")
            and call.query.get("base", pull.base) == pull.base
        ]
        return self._paged(call, found)

    @route("POST", REPO + "/pulls")
    def open_pull(self, call, repository):
        asked = call.body
        head, base = asked["head"].removeprefix(f"{USER}:"), asked["base"]
        branches = repository.branches()
        if head not in branches or base not in branches or not asked.get("title"):
            raise Refused(422, "Validation Failed")
        if repository.git("merge-base", branches[head], branches[base], check=False) in ("", branches[head]):
            raise Refused(422, f"Validation Failed: no commits between {base} and {head}")
        if any(pull.open and (pull.head, pull.base) == (head, base) for pull in repository.opened):
            raise Refused(422, f"Validation Failed: a pull request already exists for {USER}:{head}.")
        pull = repository.add_pull(
            asked["title"], asked.get("body", ""), head, base, asked.get("draft", False)
        )
        return Answer(201, self._pull(repository, pull))

    @route("GET", PULL)
    def get_pull(self, call, repository, number):
        return self._pull(repository, repository.pull(number))

    @route("PATCH", PULL)
    def change_pull(self, call, repository, number):
        pull = repository.pull(number)
        if "state" in call.body:
            pull.open = call.body["state"] == "open"
        return self._pull(repository, pull)

    @route("GET", PULL + "/requested_reviewers")
    def requested(self, call, repository, number):
        return {"users": self._awaited(repository, repository.pull(number)), "teams": []}

    @route("POST", PULL + "/requested_reviewers")
    def request_review(self, call, repository, number):
        pull = repository.pull(number)
        if not all(login.endswith("[bot]") for login in call.body["reviewers"]):
            raise Refused(422, "Reviews may only be requested from collaborators.")
        pull.requested += call.body["reviewers"]
        return Answer(201, self._pull(repository, pull))

    @route("GET", PULL + "/reviews")
    def reviews(self, call, repository, number):
        found = [
            {"id": post.id, "user": _user(post.login), "body": post.body, "state": "COMMENTED"}
            | {"commit_id": post.sha, "submitted_at": post.created}
            for post in repository.posts(repository.pull(number), "review")
        ]
        return self._paged(call, found)

    @route("GET", PULL + "/comments")
    def inline_comments(self, call, repository, number):
        found = [
            {
                **_written(post),
                "pull_request_review_id": post.facts["review"],
                "commit_id": post.sha,
                "original_commit_id": post.sha,
                "path": post.place.path,
                "subject_type": "line",
                "side": "RIGHT",
                "start_side": post.place.start and "RIGHT",
                "line": None if post.place.outdated else post.place.line,
                "start_line": None if post.place.outdated else post.place.start,
                "original_line": post.place.line,
                "original_start_line": post.place.start,
                # These count lines of the diff, not of the file.
                "position": 1,
                "original_position": 1,
            }
            for post in repository.posts(repository.pull(number), "inline")
        ]
        return self._paged(call, found)

    @route("GET", ISSUE + "/comments")
    def comments(self, call, repository, number):
        return self._paged(
            call, [_written(post) for post in repository.posts(repository.pull(number), "comment")]
        )

    @route("POST", ISSUE + "/comments")
    def add_comment(self, call, repository, number):
        return Answer(201, _written(repository.comment(repository.pull(number), USER, call.body["body"])))

    @route("GET", ISSUE + "/reactions")
    def reactions(self, call, repository, number):
        posts = repository.posts(repository.pull(number), "reaction")
        return self._paged(
            call, [{"id": each.id, "user": _user(each.login), "content": each.body} for each in posts]
        )

    @route("GET", REPO + "/commits/{ref}/statuses")
    def statuses(self, call, repository, ref):
        found = [
            {"id": post.id, "context": post.facts["name"], "state": post.facts["state"]}
            | {"description": post.body or None, "creator": _user(post.login)}
            | {"created_at": post.created, "updated_at": post.updated}
            for post in reversed(repository.posts_on(repository.find(ref), "status"))
        ]
        return self._paged(call, found)

    @route("GET", REPO + "/commits/{ref}/check-runs")
    def check_runs(self, call, repository, ref):
        latest = {post.facts["name"]: post for post in repository.posts_on(repository.find(ref), "check")}
        found = [
            {
                "id": post.id,
                "name": name,
                "head_sha": post.sha,
                "status": "completed" if post.facts["conclusion"] else "in_progress",
                "conclusion": post.facts["conclusion"],
                "output": {"title": post.facts["title"] or None, "summary": None, "text": post.body or None},
                "app": {"slug": post.login.removesuffix("[bot]"), "owner": _user("vendor")},
            }
            for name, post in latest.items()
            if call.query.get("check_name", name) == name
        ]
        return self._paged(call, found, "check_runs")
