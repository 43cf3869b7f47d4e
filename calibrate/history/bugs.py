"""From fixes to bugs: proven where there are tests, and described."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.errors import CalibrationError
from calibrate.history.describe import Description, describe, past_bug
from calibrate.history.fix import Fix
from calibrate.history.labelling import labels_of
from calibrate.history.no_bug import why_no_bug
from calibrate.history.proofs import Proofs, Unusable
from calibrate.history.versions import FileVersions
from calibrate.history.witness import Witnessed
from calibrate.planning.job import PlanJob
from calibrate.proving.runners.runner import FailedTest
from calibrate.schema.suite import Dropped
from calibrate.settings.roles import PLANTER
from calibrate.system.pool import parallel
from mutants.catalogue import Selection
from mutants.plant import Edit, Plant


@dataclass(frozen=True)
class Bug:
    fix: Fix
    witness: Witnessed | None
    description: Description

    def plant(self, edits: Sequence[Edit]) -> Plant:
        return past_bug(
            self.fix, self.description, edits, self.witness.failure.test if self.witness else None
        )


def bugs_of(
    job: PlanJob, fixes: Sequence[Fix], proofs: Proofs | None, versions: FileVersions
) -> tuple[list[Bug], list[Dropped]]:
    # Before the tests, which take long: a mistake in its options should not wait for them.
    planter = job.models.find(PLANTER)
    proven: list[tuple[Fix, Witnessed | None]] = []
    reasons: dict[str, str] = {}
    for fix, result in zip(fixes, _witnesses(job, fixes, proofs), strict=True):
        if isinstance(result, Unusable | str):
            reasons[fix.commit] = result if isinstance(result, str) else result.summary
        else:
            proven.append((fix, result))
    failures = [(fix, witness.failure if witness else None) for fix, witness in proven]
    labels = labels_of(job, planter, failures, versions) if planter else [None] * len(proven)
    bugs, selection = [], Selection(job.options.categories)
    for (fix, witness), label in zip(proven, labels, strict=True):
        verdict = label or _by_rules(fix, witness.failure if witness else None, versions)
        if isinstance(verdict, str):
            reasons[fix.commit] = verdict
        elif selection.allows(verdict.category, "history"):
            bugs.append(Bug(fix, witness, verdict))
        else:
            reasons[fix.commit] = "left out by --categories"
    return bugs, [Dropped(commit=commit, reason=reason) for commit, reason in reasons.items()]


def _by_rules(fix: Fix, failure: FailedTest | None, versions: FileVersions) -> Description | str:
    description = describe(fix, failure)
    return why_no_bug(fix, description.category, failure, versions) or description


def _witnesses(
    job: PlanJob, fixes: Sequence[Fix], proofs: Proofs | None
) -> Sequence[Witnessed | Unusable | str | None]:
    if not proofs:
        return [None] * len(fixes)
    with job.listener.progress("Running the tests of fixes", len(fixes)) as advance:
        results = parallel(proofs.witness, fixes, job.proof.jobs, advance)
    if faults := [each for each in results if isinstance(each, Unusable)]:
        if not any(isinstance(each, Witnessed) for each in results):
            raise CalibrationError(
                "setup-failed", f"{faults[-1].message}\nAfter a change that it cannot see, add --fresh."
            )
        job.listener.warn(
            f"The tests do not work at {len(faults)} of {len(fixes)} fixes. The latest: {faults[-1].message}"
        )
    return results
