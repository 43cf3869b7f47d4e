"""Measures a judge on labelled pairs and on tricks, and remembers the result."""

import time
from collections.abc import Sequence
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.judging.labelled import Labelled, read_pairs
from calibrate.judging.pairs import ask
from calibrate.judging.setup import ConfiguredJudge
from calibrate.models.identity import digest
from calibrate.schema.judge_check import Accepted, JudgeCheck, WrongPair
from calibrate.schema.loader import load_if_intact
from calibrate.store.runs import Store
from calibrate.system.atomic import save
from calibrate.system.bundled import bundled
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.redaction import redact
from calibrate.system.text import percent
from judges.agreement import Confusion
from judges.tricks import tricks
from judges.verdict import Unjudged, Verdict

TRICK_PLANTS = 12


def measure_judge(
    judge: ConfiguredJudge, path: Path | None, store: Store | None, listener: Listener
) -> JudgeCheck:
    started = time.monotonic()
    pairs = read_pairs(path or bundled("judge-pairs") / "pairs.jsonl")
    defects = list(dict.fromkeys(pair.defect for pair in pairs))
    spread = defects[:: max(1, len(defects) // TRICK_PLANTS)][:TRICK_PLANTS]
    tried = [(name, (defect, claim)) for defect in spread for name, claim in tricks(defect).items()]
    questions = [*((pair.defect, pair.claim) for pair in pairs), *(pair for _, pair in tried)]
    with listener.progress("Measuring the judge", len(questions)) as advance:
        answers = parallel(lambda pair: ask(judge.cached, pair), questions, judge.jobs, advance)
    judge.keep_verdicts()
    labelled = list(zip(pairs, answers, strict=False))
    confusion = Confusion.of(
        [(pair.match, answer.match) for pair, answer in labelled if isinstance(answer, Verdict)]
    )
    if confusion.agreement is None:
        raise CalibrationError(
            "unjudged", f"The judge answered none of the pairs: {answers[0]}\nFix the judge."
        )
    result = JudgeCheck(
        judge=judge.info,
        pairs=str(path) if path else "bundled (model-labelled)",
        n=confusion.n,
        unjudged=len(pairs) - confusion.n,
        agreement=confusion.agreement,
        kappa=confusion.kappa,
        false_accepts=confusion.false_accepts,
        false_rejects=confusion.false_rejects,
        false_accept_rate=confusion.false_accept_rate,
        false_reject_rate=confusion.false_reject_rate,
        per_voice=_accepted([(pair.voice, answer) for pair, answer in labelled]),
        tricks=_accepted(list(zip((name for name, _ in tried), answers[len(pairs) :], strict=True))),
        wrong=tuple(_wrong(p, a) for p, a in labelled if isinstance(a, Verdict) and a.match != p.match),
        judge_usage=judge.usage(time.monotonic() - started),
    )
    if store:
        save(_stored_check(judge, store), result.model_dump_json())
    return result


def agreement_of(judge: ConfiguredJudge, store: Store) -> float | None:
    check = load_if_intact(JudgeCheck, _stored_check(judge, store))
    return check.agreement if check else None


def _stored_check(judge: ConfiguredJudge, store: Store) -> Path:
    return store.judge_check(judge.info.identity or digest(str(judge.info)))


def require_agreement(check: JudgeCheck, floor: float) -> None:
    if not check.meets(floor):
        raise CalibrationError(
            "control-failed",
            f"The judge agrees with {percent(check.agreement)} of the {check.n} labelled pairs that it answered "
            f"({check.unjudged} unanswered), and --min-judge-agreement asks for {percent(floor)}. "
            "`check-judge` lists its mistakes; use a stronger judge.",
        )


def _accepted(rows: Sequence[tuple[str | None, Verdict | Unjudged]]) -> dict[str, Accepted]:
    answered = [(name, answer.match) for name, answer in rows if name and isinstance(answer, Verdict)]
    return {
        name: Accepted(n=sum(each == name for each, _ in answered), accepted=answered.count((name, True)))
        for name in sorted({name for name, _ in answered})
    }


def _wrong(pair: Labelled, verdict: Verdict) -> WrongPair:
    return WrongPair(
        line=pair.number,
        voice=pair.voice,
        label=pair.match,
        defect=pair.defect.description,
        finding=pair.claim.text,
        reason=redact(verdict.reason),
    )
