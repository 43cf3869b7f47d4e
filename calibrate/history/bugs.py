"""From fixes to bugs: proven where there are tests, and described."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibrate.history.description import Description, describe
from calibrate.history.file_versions import FileVersions
from calibrate.history.filters import why_not_a_bug
from calibrate.history.fix import Fix
from calibrate.history.labeller import Labeller
from calibrate.history.labelling import labels_of
from calibrate.history.proofs import Proofs, RegressionTest
from calibrate.proving.runners.runner import FailedTest
from mutants.catalogue import Selection
from mutants.fixes.trace import change_of
from mutants.plant import Edit, Plant, past_bug_id


@dataclass(frozen=True)
class Bug:
    fix: Fix
    description: Description
    witness: RegressionTest | None = None

    def plant(self, edits: Sequence[Edit]) -> Plant:
        """`edits` are the fix's hunks as they stand in one commit."""
        first, *others = edits
        return Plant(
            **dict(first),
            id=past_bug_id(self.fix.commit),
            also=tuple(others),
            source="history",
            fixed_by=self.fix.commit,
            category=self.description.category,
            operator="history",
            defect=self.description.defect,
            severity=self.description.severity,
            severity_reason=self.description.severity_reason,
            function=self.fix.hunks[0].unit.name,
            proof="witnessed" if self.witness else "unproven",
            witnessed_by=self.witness.failure.test if self.witness else None,
        )


def bugs_of(
    fixes: Sequence[Fix],
    proofs: Proofs | None,
    versions: FileVersions,
    selection: Selection,
    labeller: Labeller | None,
) -> tuple[list[Bug], dict[str, str]]:
    """The bugs, and why each other fix is dropped. A model, if given, labels them in place of the rules."""
    proven: list[tuple[Fix, RegressionTest | None]] = []
    reasons: dict[str, str] = {}
    for fix, result in zip(fixes, proofs.witnesses(fixes) if proofs else [None] * len(fixes), strict=True):
        if isinstance(result, str):
            reasons[fix.commit] = result
        else:
            proven.append((_narrowed(fix, result.hunks) if result else fix, result))
    failures = [(fix, witness.failure if witness else None) for fix, witness in proven]
    labels = labels_of(labeller, failures, versions) if labeller else [None] * len(proven)
    bugs = []
    for (fix, witness), label in zip(proven, labels, strict=True):
        verdict = label or _by_rules(fix, witness.failure if witness else None, versions)
        if isinstance(verdict, str):
            reasons[fix.commit] = verdict
            continue
        verdict = replace(verdict, category="security") if fix.is_security else verdict
        if selection.allows(verdict.category, "history"):
            bugs.append(Bug(_narrowed(fix, verdict.hunks), verdict, witness))
        else:
            reasons[fix.commit] = "left out by --categories"
    return bugs, reasons


def _narrowed(fix: Fix, numbers: Sequence[int]) -> Fix:
    """Without the hunks that are no part of the bug. Those that make the same change as one that is, stay."""
    changes = {change_of(hunk) for number, hunk in enumerate(fix.hunks, 1) if number in numbers}
    return replace(fix, hunks=tuple(hunk for hunk in fix.hunks if change_of(hunk) in changes) or fix.hunks)


def _by_rules(fix: Fix, failure: FailedTest | None, versions: FileVersions) -> Description | str:
    description = describe(fix, failure)
    return why_not_a_bug(fix, description.category, failure, versions) or description
