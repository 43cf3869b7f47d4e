"""Measures an assessor on labelled claims about the bundled sample code, which are harder than its controls."""

import time

from pydantic import BaseModel

from calibrate.errors import CalibrationError
from calibrate.judging.assessor import Assessor
from calibrate.judging.excerpt import ReviewedCode, excerpt_of
from calibrate.schema.finding import Finding
from calibrate.schema.judge_check import AssessorCheck, WrongClaim
from calibrate.system.bundled import bundled
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from judges.assessor import Opinion
from judges.chat import NoAnswer
from mutants.apply import apply_edits
from mutants.plant import Edit


class LabelledClaim(BaseModel):
    finding: Finding
    label: str
    edit: Edit | None = None
    """Made in the code before it is shown."""


def bundled_claims() -> list[LabelledClaim]:
    return list(
        map(
            LabelledClaim.model_validate_json,
            (bundled("judge-pairs") / "claims.jsonl").read_bytes().splitlines(),
        )
    )


def measure_assessor(assessor: Assessor, listener: Listener) -> AssessorCheck:
    def answer(claim: LabelledClaim) -> Opinion | NoAnswer:
        def read(path: str) -> bytes:
            data = (bundled("judge-pairs") / "source" / path).read_bytes()
            return apply_edits(path, data, [claim.edit] if claim.edit else []).data

        excerpt = excerpt_of(claim.finding, ReviewedCode(read, lambda _words: ()))
        assert excerpt is not None
        return assessor.ask(excerpt)

    claims, started = bundled_claims(), time.monotonic()
    with listener.progress("Measuring the assessor", len(claims)) as advance:
        answers = parallel(answer, claims, assessor.jobs, advance)
    if not any(isinstance(each, Opinion) for each in answers):
        raise CalibrationError(
            "unjudged", f"The assessor answered none of the claims: {answers[0]}\nFix the assessor."
        )
    decided = [
        (c, a)
        for c, a in zip(claims, answers, strict=True)
        if isinstance(a, Opinion) and a.verdict != "unknown"
    ]
    wrong = [(c, a) for c, a in decided if (c.label == "valid") != (a.verdict == "valid")]
    true, upheld = sum(each.label == "valid" for each in claims), sum(a.verdict == "valid" for _, a in wrong)
    return AssessorCheck(
        model=assessor.info,
        n=len(claims),
        decided=len(decided),
        agreement=1 - len(wrong) / len(decided) if decided else None,
        false_upheld=upheld,
        false_upheld_rate=upheld / (len(claims) - true),
        true_refuted=len(wrong) - upheld,
        true_refuted_rate=(len(wrong) - upheld) / true,
        wrong=tuple(
            WrongClaim(claim=c.finding.text, label=c.label, verdict=a.verdict, reason=a.reason)
            for c, a in wrong
        ),
        usage=assessor.model.usage(time.monotonic() - started),
    )
