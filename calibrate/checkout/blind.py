"""The blind checkout: an ordinary pull request, with nothing in it that gives the answer away."""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from calibrate.checkout.inline_tests import without_inline_tests
from calibrate.checkout.planting import Planting
from calibrate.checkout.prepare import Preparation, require_setup
from calibrate.checkout.scratch import scratch
from calibrate.checkout.workspace import Checkout, Workspace
from calibrate.errors import CalibrationError
from calibrate.git.change import Change, hunks
from calibrate.git.client import PLAIN_DIFF, Git, literal
from calibrate.git.config import plain_diff_environment
from calibrate.git.snapshot import BASE_BRANCH, HEAD_BRANCH, File, Layout, write_snapshot
from calibrate.packages.tree import is_within
from calibrate.settings.options import CheckoutOptions
from calibrate.system.commands import child_environment
from mutants.eligibility import is_test
from mutants.languages import has_inline_tests
from mutants.plant import Plant

_PLANT_SHAPE = re.compile(rb'"mutated"\s*:')


@contextmanager
def blind_checkout(
    change: Change,
    planting: Planting,
    options: CheckoutOptions,
    preparation: Preparation,
    leases: Path,
    secret: Collection[str],
    bugs: Sequence[Plant],
) -> Iterator[Workspace]:
    """`secret` names files that hold the answers: the plants file or suite of this run.

    `bugs` are those of every review of this commit, so that its baseline shows the same files as they do.
    """
    # In another repository, a file of the same name is no answer.
    answers = () if change.is_foreign else secret
    hidden = _hidden_files(change, answers, options.hide_tests) - planting.files.keys()
    trimmed = without_inline_tests(change, planting) if options.hide_tests else Layout(planting.trimmed)
    withheld = frozenset({*hidden, *secret})
    spared = {*withheld, *planting.trimmed, *preparation.answers_to(bugs, planting.is_past)}
    today = _harmless(preparation.today, change, bugs, spared, options.hide_tests)
    with scratch(leases) as place:
        root = place.path / "repo"
        git = _write_without_leaks(change, planting, hidden, replace(trimmed, shared=today), root)
        diff = place.path / "change.diff"
        diff.write_bytes(git("diff", *PLAIN_DIFF, BASE_BRANCH, HEAD_BRANCH, "--"))
        changed = git.names("diff", "--name-only", "-z", "--diff-filter=d", BASE_BRANCH, HEAD_BRANCH, "--")
        if options.uncommitted:
            # New files are marked as to be added, so that a plain `git diff` shows them too.
            git("reset", "-q", "-N", BASE_BRANCH, "--")
            (root / ".git" / "ORIG_HEAD").unlink(missing_ok=True)
        env = child_environment(preparation.repo.cwd, root)
        env |= plain_diff_environment(root, place.path / "gitconfig")
        preparation.copy_into(root, withheld | preparation.answers_to(planting.plants, planting.is_past))
        require_setup(preparation.set_up(root, env, place.tag))
        checkout = Checkout(root, BASE_BRANCH, HEAD_BRANCH, diff)
        files = frozenset(change.entries.keys() - hidden)
        yield Workspace(
            checkout,
            files,
            frozenset(changed),
            place.path / "output",
            env,
            place.tag,
            frozenset(each.file for plant in planting.plants for each in plant.places),
            withheld,
            change.is_foreign,
        )


def _harmless(
    today: Mapping[str, File], change: Change, bugs: Sequence[Plant], spared: set[str], hide_tests: bool
) -> dict[str, File]:
    """Those of today's files that neither take a bug away nor bring an answer."""
    if not today:
        return {}
    faulty = {edit.file for bug in bugs for edit in bug.edits}
    unplanted = {change.read(path) for path in faulty}
    old_paths = (change.files[path].old_path for path in faulty if path in change.files)
    kept = {*spared, *faulty, *filter(None, old_paths)}
    return {
        path: file
        for path, file in today.items()
        # A file would also displace a folder of its name, and the other way round.
        if not any(is_within(path, each) or is_within(each, path) for each in kept)
        and file.content not in unplanted
        and not (path.endswith(".json") and _holds_plants(file.content))
        and not (hide_tests and (is_test(path) or has_inline_tests(path)))
    }


