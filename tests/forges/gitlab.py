"""A stand-in for GitLab, written from its API's documentation."""

import re
import zlib

from tests.forges.host import USER
from tests.forges.stand_in import Answer, Refused, StandIn, route

PROJECT = "/projects/{id}"
REQUEST = PROJECT + "/merge_requests/{iid}"
# There is no review as such: its summary is a note like any other.
NOTES = ("comment", "review", "inline", "system")


def _user(login):
    return {"id": zlib.crc32(login.encode()), "username": login, "name": login.title()}


def _note(post):
    note = {
        "id": post.id,
        "type": "DiffNote" if post.place else None,
        "body": post.body,
        "author": _user(post.login),
        "system": post.kind == "system",
        "created_at": post.created,
        "updated_at": post.updated,
        "noteable_type": "MergeRequest",
        "resolvable": bool(post.place),
    }
    if place := post.place:
        ends = {"start": place.start, "end": place.line}
        span = {end: {"type": "new", "old_line": None, "new_line": line} for end, line in ends.items()}
        note["position"] = {
            "position_type": "text",
            "head_sha": post.sha,
            "old_path": place.path,
            "new_path": place.path,
            "old_line": None,
            "new_line": place.line,
            "line_range": span if place.start else None,
        }
    return note


class GitLab(StandIn):
    kind, prefix, pull_ref = "gitlab", "/api/v4", "refs/merge-requests/{}/head"

    def signed_in(self, headers):
        return (
            headers.get("PRIVATE-TOKEN") == self.token
            or headers.get("Authorization") == f"Bearer {self.token}"
        )

    def repository_of(self, names):
        asked = names.pop("id").lower()
        for repository in self.repositories.values():
            if asked in (repository.name, str(repository.id)):
                return repository
        raise Refused(404, "404 Project Not Found")

    def _paged(self, call, items):
        shown, number, size, last = self.page(call, items, 20)
        fields = {"page": number, "per-page": size, "total": len(items), "total-pages": last}
        fields |= {"next-page": number + 1 if number < last else "", "prev-page": number - 1 or ""}
        return Answer(200, shown, {f"x-{name}": value for name, value in fields.items()})

    def _request(self, repository, pull):
        return {
            "id": 9000 + pull.number,
            "iid": pull.number,
            "project_id": repository.id,
            "web_url": f"{self.url}/{repository.name}/-/merge_requests/{pull.number}",
            "state": "opened" if pull.open else "closed",
            "title": pull.title,
            "description": pull.body or None,
            "draft": pull.draft,
            "created_at": pull.created,
            "author": _user(USER),
            "source_branch": pull.head,
            "target_branch": pull.base,
            "sha": pull.sha,
            "reviewers": [_user(login) for login in dict.fromkeys(pull.requested)],
        }

    @route("GET", "/user")
    def user(self, call):
        return _user(USER)

    @route("GET", PROJECT)
    def project(self, call, repository):
        access = {"access_level": 40 if repository.writable else 20}
        facts = {
            "id": repository.id,
            "path_with_namespace": repository.name,
            "visibility": repository.visibility,
            "archived": False,
            "empty_repo": repository.default is None,
            "default_branch": repository.default or "main",
            "web_url": f"{self.url}/{repository.name}",
            "http_url_to_repo": repository.url,
            "ssh_url_to_repo": f"git@127.0.0.1:{repository.name}.git",
            "permissions": {"project_access": None, "group_access": access},
        }
        return facts | (
            {"forked_from_project": self.project(call, repository.parent)} if repository.parent else {}
        )

    @route("GET", PROJECT + "/repository/commits/{sha}")
    def commit(self, call, repository, ref):
        if sha := repository.find(ref):
            return {"id": sha, "short_id": sha[:8]}
        raise Refused(404, "404 Commit Not Found")

    @route("GET", PROJECT + "/repository/commits/{sha}/statuses")
    def statuses(self, call, repository, ref):
        posts = repository.posts_on(self.commit(call, repository, ref)["id"], "status")
        found = [
            {"id": post.id, "sha": post.sha, "name": name, "status": post.facts["state"]}
            | {"description": post.body or None, "author": _user(post.login), "created_at": post.created}
            for name, post in {post.facts["name"]: post for post in posts}.items()
        ]
        return self._paged(call, found)

    @route("GET", PROJECT + "/repository/branches")
    def branches(self, call, repository):
        return self._paged(call, [self.branch(call, repository, name) for name in repository.branches()])

    @route("GET", PROJECT + "/repository/branches/{branch}")
    def branch(self, call, repository, name):
        if sha := repository.branches().get(name):
            return {"name": name, "default": name == repository.default, "commit": {"id": sha}}
        raise Refused(404, "404 Branch Not Found")

    @route("DELETE", PROJECT + "/repository/branches/{branch}")
    def delete_branch(self, call, repository, name):
        if self.branch(call, repository, name)["default"]:
            raise Refused(400, "The default branch of a project cannot be deleted.")
        repository.delete(name)
        return Answer(204)

    @route("GET", PROJECT + "/merge_requests")
    def list_requests(self, call, repository):
        filters = {name: call.query.get(name) for name in ("state", "source_branch", "target_branch")}
        if filters["state"] not in (None, "all", "opened", "closed", "locked", "merged"):
            raise Refused(400, "state does not have a valid value")
        found = [self._request(repository, pull) for pull in reversed(repository.opened)]
        kept = [
            each
            for each in found
            if all(value in (None, "all", each[name]) for name, value in filters.items())
        ]
        return self._paged(call, kept)

    @route("POST", PROJECT + "/merge_requests")
    def open_request(self, call, repository):
        head, base, title = (call.body[name] for name in ("source_branch", "target_branch", "title"))
        if not {head, base} <= repository.branches().keys() or len(title) > 255:
            raise Refused(400, "400 Bad request")
        if any(pull.open and (pull.head, pull.base) == (head, base) for pull in repository.opened):
            raise Refused(409, ["Another open merge request already exists for this source branch"])
        draft = bool(re.match(r"(?i)draft:|\[draft]|\(draft\)", title))
        pull = repository.add_pull(title, call.body.get("description", ""), head, base, draft)
        return Answer(201, self._request(repository, pull))

    @route("GET", REQUEST)
    def get_request(self, call, repository, iid):
        return self._request(repository, repository.pull(iid))

    @route("PUT", REQUEST)
    def change_request(self, call, repository, iid):
        pull = repository.pull(iid)
        pull.open = {"close": False, "reopen": True}[call.body["state_event"]]
        return self._request(repository, pull)

    @route("POST", REQUEST + "/notes")
    def add_note(self, call, repository, iid):
        pull, body = repository.pull(iid), call.body["body"]
        if not (action := re.fullmatch(r"/(?:assign_reviewer|request_review) @(\S+)\s*", body)):
            return Answer(201, _note(repository.comment(pull, USER, body)))
        # A quick action is carried out, and leaves no note of its text.
        pull.requested.append(action[1])
        repository.post(pull, "command", USER, body)
        repository.post(pull, "system", USER, f"requested review from @{action[1]}")
        return Answer(202, {"commands_changes": {}, "summary": [f"Assigned @{action[1]} as reviewer."]})

    @route("GET", REQUEST + "/notes")
    def notes(self, call, repository, iid):
        found = [_note(post) for post in repository.posts(repository.pull(iid), *NOTES)]
        return self._paged(call, found if call.query.get("sort") == "asc" else found[::-1])

    @route("GET", REQUEST + "/discussions")
    def discussions(self, call, repository, iid):
        found = [
            {"id": f"{post.id:040x}", "individual_note": not post.place, "notes": [_note(post)]}
            for post in repository.posts(repository.pull(iid), *NOTES)
        ]
        return self._paged(call, found)

    @route("GET", REQUEST + "/award_emoji")
    def reactions(self, call, repository, iid):
        found = [
            {"id": post.id, "name": {"+1": "thumbsup"}.get(post.body, post.body), "user": _user(post.login)}
            | {"created_at": post.created}
            for post in repository.posts(repository.pull(iid), "reaction")
        ]
        return self._paged(call, found)
