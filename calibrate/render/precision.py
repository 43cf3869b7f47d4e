"""Precision in words that every format shares: what is known leads, and nothing unchecked is called false."""

from collections import Counter

from calibrate.render.figures import span
from calibrate.render.plants import told_findings
from calibrate.schema.report import FindingResult, Report
from calibrate.schema.review import Assessment
from calibrate.schema.scores import CheckedPrecision
from calibrate.scoring.similarity import grouped
from calibrate.system.text import count, percent

_EVIDENCE = {"decision": "a person", "later-fix": "a later fix", "model": "the assessor"}


def precision_figure(score: CheckedPrecision) -> str:
    """The estimate where there is one, and otherwise the range."""
    if score.assessed_precision is None or score.precision_range is None:
        return span(score.precision_range)
    return f"about {percent(score.assessed_precision)}"


def precision_facts(report: Report) -> dict[str, str]:
    if report.precision is None:
        return {"Precision": "n/a: no finding was scored"}
    extras = {
        "unlocated": report.unlocated,
        "duplicate": report.duplicates,
        "unjudged": report.unjudged,
        "filtered": report.filtered,
    }
    parts = [
        f"{report.true_positives} {'identifies' if report.true_positives == 1 else 'identify'} a plant",
        f"{report.false_positives} {'does' if report.false_positives == 1 else 'do'} not",
    ]
    strict = f"{percent(report.precision)} ({', '.join([*parts, *(f'{n} {name}' for name, n in extras.items() if n)])})"
    if report.recall_is_lower_bound and report.located_precision != report.precision:
        strict += f"; a lower bound, up to {percent(report.located_precision)} by location alone"
    if not report.false_positives:
        return {"Precision": strict}
    unchecked = count(report.unchecked, "unchecked finding")
    if report.assessed_precision is None:
        truth = f"{span(report.precision_range)}, depending on {unchecked}"
    else:
        truth = f"an estimated {percent(report.assessed_precision)}"
        truth += f", 95% interval {span(report.assessed_precision_interval)}"
        truth += f"; {span(report.precision_range)} depending on {unchecked}" if report.unchecked else ""
    said = {"Precision": truth, "Strict": strict}
    evidence = Counter(
        (each.assessment.evidence, each.assessment.verdict) for each in report.findings if each.assessment
    )
    if evidence:
        said["Checked"] = "; ".join(
            f"by {name}, {', '.join(f'{n} {verdict}' for (by, verdict), n in evidence.most_common() if by == kind)}"
            for kind, name in _EVIDENCE.items()
            if any(by == kind for by, _ in evidence)
        )
    if assessor := report.assessor:
        state = {True: "passed its controls", False: "failed its controls", None: "had nothing to assess"}[
            assessor.trusted
        ]
        said["Assessor"] = f"{assessor.model.model}; {state}; {count(assessor.usage.calls, 'call')}"
    return said


def evidence_sentence(assessment: Assessment) -> str:
    fix = f" ({assessment.fixed_by[:8]})" if assessment.fixed_by else ""
    return f"{assessment.verdict.capitalize()}, by {_EVIDENCE[assessment.evidence]}{fix}. {assessment.reason}".rstrip()


def likely_bugs(report: Report) -> list[tuple[FindingResult, str]]:
    """Those that still stand at HEAD, each once and with its place. A model's word on planted code is left out."""
    planted = {(plant.review, plant.id) for plant in report.plants if not plant.in_commit}

    def is_likely(finding: FindingResult) -> bool:
        said = finding.assessment
        is_near_plant = any((finding.review, verdict.plant) in planted for verdict in finding.verdicts)
        is_valid = (
            said is not None and said.verdict == "valid" and not (said.evidence == "model" and is_near_plant)
        )
        return is_valid and bool(finding.at_head)

    def where(finding: FindingResult) -> str:
        place = ":".join(map(str, filter(None, [finding.file, finding.commit_line])))
        return f"{place} in {report.reviews[finding.review].commit[:8]}, still there at HEAD"

    ordered = sorted(filter(is_likely, told_findings(report)), key=lambda finding: -finding.gravity)
    return [(group[0], where(group[0])) for group in grouped(ordered)]
