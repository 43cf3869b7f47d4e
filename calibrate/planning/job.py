"""What a plan is asked to do, and the Source seam: commits in, cases out."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from calibrate.git.change import Changes
from calibrate.git.path_filter import PathFilter
from calibrate.git.repository import Repository
from calibrate.history.labeller import Labeller
from calibrate.models.resolve import Models
from calibrate.proving.proof_setup import ProofSetup
from calibrate.schema.decision import BugDecision
from calibrate.schema.suite import Suite
from calibrate.settings.options import PlantOptions, SuiteOptions
from calibrate.store.runs import Store
from calibrate.system.listener import Listener


@dataclass(frozen=True)
class Extension:
    """What `--extend` builds on."""

    suite: Suite
    new_commits: Set[str]
    unread: Set[str]
    """Those, and the earlier ones that may still give a past bug."""


@dataclass(frozen=True)
class PlanJob:
    changes: Changes
    options: PlantOptions
    commits: SuiteOptions
    proof: ProofSetup
    models: Models
    gated_categories: Sequence[str]
    """These get a plant before any other does."""
    store: Store
    listener: Listener
    decisions: Sequence[BugDecision] = ()
    may_label: bool = True
    extension: Extension | None = None
    is_enough: Callable[[int, int], bool] | None = None
    """Given the fixes tried and the past bugs found. With it, fixes are proven newest first, a few at a time."""

    @cached_property
    def labeller(self) -> Labeller | None:
        return Labeller.of(self.models, self.listener) if self.may_label else None

    @property
    def repo(self) -> Repository:
        return self.changes.repo

    @property
    def paths(self) -> PathFilter:
        return PathFilter(self.options.include, self.options.exclude)


Source = Callable[[PlanJob], Suite]
