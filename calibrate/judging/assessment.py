"""Puts the findings that nothing else has checked before the assessor, once it has passed its controls."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping, Sequence

from calibrate.git.change import Changes
from calibrate.judging.assessor import Assessor
from calibrate.judging.defects import defect_of
from calibrate.judging.excerpt import excerpt_of
from calibrate.judging.reviewed_code import reviewed_code
from calibrate.judging.sharing import each_by_start
from calibrate.judging.stock_controls import stock_controls
from calibrate.schema.finding import Finding
from calibrate.schema.judging import AssessorInfo
from calibrate.schema.review import Assessment, JudgedFinding, Review
from calibrate.scoring.checked import distrust
from calibrate.scoring.noise import estimate_from, noise_kinds
from calibrate.scoring.score import score
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.redaction import redact
from calibrate.system.text import count
from judges.assessor import Excerpt, Opinion
from judges.chat import NoAnswer
from judges.reference import oracle_claim
from mutants.plant import PROOF_STRENGTH

CONTROL_PLANTS = 6
Key = tuple[int, int]

_NO_CODE = Assessment(
    verdict="unknown", evidence="model", reason="The finding leads to no code of the repository."
)


def open_findings(reviews: Sequence[Review]) -> list[Key]:
    """By review and index, those that identify no plant and have no stronger evidence than a model's."""
    return [
        (number, index)
        for number, review in enumerate(reviews)
        for index in (() if review.baseline else score(review).unmatched)
        if (known := review.findings[index].assessment) is None or known.evidence == "model"
    ]


def assess_all(
    assessor: Assessor,
    reviews: Sequence[Review],
    samples: Sequence[Review],
    changes: Changes,
    listener: Listener,
) -> tuple[list[Review], AssessorInfo]:
    """`samples` hold the bugs for its controls."""
    started, wanted = time.monotonic(), open_findings(reviews)
    if not (wanted and samples):
        return list(reviews), assessor.records[-1] if assessor.records else AssessorInfo(model=assessor.info)
    record = assessor.records[-1] if assessor.records else _controls(assessor, samples, changes, listener)
    found: dict[Key, Assessment | None] = {}
    if record.trusted:
        sample = _sample(wanted, reviews, assessor.sample_size(len(wanted), len(reviews)))
        excerpts = {
            (n, i): excerpt_of(reviews[n].findings[i], reviewed_code(changes.of(reviews[n]), reviews[n]))
            for n, i in sample
        }
        answers = each_by_start(
            assessor.ask,
            filter(None, excerpts.values()),
            lambda excerpt: excerpt.code,
            assessor.jobs,
            listener,
            "Assessing",
        )
        found = {
            key: _assessment(answers[excerpt]) if excerpt else _NO_CODE for key, excerpt in excerpts.items()
        }
        if failures := [each for each in answers.values() if isinstance(each, NoAnswer)]:
            listener.warn(
                redact(
                    f"The assessor left {count(len(failures), 'finding')} unchecked. First cause: {failures[0]}"
                )
            )
    else:
        listener.warn(distrust(record))

    assessed = _updated(reviews, {key: {"assessment": found.get(key), "estimate": None} for key in wanted})
    if found and (unsampled := [key for key in wanted if key not in found]):
        kinds = [noise_kinds(score(review)) for review in assessed]
        estimate = estimate_from([kinds[number][index] for number, index in found])
        assessed = _updated(assessed, {key: {"estimate": estimate} for key in unsampled})
    usage = assessor.model.usage(record.usage.seconds + time.monotonic() - started)
    assessor.records.append(record.model_copy(update={"usage": usage}))
    return assessed, assessor.records[-1]


def _updated(reviews: Sequence[Review], updates: Mapping[Key, Mapping[str, object]]) -> list[Review]:
    def findings(number: int) -> Iterator[JudgedFinding]:
        return (
            each.model_copy(update=updates.get((number, i)))
            for i, each in enumerate(reviews[number].findings)
        )

    return [review.model_copy(update={"findings": tuple(findings(n))}) for n, review in enumerate(reviews)]


