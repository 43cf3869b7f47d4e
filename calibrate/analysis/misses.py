"""What a run missed, and what is known of why. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from calibrate.analysis.held_out import held_out_in
from calibrate.errors import CalibrationError
from calibrate.schema.naming import reviewer_name
from calibrate.schema.parts import part_of
from calibrate.schema.report import FindingResult, PlantResult, Report
from calibrate.schema.review import ReviewInfo
from calibrate.schema.tuning import Cause, Miss, MissCount, MissReport, NearFinding, StoredSplit
from calibrate.scoring.locate import distance
from calibrate.system.text import clip, count

MOST_REMARKS, REMARK_WIDTH = 3, 400


def miss_report(report: Report, splits: Sequence[StoredSplit], *, force: bool = False) -> MissReport:
    """Unless forced, it tells nothing of a held-out plant, not even whether it was caught."""
    held = held_out_in(report, splits)
    repeats: dict[tuple[str, str], list[PlantResult]] = defaultdict(list)
    for plant in report.plants:
        if not plant.optional and (force or (plant.commit, plant.id) not in held):
            repeats[plant.commit, plant.id].append(plant)
    if not force and (report.part == "holdout" or (held and not repeats)):
        raise CalibrationError(
            "usage",
            f"Run {report.run_id} is of held-out plants, and a prompt that is tuned on their misses spoils the "
            "gate. Run the tuning part, and name that run; or pass --force.",
        )
    findings: dict[int, list[FindingResult]] = defaultdict(list)
    for finding in report.findings:
        findings[finding.review].append(finding)
    judged = [own for each in repeats.values() if (own := [p for p in each if p.status != "unjudged"])]
    misses = [miss for each in judged if (miss := _miss(each, report, findings))]
    totals, missed = Counter(each[0].category for each in judged), Counter(miss.category for miss in misses)
    unjudged = len(repeats) - len(judged)
    return MissReport(
        run_id=report.run_id,
        reviewer=reviewer_name(report),
        part=report.part,
        missed=len(misses),
        total=len(judged),
        withheld=0 if force else len(held),
        unjudged=unjudged,
        notes=(*_kept_out(len(held), unjudged, force), *_meaning(report, misses)),
        per_category={
            name: MissCount(missed=missed[name], total=totals[name])
            for name in sorted(totals, key=lambda name: (-missed[name], name))
        },
        misses=tuple(sorted(misses, key=lambda miss: (-miss.missed / miss.judged, miss.file, miss.line))),
    )


def _miss(
    judged: Sequence[PlantResult], report: Report, findings: dict[int, list[FindingResult]]
) -> Miss | None:
    missed = [
        (plant, _remarks(plant, findings[plant.review])) for plant in judged if plant.status == "missed"
    ]
    if not missed:
        return None
    causes = [_cause(plant, remarks, report.reviews[plant.review]) for plant, remarks in missed]
    cause, plant = max(causes, key=causes.count), missed[0][0]
    said = {(remark.text, remark.filtered): remark for _, remarks in missed for remark in remarks}
    # Those that explain the cause come first, since not all are kept.
    remarks = sorted(said.values(), key=lambda remark: remark.filtered != (cause == "filtered-out"))
    return part_of(
        plant,
        Miss,
        past_bug=plant.in_commit and not plant.is_imported,
        cause=cause,
        missed=len(missed),
        judged=len(judged),
        remarks=remarks[:MOST_REMARKS],
    )


def _remarks(plant: PlantResult, findings: Sequence[FindingResult]) -> list[NearFinding]:
    """The nearest first."""
    near = [(lines, each) for each in findings if (lines := distance(each, plant)) is not None]
    return [
        NearFinding(
            text=clip(finding.text, REMARK_WIDTH),
            severity=finding.severity,
            filtered=finding.filtered,
            reason=next(
                (clip(v.reason, REMARK_WIDTH) for v in finding.verdicts if v.plant == plant.id), None
            ),
        )
        for _, finding in sorted(near, key=lambda pair: pair[0])
    ]


def _cause(plant: PlantResult, remarks: Sequence[NearFinding], review: ReviewInfo) -> Cause:
    if remarks:
        return "filtered-out" if any(remark.filtered for remark in remarks) else "said-something-else"
    if review.output == "unreadable":
        return "unreadable"
    return "left-out" if plant.file in review.not_reviewed else "never-looked"


def _kept_out(held: int, unjudged: int, force: bool) -> Iterator[str]:
    if held and force:
        yield f"This counts {count(held, 'held-out plant')}. A prompt that is tuned on it spoils the gate."
    elif held:
        yield (
            f"Withheld: {count(held, 'plant')}, caught or not, that a split held out or that would give a "
            "held-out one away."
        )
    if unjudged:
        yield f"Not counted: {count(unjudged, 'plant')} whose review failed, or on which the judge gave no answer."


def _meaning(report: Report, misses: Sequence[Miss]) -> Iterator[str]:
    if report.stopped_early:
        yield f"This run stopped {report.stopped_early}."
    if report.shard:
        yield f"This is only shard {report.shard} of a run."
    if report.recall_is_lower_bound:
        yield (
            "The offline judge accepts only a finding that quotes the fix, so what the reviewer said may be "
            "right. Read it before you change the prompt, or rescore the run with a model as the judge."
        )
    if report.scorer == "string":
        yield (
            "This run was scored by location: a miss means that no scored finding stood near the bug. A wrong "
            "remark there counted as a catch, so there may be more misses."
        )
    if any(miss.cause == "filtered-out" for miss in misses):
        given = {"--min-severity": report.min_severity, "--top": report.top}
        filters = " and ".join(f"{flag} {value}" for flag, value in given.items() if value)
        yield f"Findings were filtered by {filters or 'the run'}. To have them judged, rescore with a looser filter."
