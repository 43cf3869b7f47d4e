"""Measures an assessor on labelled claims, which are harder than its controls."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from calibrate.errors import CalibrationError
from calibrate.judging.assessor import Assessor
from calibrate.judging.excerpt import ReviewedCode, excerpt_of
from calibrate.schema.finding import Finding
from calibrate.schema.judge_check import AssessorCheck, WrongClaim
from calibrate.scoring.intervals import Group, rate_interval
from calibrate.system.bundled import bundled
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from judges.assessor import Excerpt, Opinion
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


class Trial(NamedTuple):
    excerpt: Excerpt
    label: str
    group: str
    """Claims about one change or file are no independent trials."""


def bundled_trials() -> list[Trial]:
    def trial(claim: LabelledClaim) -> Trial:
        def read(path: str) -> bytes:
            data = (bundled("judge-pairs") / "source" / path).read_bytes()
            return apply_edits(path, data, [claim.edit] if claim.edit else []).data

        excerpt = excerpt_of(claim.finding, ReviewedCode(read, lambda _words: ()))
        assert excerpt is not None
        return Trial(excerpt, claim.label, claim.finding.file or "")

    return list(map(trial, bundled_claims()))


def measure_assessor(
    assessor: Assessor, claims: Sequence[Trial], source: str, listener: Listener
) -> AssessorCheck:
    started = time.monotonic()
    with listener.progress("Measuring the assessor", len(claims)) as advance:
        answers = parallel(assessor.ask, [each.excerpt for each in claims], assessor.jobs, advance)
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
    tried, missed = Counter(c.group for c, _ in decided), Counter(c.group for c, _ in wrong)
    said = [
        (c.label == "valid", a.verdict if isinstance(a, Opinion) else "unknown")
        for c, a in zip(claims, answers, strict=True)
    ]
    return AssessorCheck(
        model=assessor.info,
        claims=source,
        n=len(claims),
        decided=len(decided),
        agreement=1 - len(wrong) / len(decided) if decided else None,
        agreement_interval=rate_interval(
            [Group(size - missed[name], size, size) for name, size in tried.items()]
        ),
        on_true=dict(Counter(verdict for is_true, verdict in said if is_true)),
        on_false=dict(Counter(verdict for is_true, verdict in said if not is_true)),
        false_upheld=upheld,
        false_upheld_rate=upheld / (len(claims) - true),
        true_refuted=len(wrong) - upheld,
        true_refuted_rate=(len(wrong) - upheld) / true,
        wrong=tuple(
            WrongClaim(claim=c.excerpt.claim.text, label=c.label, verdict=a.verdict, reason=a.reason)
            for c, a in wrong
        ),
        usage=assessor.model.usage(time.monotonic() - started),
    )
