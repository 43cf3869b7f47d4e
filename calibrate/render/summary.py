"""A run's headline, gates, facts and next steps, in sentences that every format shares."""

from collections.abc import Mapping

from calibrate.render.benchmark import benchmark_facts
from calibrate.render.figures import comma_list, own_spending, price, span, spending
from calibrate.render.noise import noise_gate_sentence, noise_sentence
from calibrate.render.precision import precision_facts
from calibrate.schema.gate import Gate
from calibrate.schema.report import Report
from calibrate.schema.scores import GroupScore
from calibrate.scoring.figures import total_usage
from calibrate.system.text import count, dollars, duration, percent

LABELS = {
    "pass": "PASS",
    "fail": "FAIL",
    "inconclusive": "INCONCLUSIVE",
    "empty": "NOTHING TO MEASURE",
    "partial": "PARTIAL",
}
MARKS = {"pass": "✓", "fail": "✗", "inconclusive": "?"}
SOURCE_PHRASES = {
    "operator": "made by operators, which are easier to catch than real bugs",
    "history": "from this repository's history of real bugs",
    "model": "written by a model",
    "rules": "that break the team's rules, by a model's word",
    "authored": "from a plants file",
    "imported": "from a public benchmark",
}
_UNCHECKED = (
    ", but only for findings that nothing has checked, which may be real bugs. Use `triage` or --assess"
)


def _may_be_higher(report: Report) -> bool:
    return report.recall_is_lower_bound and report.located_recall != report.recall


def headline(report: Report) -> str:
    if report.stopped_early:
        return (
            f"The run stopped {report.stopped_early}, when its comparison was sure, so it has no scores of its own. "
            f"`run --resume {report.run_id}` finishes it."
        )
    if report.shard:
        failed = f", of which {report.failed_reviews} failed" if report.failed_reviews else ""
        made = count(len(report.reviews), "review")
        return f"Shard {report.shard} made {made}{failed}; `merge` gives the verdict."
    if not report.reviews:
        return (
            gate_sentence(report.gates[0])
            if report.gates
            else "There was nothing to plant, so no review was run."
        )
    caught = f"at least {report.caught}" if _may_be_higher(report) else report.caught
    repeats = f", counting each in {report.repeats} repeats" if report.repeats > 1 else ""
    noun = "past bug" if report.plants and all(plant.in_commit for plant in report.plants) else "planted bug"
    noun = "known bug" if report.benchmarks else noun
    noun = f"serious {noun}" if any(p.optional and not p.optional_as for p in report.plants) else noun
    verb = "pointed at" if report.scorer == "string" else "caught"
    who = f"The reviewer ({report.label})" if report.label else "The reviewer"
    where = f" in {count(len(report.pooled), 'suite')}" if report.pooled else ""
    return f"{who} {verb} {caught} of {count(report.total, noun)}{where} ({percent(report.recall)}){repeats}."


def floor_of(report: Report, category: str | None) -> float | None:
    return next(
        (gate.floor for gate in report.gates if (gate.metric, gate.category) == ("recall", category)), None
    )


def gate_sentence(gate: Gate) -> str:
    if gate.metric == "independence":
        return "The reviewer and the judge are one model family, which --strict forbids; no review was run."
    if gate.metric == "noise":
        return noise_gate_sentence(gate)
    floor = f"the floor of {percent(gate.floor)}"
    if gate.range is None:
        return f"{gate.name} has no finding to measure, which {'meets' if gate.result == 'pass' else 'fails'} {floor}"
    low, high = gate.range
    value = percent(gate.value) if low == high else f"{percent(gate.value)} (range {span(gate.range)})"
    if gate.comment_cap:
        return (
            f"{gate.name} {percent(gate.value)} cannot be held to {floor}: the reviewer seems to stop at "
            f"{count(gate.comment_cap, 'finding')} a review, and snapshots hold more bugs than that. "
            "Plan a suite with --view pull-request"
        )
    if gate.bugs_needed and gate.result == "inconclusive":
        return (
            f"{gate.name} {value} is on too few bugs to pass {floor}, which takes at least {gate.bugs_needed}. "
            "Plan a larger suite"
        )
    relation = {"pass": "meets", "fail": "is below", "inconclusive": "may be above or below"}[gate.result]
    name = (
        f"{gate.basis} {gate.name}"
        if gate.basis not in (None, "strict") or gate.only_unchecked
        else gate.name
    )
    estimate = ", an estimate," if gate.basis == "assessed" else ""
    return f"{name} {value}{estimate} {relation} {floor}{_UNCHECKED if gate.only_unchecked else ''}"


def recall_sentence(report: Report) -> str:
    sentence = f"{percent(report.recall)}, 95% interval {span(report.recall_interval)}"
    if report.recall_is_lower_bound:
        most = f"up to {percent(report.located_recall)} by location alone"
        sentence += (
            f"; a lower bound, {most if _may_be_higher(report) else 'and location alone gives no more'}"
        )
    if report.caught_elsewhere:
        sentence += (
            f"; {report.caught_elsewhere} of the {report.caught} were reported away from the bug's lines"
        )
    return sentence


def answers(report: Report) -> dict[str, str]:
    """What every report opens with: does it catch the bugs that matter, with how much noise, at what cost?"""
    each = (
        "no price reported"
        if report.cost_per_review is None
        else price(report.cost_per_review, report.cost_estimated)
    )
    cost = f"{duration(report.seconds_per_review)} a review, {each}"
    if report.cost_per_catch is not None:
        serious = "" if report.min_bug_severity == "low" else "serious "
        cost += f"; {dollars(report.cost_per_catch)} for each {serious}bug caught"
    return {"Recall": recall_sentence(report), "Noise": noise_sentence(report), "Cost": cost}


