"""A first suite, in bounded time: past bugs, then operator plants where those are too few."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.pipeline.context import Context
from calibrate.planning.job import PlanJob
from calibrate.planning.plan import plan
from calibrate.planning.severity import with_severities
from calibrate.schema.suite import Case, Suite
from calibrate.system.deadline import OutOfTime, within
from calibrate.system.listener import Listener
from calibrate.system.pool import cancelled
from calibrate.system.text import count

ENOUGH_PLANTS = 20
# Commits to look back over, in turn, until there is enough.
HISTORY_WINDOWS = (30, 100, 300, 1000)
RECENT_WINDOWS = (5, 15, 50, 150, 500)
WIDENING_SECONDS = 6.0
"""No wider window is begun after this long; each takes about three times the last."""
PROVING_SECONDS = 40.0
"""After this long, half as many past bugs are enough. Operator plants need the whole suite, and get no longer."""
TRIALS = 16


class _Quiet(Listener):
    """Many small plans are made, and only the outcome is worth telling."""

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        def advance(_done: int) -> None:
            if cancelled():
                raise KeyboardInterrupt

        yield advance


@dataclass
class _Search:
    """When to stop proving past bugs. It never stops for time alone."""

    listener: Listener
    started: float = field(default_factory=time.monotonic)
    has_enough: bool = False

    def is_enough(self, fixes: int, bugs: int) -> bool:
        if fixes:
            self.listener.note(f"{count(bugs, 'past bug')} so far, from {count(fixes, 'fix', 'fixes')}.")
        is_late = time.monotonic() - self.started > PROVING_SECONDS
        self.has_enough = bugs >= (ENOUGH_PLANTS / 2 if is_late else ENOUGH_PLANTS)
        return self.has_enough


@dataclass
class FirstSuite:
    context: Context
    tests_are_guessed: bool
    may_label: bool
    """A model was named. A key that happens to be set is no request to spend it."""
    notes: list[str] = field(default_factory=list)
    _searches: list[tuple[Suite, PlanJob]] = field(default_factory=list)
    _tests_fault: CalibrationError | None = None
    _tests_worked: bool = False
    _tests_are_slow: bool = False
    _plants_unproven: bool = False
    _ended_early: bool = False

    @property
    def witness_cmd(self) -> str | None:
        return None if self._tests_fault and not self._tests_worked else self.context.options.witness_cmd

    def make(self, *, model_judges: bool) -> Suite:
        self.context.listener.note("Looking for past bugs…")
        past = self._past_bugs() if model_judges else self._unproven_past_bugs()
        past = self._labelled(past) if model_judges and self.may_label else past
        cases = list(past.cases) if model_judges else []
        if (wanted := ENOUGH_PLANTS - _size(cases)) > 0:
            self.context.listener.note("Planting in recent commits…")
            cases += self._proven(self._recent(wanted))
        self._account_for_tests()
        if not cases:
            raise _nothing_to_plant(past)
        if in_snapshots := _size([case for case in cases if case.view in ("snapshot", "function")]):
            self.notes.append(
                f"Today's environment cannot run the tests at the pull requests that wrote "
                f"{count(in_snapshots, 'past bug')}, so those are shown in snapshots of later code. `plan` leaves "
                "them out unless a --model confirms their pull requests, a --setup-cmd installs each commit's own "
                "dependencies (docs/guides/proving.md), or you pass --view snapshot."
            )
        if past.cases and not model_judges:
            self.notes.append(
                f"Your history holds past bugs ({len(past.plants)} in the last {count(past.commits_seen, 'commit')}). "
                "They were left out, since the offline judge can confirm almost none."
            )
        elif self._ended_early and len(past.plants) < ENOUGH_PLANTS:
            self.notes.append(
                f"Proving takes long here, so it ended at {count(len(past.plants), 'past bug')}, and easier operator "
                "plants fill the suite. The `plan` command in the config file goes on from there."
            )
        elif model_judges and _size(cases) > len(past.plants):
            self.notes.append(
                f"The last {count(past.commits_seen, 'commit')} gave {count(len(past.plants), 'past bug')}, so "
                "operator plants fill the suite. They are easier; reports give recall for each source."
            )
        suite = past.model_copy(update={"cases": tuple(cases), "dropped": ()})
        labeller = self.context.plan_job.labeller if self.may_label else None
        if model_judges and not self.may_label:
            self.notes.append(
                "No model was called, so the bugs have no severity and minor ones count too. To have them labelled, "
                "give `init` a --model, or use the `plan` command in the config file."
            )
        return with_severities(suite, self.context.changes, labeller) if labeller else suite

    def _labelled(self, found: Suite) -> Suite:
        """A search with no tests runs against the clock, so it calls no model. Its last plan is made again."""
        job = next((job for suite, job in self._searches if suite is found), None)
        return plan(replace(job, may_label=True, listener=self.context.listener)) if job else found

    def _job(self, source: str, listener: Listener, **changes: Any) -> PlanJob:
        options = self.context.options.model_copy(
            update={"source": (source,), "allow_empty": True, **changes}
        )
        return replace(self.context, options=options, listener=listener).plan_job

    def _plan(self, source: str, **changes: Any) -> Suite:
        job = replace(self._job(source, _Quiet(), **changes), may_label=False)
        self._searches.append((suite := plan(job), job))
        return suite

    def _windows(self) -> tuple[int | None, ...]:
        options = self.context.options
        return (options.last,) if options.last or options.since else HISTORY_WINDOWS

    def _widening(
        self, source: str, windows: tuple[int | None, ...], wanted: int, least: int = 0, **changes: Any
    ) -> Suite:
        started = time.monotonic()
        for last in windows:
            suite = self._plan(source, last=last, witness_cmd=None, **changes)
            is_late = time.monotonic() - started > WIDENING_SECONDS
            if _ends_search(suite, last, wanted) or (is_late and len(suite.plants) >= least):
                break
        return suite

    def _unproven_past_bugs(self) -> Suite:
        return self._widening("history", self._windows(), ENOUGH_PLANTS)

    def _past_bugs(self) -> Suite:
        if not self.context.options.witness_cmd:
            return self._unproven_past_bugs()
        options, listener = self.context.options, self.context.listener
        # Whoever names the commits wants all their bugs.
        search = None if options.last or options.since else _Search(listener)
        if search:
            listener.note(
                f"The newest fixes are proven first, until there are {ENOUGH_PLANTS} bugs, "
                f"or {ENOUGH_PLANTS // 2} if that is slow."
            )
        started, proven = time.monotonic(), None
        try:
            job = replace(self._job("history", listener), may_label=self.may_label)
            proven = plan(replace(job, is_enough=search.is_enough if search else None))
            self._tests_worked |= bool(proven.cases)
        except CalibrationError as error:
            self._note_fault(error)
        self._tests_are_slow = time.monotonic() - started > PROVING_SECONDS
        if proven and (not search or 2 * len(proven.plants) >= ENOUGH_PLANTS):
            self._ended_early = bool(search and search.has_enough)
            return proven
        unproven = self._unproven_past_bugs()
        # Proof is worth a smaller suite, but not a much smaller one.
        return proven if proven and 2 * len(proven.plants) >= len(unproven.plants) else unproven

    def _recent(self, wanted: int) -> list[Case]:
        last = self.context.options.last
        cases: list[Case] = []
        windows = (last,) if last else RECENT_WINDOWS
        # Nothing fills the suite after these, and most commits of an application change no shipped code.
        for case in self._widening("operator", windows, wanted, least=wanted // 2, since=None).cases:
            if _size(cases) < wanted:
                cases.append(case)
        return cases

    def _proven(self, cases: list[Case]) -> list[Case]:
        """Each commit is planned again with the tests, while there is time. Where they fail, it stays as it is."""
        if not cases or not self.context.options.witness_cmd or self._tests_are_slow:
            self._plants_unproven = bool(cases) and self._tests_are_slow
            return cases
        self.context.listener.note("Proving the plants with your tests…")
        deadline, proven = time.monotonic() + PROVING_SECONDS, list(cases)
        for index, case in enumerate(cases):
            prove = partial(
                self._plan, "operator", commit=case.commit, last=1, since=None, witness_trials=TRIALS
            )
            try:
                proven[index] = next(iter(within(deadline - time.monotonic(), prove).cases), case)
                self._tests_worked = True
            except OutOfTime:
                self._plants_unproven = True
            except CalibrationError as error:
                self._note_fault(error)
        return proven

    def _note_fault(self, error: CalibrationError) -> None:
        if error.code != "setup-failed" and not self.tests_are_guessed:
            raise error
        self._tests_fault = self._tests_fault or error

    def _account_for_tests(self) -> None:
        command, fault = self.context.options.witness_cmd, self._tests_fault
        if fault and not self._tests_worked:
            if not self.tests_are_guessed:
                raise fault
            self.notes.append(
                f"The guessed test command `{command}` did not work, so the suite was planned without it. "
                f"{fault.message}"
            )
        elif fault:
            self.notes.append("The tests do not work at some commits, so the plants there are not witnessed.")
        if self._plants_unproven:
            self.notes.append(
                f"Operator plants need runs of all your tests, which get {PROVING_SECONDS:.0f} s here, so fewer of "
                "them are witnessed than could be. `plan` has no such limit."
            )


def _size(cases: list[Case]) -> int:
    return sum(len(case.plants) for case in cases)


def _ends_search(suite: Suite, last: int | None, wanted: int) -> bool:
    return len(suite.plants) >= wanted or last is None or suite.commits_seen < last


def _nothing_to_plant(past: Suite) -> CalibrationError:
    if past.cases:
        return CalibrationError(
            "no-judge",
            "Only past bugs can be planted here, and the offline judge can confirm almost none. "
            "Set a provider's key, or pass --judge-cmd.",
        )
    return CalibrationError(
        "no-plants",
        f"The history gave no past bug and no operator plant ({count(past.commits_seen, 'commit')} looked at). "
        "Look further with --last, or write a plants file for `run --plants-file`.",
    )
