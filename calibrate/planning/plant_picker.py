"""Picks one review's plants, preferring those that the project's tests fail on."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain

from calibrate.git.change import Change
from calibrate.packages.tree import Tree
from calibrate.planning.job import PlanJob
from calibrate.planning.removed_lines import RemovedLines
from calibrate.proving.build_check import Builder, builder_for
from calibrate.proving.project_tests import Prove, project_tests
from calibrate.schema.suite import Case, Scope, Suite
from calibrate.settings.options import DEFAULT_PLANTS, ProofOptions
from mutants.apply import lies_within
from mutants.candidate import Candidate
from mutants.choose import Chooser
from mutants.generate import examined
from mutants.plant import Exclusion, Plant


class PlantPicker:
    """Picks plant sets from one commit. No plant is tried twice or handed out twice."""

    def __init__(
        self,
        chooser: Chooser,
        prove: Prove | None,
        builder: Builder | None,
        fits: Callable[[Plant], bool],
        options: ProofOptions,
    ) -> None:
        self._chooser, self._prove, self._builder = chooser, prove, builder
        self._fits, self._options = fits, options
        self._tried: dict[str, Plant] = {}
        self._used: set[str] = set()
        self.unviable: dict[str, Exclusion] = {}
        self.gave_up = False

    def pick(self, count: int, earlier: Sequence[Plant]) -> list[Plant]:
        plants: list[Plant] = []
        limit = self._trials + self._options.witness_trials
        # A plant whose fix is in the diff comes after every other, however well it is proven.
        for easy_too in (False, True):
            choose = partial(self._chooser.choose, count, earlier=earlier, easy_too=easy_too)
            if self._prove and self._trials < limit:
                plants = self._witnessed(choose, plants, self._prove, limit)
            plants = self._filled(choose, plants)
        plants = [self._tried.get(plant.id, plant) for plant in plants]
        plants = self._viable(plants, self._builder.together) if self._builder else plants
        self._used.update(plant.id for plant in plants)
        return plants

    @property
    def _trials(self) -> int:
        return len(self._tried) + len(self.unviable)

    def _is_free(self, plant: Plant) -> bool:
        return plant.id not in self._used and plant.id not in self.unviable and self._fits(plant)

    def _viable(self, plants: Sequence[Plant], check: Prove) -> list[Plant]:
        results = check(plants) if plants else []
        pairs = zip(plants, results, strict=True)
        self.unviable.update((plant.id, each) for plant, each in pairs if isinstance(each, Exclusion))
        return [each for each in results if isinstance(each, Plant)]

    def _built(self, plants: Sequence[Plant]) -> list[Plant]:
        return self._viable(plants, self._builder.checked) if self._builder else list(plants)

    def _filled(self, choose: Callable[..., list[Plant]], kept: list[Plant]) -> list[Plant]:
        def strong_enough(plant: Plant) -> bool:
            return self._is_free(plant) and plant.meets(self._options.require_proof)

        while True:
            chosen = choose(keep=kept, accept=strong_enough)
            if len(kept := self._built(chosen)) == len(chosen):
                return kept

    def _witnessed(
        self, choose: Callable[..., list[Plant]], settled: list[Plant], prove: Prove, limit: int
    ) -> list[Plant]:
        """Fill the set with untried plants, try those side by side, keep the proven, and fill it again."""

        def may_be_witnessed(plant: Plant) -> bool:
            known = self._tried.get(plant.id)
            return self._is_free(plant) and (known is None or known.proof == "witnessed")

        kept = settled
        while True:
            chosen = [plant for plant in choose(keep=kept, accept=may_be_witnessed) if plant not in settled]
            untried = self._built([plant for plant in chosen if plant.id not in self._tried])
            self._tried.update((plant.id, plant) for plant in self._viable(untried, prove))
            known = (self._tried[plant.id] for plant in chosen if plant.id in self._tried)
            proven = [plant for plant in known if plant.proof == "witnessed"]
            kept = [*settled, *proven]
            if len(proven) == len(chosen):
                return kept
            if self._trials >= limit:
                self.gave_up = True
                return kept


def from_candidates(
    job: PlanJob,
    change: Change,
    candidates: Sequence[Candidate],
    scope: Scope,
    earlier: Sequence[Plant],
    *,
    examine: bool = True,
) -> Suite:
    """Prove and choose among candidates, wherever they came from. `examine` looks for inputs that tell them apart."""
    options, commit = job.options, change.commit
    removed, added = RemovedLines(change), cache(change.added_lines)
    chooser = Chooser(
        [removed.marking(examined(each, change.read(each.file)) if examine else each) for each in candidates],
        seed=options.seed,
        first=job.gated_categories,
        seems_easy=lambda each: each.line in added(each.file) and removed.has_line(each.file, each.line),
        package_of=cache(Tree.of(change).package_of),
    )

    def fits(plant: Plant) -> bool:
        """One that reaches outside the change would stand in the diff beside the lines that it replaced."""
        return scope == "file" or lies_within(plant, added(plant.file))

    with (
        builder_for(job.proof, change, list({each.file for each in candidates})) as builder,
        project_tests(job.proof, change, [(each.file, each.line) for each in candidates]) as prove,
    ):
        picker = PlantPicker(chooser, prove, builder, fits, job.proof.options)
        sets: list[list[Plant]] = []
        for _ in range(job.commits.rounds):
            sets.append(picker.pick(options.plants or DEFAULT_PLANTS, [*earlier, *chain(*sets)]))
    if picker.gave_up:
        job.listener.note(
            f"Stopped looking for witnessed plants after {job.proof.options.witness_trials} (--witness-trials)."
        )
    cases = tuple(
        Case(commit=commit.id, subject=commit.subject, scope=scope, plants=tuple(s)) for s in sets if s
    )
    return Suite(seed=options.seed, cases=cases, exclusions=(*chooser.exclusions, *picker.unviable.values()))