def judge_sentence(report: Report) -> str:
    judge = report.judge
    name = " ".join(filter(None, [judge.name, judge.model]))
    if judge.name == "offline":
        name += ", which counts a bug only when the finding gives the fix"
    if report.scorer == "string":
        return "none: scored by location alone"
    checked = "passed its controls" if report.configured_judge_bounded else "had no finding to judge"
    if report.judge_agreement is not None:
        checked += f"; agrees with {percent(report.judge_agreement)} of labelled pairs"
    return f"{name}; {checked}"


def cost_sentence(report: Report) -> str:
    reviewer = comma_list(duration(sum(r.seconds for r in report.reviews)), spending(report.review_usage))
    own = {"judge": report.judge_usage, **({"assessor": report.assessor.usage} if report.assessor else {})}
    used = (f"{role} {own_spending(usage)}" for role, usage in own.items() if usage.calls or usage.cached)
    return "; ".join([f"reviewer {reviewer}", *used])


def facts(report: Report) -> dict[str, str]:
    said = {}
    if report.recall_at and report.caught:
        firsts = ", ".join(f"{percent(value)} in {first}" for first, value in report.recall_at.items())
        said["Recall at"] = f"{firsts}, counting the first findings of each review"
    said |= precision_facts(report)
    said["Plants"] = "; ".join(
        f"{group.total} {SOURCE_PHRASES[name]}" for name, group in report.per_source.items()
    ) + (f"; each counts in {report.repeats} repeats" if report.repeats > 1 else "")
    if optional := sum(plant.optional and not plant.optional_as for plant in report.plants):
        said["Plants"] += f"; {optional} more are optional, being below {report.min_bug_severity} severity"
    if aside := sum(bool(plant.optional_as) for plant in report.plants):
        said["Plants"] += f"; {aside} more are optional, being no defects or about old code"
    said |= benchmark_facts(report.benchmarks)
    if held := len({(plant.commit, plant.id) for plant in report.plants if plant.held_out}):
        said["Held out"] = (
            f"{count(held, 'bug')}, so those and the false alarms are shown only by --json and `runs show`"
        )
    if large := len({review.case for review in report.reviews if review.cut}):
        said["Cut"] = f"{count(large, 'large change')} had only some of the files under review"
    if any(finding.triage == "published" for finding in report.findings):
        said["Triage"] = (
            f"{report.pending} pending; precision {percent(report.triaged_precision)} with published findings"
        )
    elif report.false_positives:
        said["Triage"] = f"{count(report.pending, 'finding')} pending"
    if report.baseline_findings is not None:
        said["Baseline"] = (
            f"precision {percent(report.adjusted_precision)} without "
            f"{count(report.preexisting or 0, 'preexisting finding')}; "
            f"{report.baseline_findings:.1f} findings a review with nothing planted"
        )
    if steady := report.consistency:
        each = ", ".join(map(percent, steady.recall_by_repeat))
        said["Repeats"] = (
            f"recall {each}; {steady.unsteady} of {steady.plants} plants were caught only some of the time"
        )
    if readers := sorted({review.reader for review in report.reviews if review.reader}):
        spent = spending(total_usage(review.reader_usage for review in report.reviews))
        said["Reader"] = comma_list(f"prose was read by {' and '.join(readers)}", spent)
    return {**said, "Judge": judge_sentence(report), "Spent": cost_sentence(report), "Run": report.run_id}


def breakdowns(report: Report) -> dict[str, Mapping[str, GroupScore]]:
    """Categories come last: most hold too few bugs to tell much. A lone view still says what the reviewer saw."""
    splits = {
        "By source": report.per_source,
        "By path": report.per_path,
        "By proof": report.per_proof,
        "By diff size": report.per_diff_size,
    }
    tables: dict[str, Mapping[str, GroupScore]] = {
        "By severity": report.per_severity,
        "By suite": report.per_suite,
        "By view": report.per_view,
        "By giveaway": report.per_giveaway,
        **{title: groups for title, groups in splits.items() if len(groups) > 1},
        "By category": report.per_category,
    }
    return {title: groups for title, groups in tables.items() if groups}


def next_steps(report: Report) -> list[str]:
    steps = []
    missed = [plant for plant in report.plants if plant.status == "missed" and not plant.optional]
    if report.recall_is_lower_bound and any(plant.located for plant in missed):
        steps.append(
            "Some findings are near a plant but give no fix. A model judge can settle them: "
            "--judge anthropic, openai or gemini."
        )
    if report.unlocated:
        steps.append(
            "Some findings name no file and line of this repository. Ask the reviewer for `path:line`."
        )
    if missed and not report.findings:
        steps.append(
            "The reviewer reported nothing. Check that it reviews {base}...HEAD; one that reads "
            "the working tree needs --uncommitted."
        )
    elif missed:
        steps.append("Read the misses, and tell the reviewer what kind of fault to look for.")
    if any(plant.proof in ("unproven", "differs") for plant in missed):
        how = (
            "To score only those: --require-proof witnessed."
            if any(plant.proof == "witnessed" for plant in report.plants)
            else "Prove plants with your tests: --witness-cmd, which for a suite goes to `plan`."
        )
        steps.append(f"A missed plant may be harmless unless it is `witnessed`. {how}")
    if report.pending:
        how = "Decide" if report.assessor else "Check them with --assess, or decide"
        steps.append(f"Findings that match no plant may be real bugs. {how}: review-calibration triage")
    if len(report.commit_ids) == 1 and not report.per_source.keys() & {"history", "rules", "imported"}:
        steps.append(
            "One commit is a spot check. For a number to rely on, freeze a suite of past bugs: "
            "plan --source history --out suite.json (in a young repository: plan --last 40)"
        )
    return steps