def _sample(wanted: Sequence[Key], reviews: Sequence[Review], size: int) -> list[Key]:
    """By a hash of each finding: a reviewer cannot know which are drawn, and a rescore draws the same."""

    def lot(key: Key) -> bytes:
        review, finding = reviews[key[0]], reviews[key[0]].findings[key[1]]
        drawn = [review.commit, review.case, review.repeat, key[1], finding.text]
        return hashlib.sha256(json.dumps(drawn).encode()).digest()

    return sorted(sorted(wanted, key=lot)[:size])


def _assessment(answer: Opinion | NoAnswer) -> Assessment | None:
    if isinstance(answer, NoAnswer):
        return None
    return Assessment(
        verdict=answer.verdict,
        evidence="model",
        certainty=answer.certainty,
        reason=answer.reason,
        kind=answer.kind,
    )


def _trials(reviews: Sequence[Review], changes: Changes) -> list[tuple[Excerpt | None, set[str]]]:
    """For each bug two questions, on the faulty and on the correct code, each with its right answers."""
    planted = {plant.id: (review, plant) for review in reviews for plant in review.plants}
    if any(plant.is_imported for _, plant in planted.values()):
        # These have no correct code, and a label that is wrong must not fail a sound assessor.
        pairs = stock_controls(CONTROL_PLANTS)
        return [
            each for pair in pairs for each in zip(pair, ({"valid"}, {"invalid", "trivial"}), strict=True)
        ]
    # A broken rule need be no defect, so a sound assessor may call it trivial.
    planted = {name: each for name, each in planted.items() if each[1].proof != "classified"} or planted
    # The statement must be true, and worth a comment: serious and well proven plants come first.
    sample = sorted(
        planted.values(),
        key=lambda each: (not each[1].counts("medium"), -PROOF_STRENGTH[each[1].proof], each[1].id),
    )[:CONTROL_PLANTS]
    trials = []
    for review, plant in sample:
        statement = Finding(
            file=plant.file, line=plant.planted_line, text=oracle_claim(defect_of(plant)).text
        )
        true = {"valid"} if plant.counts("medium") else {"valid", "trivial"}
        for without, right in ((None, true), (plant, {"invalid", "trivial"})):
            trials.append(
                (excerpt_of(statement, reviewed_code(changes.of(review), review, without=without)), right)
            )
    return trials


def _controls(
    assessor: Assessor, reviews: Sequence[Review], changes: Changes, listener: Listener
) -> AssessorInfo:
    """A true statement of a defect must be upheld on the faulty code, and refuted on the correct code."""
    trials = _trials(reviews, changes)
    bugs = len(trials) // 2

    def verdict(trial: tuple[Excerpt | None, set[str]]) -> str | None:
        """A model slips now and then. A wrong answer stands unless the next one is right."""
        said = None
        for _ in range(2):
            answer = assessor.ask(trial[0], cached=False) if trial[0] else None
            said = answer.verdict if isinstance(answer, Opinion) else said
            if said in trial[1]:
                break
        return said

    with listener.progress("Checking the assessor", len(trials)) as advance:
        said = parallel(verdict, trials, assessor.jobs, advance)
    is_right = [each in trial[1] for each, trial in zip(said, trials, strict=True)]
    upheld, refuted = sum(is_right[::2]), sum(is_right[1::2])
    # Some past bugs cannot be told from the code alone. To uphold what is not there is the graver fault.
    least = bugs - bugs // 3
    trusted = bool(bugs) and min(upheld, refuted) >= least and said[1::2].count("valid") <= bugs // 6
    return AssessorInfo(model=assessor.info, trusted=trusted, plants=bugs, upheld=upheld, refuted=refuted)
