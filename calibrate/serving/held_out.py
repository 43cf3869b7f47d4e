"""What of a report may be told to whoever tunes the reviewer. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.analysis.held_out import held_out_in
from calibrate.analysis.overlap import commit_tie
from calibrate.schema.report import FindingResult, PlantResult, Report
from calibrate.schema.tuning import StoredSplit
from calibrate.scoring.locate import distance

_WITHHELD = "(withheld: it may describe a held-out bug)"


@dataclass(frozen=True)
class Disclosure:
    shown: Report
    """Its plants and findings may be told. Its other fields are as they were, and may not."""
    masked: Report
    """For a brief: it has every plant and finding, and no words of a finding that is withheld."""
    is_split: bool


def disclosure(report: Report, splits: Sequence[StoredSplit]) -> Disclosure:
    """A past bug stays in the code of a tuning run, so a finding is told only if it points at a plant that is."""
    if not splits and report.part is None:
        return Disclosure(report, report, is_split=False)
    held = held_out_in(report, splits)
    held_back = {tie for split in splits for tie in split.held_back}
    by_review: dict[int, list[PlantResult]] = defaultdict(list)
    for plant in report.plants:
        by_review[plant.review].append(plant)

    def is_safe(finding: FindingResult) -> bool:
        judged = {verdict.plant for verdict in finding.verdicts}
        about = [p for p in by_review[finding.review] if p.id in judged or distance(finding, p) is not None]
        fixes = (each.fixed_by for each in (finding.assessment, finding.overruled) if each and each.fixed_by)
        return (
            bool(about)
            and not any((plant.commit, plant.id) in held for plant in about)
            and not any(commit_tie(fix) in held_back for fix in fixes)
        )

    safe = list(map(is_safe, report.findings))
    findings = [_bare(each) if ok else _masked(each) for each, ok in zip(report.findings, safe, strict=True)]
    shown = {
        "plants": tuple(plant for plant in report.plants if (plant.commit, plant.id) not in held),
        "findings": tuple(each for each, ok in zip(findings, safe, strict=True) if ok),
    }
    masked = report.model_copy(update={"findings": tuple(findings)})
    return Disclosure(report.model_copy(update=shown), masked, is_split=True)


def _bare(finding: FindingResult) -> FindingResult:
    """Without what was said of it in the light of other bugs."""
    return finding.model_copy(update={"rejected_afar": (), "assessment": None, "overruled": None})


def _masked(finding: FindingResult) -> FindingResult:
    verdicts = tuple(verdict.model_copy(update={"reason": _WITHHELD}) for verdict in finding.verdicts)
    return finding.model_copy(update={"text": _WITHHELD, "verdicts": verdicts})
