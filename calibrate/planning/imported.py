"""`import`: from a public set's records to a suite, with every record accounted for."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from calibrate.datasets.records import DataSet, LabelledPull
from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.git.clones import Clones, Missing, Wanted
from calibrate.planning.comment_plants import plants_of
from calibrate.planning.saved_suite import describe_missing
from calibrate.schema.public import Benchmark
from calibrate.schema.suite import Case, Dropped, Suite
from calibrate.system.listener import Listener
from calibrate.system.text import clip
from mutants.plant import Exclusion, Plant

_UNTITLED = "Proposed change"
_UNPLACED = "none of its accepted comments fits the code"


@dataclass(frozen=True)
class Choice:
    """Which of a set's pull requests to take."""

    languages: Sequence[str] = ()
    repositories: Sequence[str] = ()
    sample: int | None = None
    seed: int = 0


def imported_suite(data: DataSet, choice: Choice, clones: Clones, listener: Listener) -> Suite:
    reasons = _not_chosen(data.pulls, choice)
    wanted = {
        n: Wanted(pull.pull_request, pull.head) for n, pull in enumerate(data.pulls) if n not in reasons
    }
    found = clones.fetch(list(wanted.values()), listener)
    if said := describe_missing(found):
        listener.warn(said)
    cases: dict[int, Case] = {}
    exclusions: list[Exclusion] = []
    fates: Counter[str] = Counter()
    with listener.progress("Placing the comments", len(wanted)) as advance:
        for done, (number, (request, head)) in enumerate(wanted.items(), 1):
            pull, base, repo = data.pulls[number], found[wanted[number]], clones.find(request)
            advance(done)
            if isinstance(base, Missing):
                reasons[number] = base.reason
                continue
            assert repo is not None
            change = Change.between(repo, base, head)
            if not change.files:
                reasons[number] = "it changes nothing since its merge base"
                continue
            plants, unplaced = plants_of(pull, change)
            exclusions += unplaced
            fates.update([*map(_fate, plants), *("left out: " + each.reason for each in unplaced)])
            if plants:
                cases[number] = _case(pull, base, plants)
            else:
                reasons[number] = _UNPLACED
    for number, pull in enumerate(data.pulls):
        is_counted = reasons.get(number, _UNPLACED) == _UNPLACED
        fates.update(
            "left out with its pull request" if each.accepted else "rejected by the set, and so no bug"
            for each in pull.comments
            if not (each.accepted and is_counted)
        )
    suite = Suite(
        seed=choice.seed,
        cases=tuple(cases.values()),
        benchmark=_benchmark(data, [data.pulls[number] for number in cases], fates),
        commits_seen=len(data.pulls),
        dropped=tuple(
            Dropped(commit=pull.head, pull_request=str(pull.pull_request), reason=reasons[number])
            for number, pull in enumerate(data.pulls)
            if number in reasons
        ),
        exclusions=tuple(exclusions),
    )
    if not any(plant.counts("low") for plant in suite.plants):
        raise CalibrationError(
            "no-plants",
            f"No pull request with a defect is left, so no suite was written. {suite.describe_dropped()} "
            "Choose more of them, or check the network and --repos.",
        )
    return suite


def _not_chosen(pulls: Sequence[LabelledPull], choice: Choice) -> dict[int, str]:
    """By index, with the reason. It needs no repository, so a seed draws the same sample on every machine."""
    in_language = _filter("--language", choice.languages, [pull.language for pull in pulls])
    in_repository = _filter("--repository", choice.repositories, [p.pull_request.repository for p in pulls])

    def reason(pull: LabelledPull) -> str | None:
        if pull.unusable:
            return pull.unusable
        if not (in_language(pull.language) and in_repository(pull.pull_request.repository)):
            return "it is of another language or repository"
        # Nobody has shown such a change to be sound, so it is no healthy one.
        return None if any(each.accepted for each in pull.comments) else "it has no accepted comment"

    def lot(number: int) -> bytes:
        return hashlib.sha256(
            f"{choice.seed} {pulls[number].pull_request} {pulls[number].head}".encode()
        ).digest()

    reasons = {number: said for number, pull in enumerate(pulls) if (said := reason(pull))}
    drawn = sorted((number for number in range(len(pulls)) if number not in reasons), key=lot)
    return reasons | dict.fromkeys(drawn[choice.sample or len(drawn) :], "it is not in the sample")


def _filter(flag: str, given: Sequence[str], known: Sequence[str | None]) -> Callable[[str | None], bool]:
    names = {name.casefold(): name for name in known if name}
    if unknown := [name for name in given if name.casefold() not in names]:
        listed = clip(", ".join(sorted(names.values())), 600)
        way_out = f"They have: {listed}." if names else "They name none, so drop the option."
        raise CalibrationError("usage", f"{flag} {unknown[0]} is not in the set's files. {way_out}")
    chosen = {name.casefold() for name in given}
    return lambda name: not chosen or (name or "").casefold() in chosen


def _case(pull: LabelledPull, base: str, plants: Sequence[Plant]) -> Case:
    return Case(
        commit=pull.head,
        pull_request=pull.pull_request.model_copy(update={"base": base}),
        # The head's own message tells of its last step alone.
        subject=clip(pull.title, 300) or _UNTITLED,
        description=pull.description,
        view="introducing",
        plants=tuple(plants),
    )


def _fate(plant: Plant) -> str:
    if plant.optional_as:
        return {"remark": "optional, as no defect", "old-code": "optional, as about old code"}[
            plant.optional_as
        ]
    return "counted as a bug" if plant.counts("medium") else "optional, as of low severity"


def _benchmark(data: DataSet, kept: Sequence[LabelledPull], fates: Counter[str]) -> Benchmark:
    about = data.about
    sources = Counter(each.source for pull in kept for each in pull.comments if each.accepted)
    written = ", ".join(f"{number:,} from {clip(name, 40)}" for name, number in sources.most_common(8))
    return Benchmark(
        name=about.name,
        url=about.url,
        authors=about.authors,
        licence=about.licence,
        revision=data.revision,
        labels=f"{about.labels} Of the accepted comments that were imported: {written}.",
        caveat="The code and its reviews are public, and may be in a model's training data. This is not the score of "
        f"the set's own leaderboard, which {about.own_score}. Here only defects that the pull request "
        "introduced count, our judge decides what was caught, and our assessor what is noise.",
        pull_requests=len(data.pulls),
        comments=dict(fates.most_common()),
    )
