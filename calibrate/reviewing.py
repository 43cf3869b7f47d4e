"""One review: a workplace with the plants in it, the reviewer's call, and what it found."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from calibrate.context import Context
from calibrate.errors import CalibrationError
from calibrate.findings.model import Finding
from calibrate.git.change import Change
from calibrate.placing import Planting, place_plants
from calibrate.results import JudgedFinding, Review, ReviewKey
from calibrate.reviewer import Attempt
from calibrate.suite import Suite
from calibrate.text import redact
from calibrate.triage.decisions import decisions_path
from calibrate.workplace.blind import blind_checkout
from calibrate.workplace.inplace import in_place
from calibrate.workplace.site import Site, Verifier


@dataclass(frozen=True)
class Reviewing:
    context: Context
    suite: Suite
    reviewer: Callable[[Site], Attempt]
    verifier: Verifier | None = None

    def review(self, key: ReviewKey) -> Review:
        change, planting = self._planting(key)
        blank = Review(**key._asdict(), commit=change.commit.id, plants=planting.plants)
        try:
            with self._workplace(key, change, planting) as site:
                return self._reviewed(blank, site)
        except CalibrationError as error:
            # One old commit that cannot be set up must not void the others.
            if error.code != "setup-failed" or not self.context.options.many_reviews:
                raise
            return blank.model_copy(update={"error": error.message})

    def rehearse(self, key: ReviewKey) -> None:
        with self._workplace(key, *self._planting(key)):
            pass

    def _planting(self, key: ReviewKey) -> tuple[Change, Planting]:
        case = self.suite.cases[key.case]
        change = self.context.change(case.commit)
        if not key.baseline:
            return change.reshown(case.subject) if case.added else change, place_plants(change, case)
        # The baseline shows as new whatever the planted reviews do, or it would cover less code.
        others = (place_plants(change, each) for each in self.suite.cases if each.commit == case.commit)
        return change, Planting({}, (), frozenset(path for each in others for path in each.outside_change))

    def _workplace(self, key: ReviewKey, change: Change, planting: Planting) -> AbstractContextManager[Site]:
        context, options = self.context, self.context.options
        if options.in_place:
            return in_place(change, planting, context.store.leases, context.listener.warn)
        telling = (options.plants_file, options.suite, decisions_path(context.repo, options.decisions))
        answers = (context.repo.relative(path) for path in telling if path)
        secret = [*filter(None, answers), *self.suite.cases[key.case].hidden]
        return blind_checkout(change, planting, options, context.store.leases, secret)

    def _reviewed(self, blank: Review, site: Site) -> Review:
        diff_lines = _changed_lines(site.checkout.diff.read_bytes())
        started = time.monotonic()
        attempt = self.reviewer(site)
        reading = attempt.reading
        return blank.model_copy(
            update={
                "seconds": round(time.monotonic() - started, 3),
                "error": redact(reading.failure) if reading.failure else None,
                "exit_code": attempt.exit_code,
                "format": reading.format,
                "model": reading.model,
                "usage": reading.usage,
                "diff_lines": diff_lines,
                "warnings": (attempt.warning,) if attempt.warning else (),
                "findings": ()
                if reading.failure
                else tuple(self._kept(each, site) for each in reading.findings),
            }
        )

    def _kept(self, finding: Finding, site: Site) -> JudgedFinding:
        fields = {
            name: redact(value) if name in ("text", "fix", "repro") and value else value
            for name, value in finding
        }
        reproduced = None
        if self.verifier and finding.repro:
            try:
                reproduced = bool(self.verifier(finding, site.checkout))
            except Exception as error:  # The review is paid for; a verifier's fault must not lose it.
                self.context.listener.warn(
                    redact(f"The repro verifier raised {type(error).__name__}: {error}")
                )
        return JudgedFinding(**{**fields, "reproduced": reproduced})


def _changed_lines(diff: bytes) -> int:
    return sum(line[:1] in (b"+", b"-") and line[:4] not in (b"+++ ", b"--- ") for line in diff.split(b"\n"))
