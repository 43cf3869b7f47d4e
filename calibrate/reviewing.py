"""One review: a workplace with the plants in it, the reviewer's call, and what it found."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from calibrate.context import Context
from calibrate.findings.model import Finding
from calibrate.git.change import Change
from calibrate.placing import Planting, place_plants
from calibrate.results import JudgedFinding, Review
from calibrate.reviewer import Attempt
from calibrate.suite import Case
from calibrate.text import redact
from calibrate.workplace.blind import blind_checkout
from calibrate.workplace.inplace import in_place
from calibrate.workplace.site import Checkout, Site

Verifier = Callable[[Finding, Checkout], bool]
"""Says whether a finding's `repro` holds. Called while the plants are still in the checkout."""


@dataclass(frozen=True)
class Reviewing:
    context: Context
    reviewer: Callable[[Site], Attempt]
    verifier: Verifier | None = None

    def review(self, index: int, case: Case) -> Review:
        change = self.context.change(case.commit)
        planting = place_plants(change, case.plants)
        with self._workplace(change, planting) as site:
            diff_lines = _changed_lines(site.checkout.diff.read_bytes())
            started = time.monotonic()
            attempt = self.reviewer(site)
            seconds = time.monotonic() - started
            reading = attempt.reading
            findings = () if reading.failure else tuple(self._kept(each, site) for each in reading.findings)
        return Review(
            case=index,
            commit=case.commit,
            error=redact(reading.failure) if reading.failure else None,
            exit_code=attempt.exit_code,
            seconds=round(seconds, 3),
            format=reading.format,
            model=reading.model,
            usage=reading.usage,
            diff_lines=diff_lines,
            warnings=(attempt.warning,) if attempt.warning else (),
            plants=planting.plants,
            findings=findings,
        )

    def _workplace(self, change: Change, planting: Planting) -> AbstractContextManager[Site]:
        context, options = self.context, self.context.options
        if options.in_place:
            return in_place(change, planting, context.store.leases)
        answers = (context.repo.relative(path) for path in (options.plants_file,) if path)
        return blind_checkout(
            change, planting, options, context.store.leases, [path for path in answers if path]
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