def _hidden_files(change: Change, secret: Collection[str], hide_tests: bool) -> set[str]:
    git, commit = change.repo.git, change.commit
    # A file that was deleted a few commits ago would still be in the history.
    hidden = {path for path in secret if git("rev-list", "-1", commit.id, "--", literal(path))}
    commits = [commit.id, *filter(None, [commit.parent])]
    search = ("grep", "--no-color", "-l", "-z", "-F", '"mutated"', *commits, "--", "*.json")
    for name in git.names(*search, check=False):
        if _holds_plants(change.repo.read(name)):
            hidden.add(name.partition(":")[2])
    if hide_tests:
        removed = [each.old_path for each in change.files.values() if each.old_path]
        hidden.update(filter(is_test, [*change.entries, *removed]))
    return hidden


def _holds_plants(data: bytes) -> bool:
    return b'"original"' in data and _PLANT_SHAPE.search(data) is not None


def _write_without_leaks(
    change: Change, planting: Planting, hidden: set[str], trimmed: Layout, root: Path
) -> Git:
    """Build the checkout, look at it as the reviewer will, and build it again with less if it leaks."""
    # A public benchmark must look the same to all, however much history their clones hold.
    as_new, history = set(planting.outside_change), not change.is_foreign
    old_paths: set[str] = set()
    while True:
        removed = {change.files[path].old_path if path in change.files else path for path in as_new}
        head = {**dict.fromkeys(hidden), **planting.files}
        base = {**planting.base_files, **dict.fromkeys(filter(None, hidden | removed | old_paths))}
        head |= {path: data for path, data in trimmed.head.items() if path not in hidden}
        kept = {path: data for path, data in trimmed.base.items() if base.get(path, b"") is not None}
        git = write_snapshot(change, Layout(head, base | kept, history, trimmed.shared), root)
        unseen = _files_with_unseen_plants(git, change, planting, as_new, base)
        # A commit may bring back an earlier version of a file, as a revert does.
        leaks = _unplanted_blobs(git, change, planting)
        moved = _old_paths(change, leaks) - old_paths
        if not unseen and not moved and not (leaks and history and not base):
            _require_blind(change, leaks)
            return git
        old_paths |= moved
        as_new |= unseen
        history = False
        shutil.rmtree(root)


def _unplanted_blobs(git: Git, change: Change, planting: Planting) -> set[str]:
    blobs = [change.entries[path].blob for path, data in planting.files.items() if data != change.read(path)]
    answers = git("cat-file", "--batch-check", stdin="".join(f"{blob}\n" for blob in blobs).encode())
    return {blob for blob, answer in zip(blobs, answers.splitlines(), strict=True) if b" blob " in answer}


def _old_paths(change: Change, leaks: set[str]) -> set[str]:
    """Where the parent holds a file that the commit moved."""
    entries = change.repo.entries(change.commit.parent) if leaks and change.commit.parent else {}
    return {path for path, entry in entries.items() if entry.blob in leaks and path in change.files}


def _require_blind(change: Change, leaks: set[str]) -> None:
    """An unplanted file may be there only as the commit's own second copy of it."""
    for blob in leaks:
        if sum(entry.blob == blob for entry in change.entries.values()) < 2:
            raise CalibrationError(
                "internal",
                f"The checkout of {change.commit.id[:12]} would hold an unplanted file. Please report this.",
            )


def _files_with_unseen_plants(
    git: Git, change: Change, planting: Planting, as_new: set[str], gone: Collection[str]
) -> set[str]:
    """A plant that undoes the commit's own edit leaves no trace in the diff."""
    unseen = set()
    for path in planting.files.keys() - as_new:
        old_blob = change.files[path].old_blob
        if old_blob is None or change.files[path].old_path in gone:
            continue
        base = f"{BASE_BRANCH}:{change.files[path].old_path}"
        spans = list(hunks(git, base, f"{HEAD_BRANCH}:{path}", planting.files[path]))
        for place in (place for plant in planting.plants for place in plant.places if place.file == path):
            first, last = place.function_lines or (place.start, place.end)
            if not any(span.start <= last and max(span.stop - 1, span.start) >= first for span in spans):
                unseen.add(path)
    return unseen
