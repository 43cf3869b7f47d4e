"""From fixes to bugs: proven where there are tests, and described."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.errors import CalibrationError
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.describe import Description, describe
from calibrate.planning.sources.history.fix import Fix
from calibrate.planning.sources.history.proofs import Proofs, Unusable
from calibrate.proving.fixes import Witnessed
from calibrate.records.suite import Dropped
from calibrate.system.pool import parallel
from mutants.catalogue import Selection


@dataclass(frozen=True)
class Bug:
    fix: Fix
    witness: Witnessed | None
    description: Description


def bugs_of(job: PlanJob, fixes: Sequence[Fix], proofs: Proofs | None) -> tuple[list[Bug], list[Dropped]]:
    results: Sequence[Witnessed | Unusable | str | None] = [None] * len(fixes)
    if proofs:
        with job.listener.progress("Running the tests of fixes", len(fixes)) as advance:
            results = parallel(proofs.witness, fixes, job.proof.jobs, advance)
    bugs, dropped, selection = [], [], Selection(job.options.categories)
    for fix, result in zip(fixes, results, strict=True):
        if isinstance(result, Unusable | str):
            dropped.append(
                Dropped(commit=fix.commit, reason=result if isinstance(result, str) else result.summary)
            )
            continue
        description = describe(fix, result.failure if result else None)
        if selection.allows(description.category, "history"):
            bugs.append(Bug(fix, result, description))
        else:
            dropped.append(Dropped(commit=fix.commit, reason="left out by --categories"))
    if faults := [each for each in results if isinstance(each, Unusable)]:
        if not any(isinstance(each, Witnessed) for each in results):
            raise CalibrationError(
                "setup-failed", f"{faults[-1].message}\nAfter a change that it cannot see, add --fresh."
            )
        job.listener.warn(
            f"The tests do not work at {len(faults)} of {len(fixes)} fixes. The latest: {faults[-1].message}"
        )
    return bugs, dropped
