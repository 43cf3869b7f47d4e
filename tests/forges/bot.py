"""A review bot that does what a test tells it to, on any of the hosts."""

import threading
from dataclasses import dataclass

from tests.forges.host import BOT, USER, Pull, Sandbox

TRIGGER = "/check please"


@dataclass
class Visit:
    """A pull request as the bot found it, and the means to answer."""

    sandbox: Sandbox
    pull: Pull
    login: str
    base_sha: str

    @property
    def changed(self):
        return self.sandbox.git("diff", "--name-only", f"{self.base_sha}...{self.pull.sha}").splitlines()

    def read(self, path):
        return self.sandbox.git("show", f"{self.pull.sha}:{path}")

    def review(self, body, inline=()):
        return self.sandbox.review(self.pull, self.login, body, inline)

    def comment(self, body):
        return self.sandbox.comment(self.pull, self.login, body)

    def edit(self, comment, body):
        self.sandbox.edit(comment, self.login, body)

    def status(self, name, state, description=""):
        self.sandbox.status(self.pull, self.login, name, state, description)


class ScriptedBot:
    """Calls `script` with a `Visit`, once for each pull request that has the trigger or asks for its review.

    A script that is a generator goes on by one step in each round, so it can wait while others are served.
    """

    def __init__(self, sandbox, script, login=BOT, trigger=TRIGGER):
        self.sandbox, self.script, self.login, self.trigger = sandbox, script, login, trigger
        self.visits, self.most_open = [], 0
        self._stop, self._error = threading.Event(), None
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        if self._error:
            raise self._error

    def _serve(self):
        running, over, seen = [], object(), 0
        try:
            while not self._stop.wait(0.02):
                # The host's log stands in for a webhook.
                posted = sum(
                    each.method == "POST" and "/api/" in each.target for each in self.sandbox.requests
                )
                if posted > seen:
                    seen = posted
                    running += map(self._steps, self._new_visits())
                running = [steps for steps in running if next(steps, over) is not over]
        except Exception as error:
            self._error = error

    def _new_visits(self):
        pulls = [pull for pull in self.sandbox.pulls() if pull.open]
        self.most_open = max(self.most_open, len(pulls))
        for pull in filter(self._is_called, pulls):
            self.visits.append(Visit(self.sandbox, pull, self.login, self.sandbox.branches()[pull.base]))
            yield self.visits[-1]

    def _steps(self, visit):
        if hasattr(steps := self.script(visit), "__next__"):
            yield from steps

    def _is_called(self, pull):
        if any(visit.pull.number == pull.number for visit in self.visits):
            return False
        return self.login in pull.requested or self.trigger in self.sandbox.said(pull, USER)
