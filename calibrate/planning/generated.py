"""Plants that operators make in one commit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from calibrate.context import Context
from calibrate.git.change import Change
from calibrate.options import DEFAULT_PLANTS
from calibrate.planning.choosing import Picker
from calibrate.planning.sources import changed_sources, named_sources
from calibrate.proving.project_tests import project_tests
from calibrate.suite import Case, Scope, Suite
from mutants.apply import lies_within
from mutants.catalogue import Selection
from mutants.choose import Chooser
from mutants.generate import Candidate, SourceFile, examined, find_candidates
from mutants.plant import Plant, Skip


def generated(context: Context, change: Change, earlier: Sequence[Plant] = ()) -> Suite:
    options = context.options
    sources, skipped = changed_sources(context, change)
    scope: Scope = options.scope
    if not sources and options.files and not options.many_commits:
        sources, scope = named_sources(context, change, options.files), "file"
    suite = _from_operators(context, change, sources, scope, skipped, earlier)
    if not suite.cases and scope == "diff" and not options.many_commits:
        wider = _from_operators(context, change, sources, "file", skipped, earlier)
        if wider.cases:
            context.listener.warn("The changed lines hold no plant, so the scope was widened to whole files.")
            return wider
    return suite


def _from_operators(
    context: Context,
    change: Change,
    sources: Sequence[SourceFile],
    scope: Scope,
    skipped: list[Skip],
    earlier: Sequence[Plant],
) -> Suite:
    files = [replace(source, lines=None) if scope == "file" else source for source in sources]
    candidates, unread = find_candidates(
        files, Selection(context.options.categories, context.options.operators)
    )
    suite = from_candidates(context, change, candidates, scope, earlier)
    return suite.model_copy(update={"skipped": (*skipped, *unread)})


def from_candidates(
    context: Context, change: Change, candidates: Sequence[Candidate], scope: Scope, earlier: Sequence[Plant]
) -> Suite:
    """Prove and choose among candidates, wherever they came from."""
    options, commit = context.options, change.commit
    with_proof = [examined(candidate, change.read(candidate.file)) for candidate in candidates]
    chooser = Chooser(with_proof, seed=options.seed, first=options.named_categories)
    added = cache(change.added_lines)

    def fits(plant: Plant) -> bool:
        """One that reaches outside the change would stand in the diff beside the lines that it replaced."""
        return scope == "file" or lies_within(plant, added(plant.file))

    with project_tests(context, change, [(each.file, each.line) for each in candidates]) as prove:
        picker = Picker(chooser, prove, fits, options.require_proof, options.witness_trials)
        sets: list[list[Plant]] = []
        for _ in range(options.rounds):
            sets.append(picker.pick(options.plants or DEFAULT_PLANTS, [*earlier, *chain(*sets)]))
    if picker.gave_up:
        context.listener.note(
            f"Stopped looking for witnessed plants after {options.witness_trials} (--witness-trials)."
        )
    cases = tuple(
        Case(commit=commit.id, subject=commit.subject, scope=scope, plants=tuple(s)) for s in sets if s
    )
    return Suite(seed=options.seed, cases=cases, exclusions=tuple(chooser.exclusions))
