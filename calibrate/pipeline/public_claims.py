"""A balanced sample of a public set's accepted and rejected comments, each with the code that an assessor gets."""

from collections.abc import Iterator
from itertools import islice

from calibrate.datasets.claims import Half, drawn
from calibrate.datasets.records import Comment, DataSet, LabelledPull
from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.git.clones import NO_FILES, Clones, Missing, Wanted, merge_base
from calibrate.judging.check_assessor import Trial
from calibrate.judging.excerpt import excerpt_of
from calibrate.judging.reviewed_code import reviewed_code
from calibrate.planning.comment_plants import place_of
from calibrate.schema.finding import Finding
from calibrate.schema.review import Review
from calibrate.system.listener import Listener
from calibrate.system.text import count

# Of each label.
MOST_CLAIMS = 100


def public_claims(data: DataSet, clones: Clones, listener: Listener, half: Half = "reported") -> list[Trial]:
    found: dict[Wanted, str | Missing] = {}
    lost = 0

    def first(size: int, waiting: Iterator[tuple[LabelledPull, Comment]]) -> list[Trial]:
        nonlocal lost
        trials: list[Trial] = []
        while batch := list(islice(waiting, size - len(trials))):
            wanted = [Wanted(pull.pull_request, pull.head) for pull, _ in batch]
            found.update(clones.fetch([each for each in wanted if each not in found], listener))
            made = [
                _trial(each, comment, found[each], clones)
                for each, (_, comment) in zip(wanted, batch, strict=True)
            ]
            trials += filter(None, made)
            lost += made.count(None)
        return trials

    # The rejected ones are the fewer.
    false = first(MOST_CLAIMS, drawn(data, half, accepted=False))
    true = first(len(false), drawn(data, half, accepted=True))
    if not true:
        raise CalibrationError(
            "bad-input",
            f"No accepted and rejected comments of {data.about.name} could be put beside their code. Name a copy that "
            "holds both kinds, and check the network and --repos.",
        )
    if lost:
        listener.warn(f"{count(lost, 'comment')} of the draw had no code here, and others took their place.")
    return [*true, *false[: len(true)]]


def _trial(wanted: Wanted, comment: Comment, base: str | Missing, clones: Clones) -> Trial | None:
    repo = clones.find(wanted.pull_request)
    # Only the comment's own file is needed, and not a whole checkout.
    if repo and isinstance(base, Missing) and base.reason == NO_FILES:
        base = merge_base(repo, wanted)
    if repo is None or isinstance(base, Missing):
        return None
    try:
        change = Change.between(repo, base, wanted.head)
        if isinstance(place := place_of(comment, change), str):
            return None
        finding = Finding(file=place.file, line=place.start, end_line=place.end, text=comment.text)
        excerpt = excerpt_of(finding, reviewed_code(change, Review(case=0, commit=wanted.head, plants=())))
    except CalibrationError:
        return None
    return Trial(excerpt, "valid" if comment.accepted else "invalid", wanted.head) if excerpt else None
