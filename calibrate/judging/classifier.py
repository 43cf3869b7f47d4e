"""Asks the judge's model about a team's rules, one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from calibrate.errors import CalibrationError
from calibrate.git.change_text import ChangeText
from calibrate.git.repository import Repository
from calibrate.models.model import Model
from calibrate.models.resolve import Models
from calibrate.schema.classification import Classification, RuleRow
from calibrate.settings.roles import JUDGE
from calibrate.settings.rules import Rules
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.redaction import redact
from calibrate.system.text import clip
from judges.chat import NoAnswer
from judges.rules import read_rule_answer, rule_question
from judges.verdict import MAX_REASON

_NEEDS_A_MODEL = "Rules need a model: set a provider's key and name it with --model, or give --judge-cmd."


@dataclass(frozen=True)
class Classifier:
    model: Model
    rules: Rules
    jobs: int
    listener: Listener

    @classmethod
    def of(cls, models: Models, rules: Rules, listener: Listener) -> Self:
        try:
            # The offline judge reads no rules, but `--model` may.
            model = models.find(JUDGE) if models.options.keyword(JUDGE) else models.require(JUDGE)
        except CalibrationError as error:
            raise CalibrationError(error.code, f"{error.message}\n{_NEEDS_A_MODEL}") from None
        if model is None:
            raise CalibrationError("no-judge", _NEEDS_A_MODEL)
        return cls(model, rules, models.options.judge_jobs, listener)

    def about_all(self, change: ChangeText, rules: Sequence[str]) -> list[RuleRow]:
        """An API is asked one question first, so that the others find their shared start in its cache."""
        first = not self.model.is_command
        asked = [(change, rule) for rule in rules]
        return [*map(self._row, asked[:first]), *self.rows(asked[first:])]

    def rows(self, asked: Sequence[tuple[ChangeText, str]]) -> list[RuleRow]:
        with self.listener.progress("Classifying", len(asked)) as advance:
            return parallel(self._row, asked, self.jobs, advance)

    def _row(self, asked: tuple[ChangeText, str]) -> RuleRow:
        change, rule = asked
        try:
            answer, _ = self.model.ask(
                rule_question(change.commits, change.diff, self.rules[rule]), read_rule_answer, cached=False
            )
        except NoAnswer as failure:
            return RuleRow(
                rule=rule, verdict=None, certainty=None, reason=clip(redact(str(failure)), MAX_REASON)
            )
        return RuleRow(rule=rule, verdict=answer.verdict, certainty=answer.certainty, reason=answer.reason)


def classify(repo: Repository, base: str, head: str, classifier: Classifier) -> Classification:
    """The commits that `head` has and `base` lacks, as a pull request shows them."""
    base_id, head_id = repo.commit(base).id, repo.commit(head).id
    code, fork, _ = repo.git.attempt("merge-base", base_id, head_id)
    if code:
        raise CalibrationError(
            "git", f"`{base}` and `{head}` share no commit. In a shallow clone, run `git fetch --unshallow`."
        )
    change = ChangeText.between(repo, fork.decode().strip(), head_id)
    if not change.files:
        raise CalibrationError(
            "usage", f"`{head}` changes nothing since `{base}`. Commit your work, or name another --base."
        )
    rows = classifier.about_all(change, list(classifier.rules))
    verdicts, open_rows = {row.verdict for row in rows}, [row for row in rows if row.verdict is None]
    if open_rows and "broken" not in verdicts:
        raise CalibrationError(
            "unjudged",
            f"There is no answer for {', '.join(f'`{row.rule}`' for row in open_rows)}, so the change cannot be said "
            f"to follow the rules. Try again, or raise --judge-timeout. The first cause: {open_rows[0].reason}",
        )
    return Classification(
        verdict="broken" if "broken" in verdicts else "holds",
        rows=tuple(rows),
        base=fork.decode().strip(),
        head=head_id,
        model=classifier.model.info.model or classifier.model.name,
        usage=classifier.model.chat.spent,
    )
