"""The model that labels bugs while a suite is planned, and what it is told of severity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from calibrate.errors import CalibrationError
from calibrate.models.model import Model
from calibrate.models.resolve import Models, advice_for
from calibrate.settings.roles import JUDGE, PLANTER
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.text import clip, count
from judges.chat import NoAnswer, Question
from mutants.plant import BUG_SEVERITIES

Label = TypeVar("Label")

SEVERITY_GUIDE = """\
`severity` says how much the bug matters to the project's users. Ask who runs into it, and what happens to them.
- high: a security breach, lost or wrong data, or a crash in ordinary use.
- medium: wrong behaviour in a case that real users meet, though not most of them.
- low: both rare and mild, or only cosmetic. For example: the wording or type of an error for input that fails \
anyway, a repr or log line, a warning, or a contrived input that real callers would hardly pass.
`reason` is one sentence on who runs into the bug and what happens. Write it before you choose the severity."""
SEVERITY_FIELDS = {"reason": {"type": "string"}, "severity": {"type": "string", "enum": list(BUG_SEVERITIES)}}


@dataclass(frozen=True)
class Labeller:
    model: Model
    is_required: bool
    """The user named it for planning, so a plan must not go on without it."""
    jobs: int
    listener: Listener

    @classmethod
    def of(cls, models: Models, listener: Listener) -> Self | None:
        """The planter's model, or else a judge that is named and reached by API."""
        if model := models.find(PLANTER):
            return cls(model, True, models.options.judge_jobs, listener)
        try:
            judge = None if models.options.spec(JUDGE).cmd else models.find(JUDGE)
        except CalibrationError as error:
            listener.warn(f"The bugs get no severity, so all of them will count. {error.message}")
            return None
        model = models.find(PLANTER, judge)
        return cls(model, False, models.options.judge_jobs, listener) if model else None

    def labels(
        self, questions: Sequence[Question], parse: Callable[[str], Label], task: str = "Labelling bugs"
    ) -> list[Label | None]:
        """None where the answer was of no use."""

        def ask(question: Question) -> Label | NoAnswer:
            try:
                return self.model.ask(question, parse)[0]
            except NoAnswer as error:
                if error.fatal and self.is_required:
                    message = f"The planter cannot label bugs: {error}\n{advice_for(error, PLANTER)}"
                    raise CalibrationError("setup-failed", message) from None
                return error

        with self.listener.progress(task, len(questions)) as advance:
            answers = parallel(ask, questions, self.jobs, advance)
        if errors := [each for each in answers if isinstance(each, NoAnswer)]:
            self.listener.warn(
                f"{task}: the planter gave no usable answer for {len(errors)} of {count(len(answers), 'bug')}, so "
                f"rules decide those. A bug with no severity counts. The last: {errors[-1]}\n"
                f"{advice_for(errors[-1], PLANTER)}"
            )
        return [None if isinstance(each, NoAnswer) else each for each in answers]


def one_line(text: str | None) -> str:
    """A model's sentence, fit to store."""
    return clip(text or "", 500).encode(errors="replace").decode()
