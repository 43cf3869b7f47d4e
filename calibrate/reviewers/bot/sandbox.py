"""The repository that takes the planted code: what it must not be, and how it is cleared."""

from collections.abc import Iterator
from functools import cache, partial

from calibrate.errors import CalibrationError
from calibrate.forge.client import ForgeError, ignore_status
from calibrate.forge.connect import connect
from calibrate.forge.host import Host
from calibrate.git.remote import is_address_of, listed_addresses
from calibrate.git.repository import Repository
from calibrate.schema.hosted import PullRecord
from calibrate.store.pulls import OpenPulls
from calibrate.store.runs import Store
from calibrate.system.commands import FORGE_TOKEN
from calibrate.system.listener import Listener
from calibrate.system.text import count

_MAKE_ONE = "Make a new, empty, private repository for it."


def require_no_remote(repo: Repository, name: str) -> None:
    if any(is_address_of(address, name) for address in _remotes(repo)):
        raise CalibrationError(
            "usage",
            f"The sandbox {name} is a remote of this repository, and would get planted bugs. {_MAKE_ONE}",
        )


def _remotes(repo: Repository) -> Iterator[str]:
    """As they are written, and as `insteadOf` rewrites them."""
    keys = r"^remote\..*\.(push)?url$|^branch\..*\.remote$"
    for entry in repo.git.names("config", "-z", "--get-regexp", keys, check=False):
        yield entry.partition("\n")[2]
    yield from listed_addresses(repo.git.text("remote", "-v"))


def require_sandbox(repo: Repository, host: Host, allow_public: bool) -> None:
    """It only reads."""
    try:
        facts, branches = host.repository(), host.branches()
    except ForgeError as error:
        raise CalibrationError(
            "usage",
            f"The sandbox cannot be used: {error.message}\nCheck --sandbox and --forge-url, and that {FORGE_TOKEN} "
            "may push there.",
        ) from None
    require_no_remote(repo, facts.name)
    # A remote may go by an old name, and CI may have none.
    roots = repo.git.text("rev-list", "--max-parents=0", "HEAD").split()[-3:]
    if facts.is_fork or (branches and any(map(host.has_commit, roots))):
        what = (
            "is a fork, and shares its commits with its parent"
            if facts.is_fork
            else "holds this repository's history"
        )
        raise CalibrationError(
            "usage",
            f"The sandbox {facts.name} {what}. Planted bugs could reach the real repository, and the bot could read "
            f"the correct code. {_MAKE_ONE}",
        )
    if not facts.is_private and not allow_public:
        raise CalibrationError(
            "usage",
            f"The sandbox {facts.name} is not private, and your code would be pushed there for good. Make it "
            "private, or pass --allow-public-sandbox.",
        )


def require_checks(host: Host) -> None:
    """For a bot that tells of its progress in a check, which is otherwise first read when the review is paid for."""
    try:
        host.try_checks(next(iter(host.branches().values()), "main"))
    except ForgeError as error:
        if error.status != 403:
            raise
        raise CalibrationError(
            "usage",
            f"This bot reports in a check, and {FORGE_TOKEN} may not read checks: {error.message}\nGitHub's "
            "fine-grained tokens cannot. Use a classic token with the `repo` scope.",
        ) from None


def clear(host: Host, record: PullRecord) -> None:
    """Closes the pull request, and deletes the branches that are shown to be ours. It can be repeated."""
    found = None if record.number else host.find_pull(record.base, record.head)
    if number := record.number or (found and found.number):
        with ignore_status(404, 405, 410, 412, 422):  # Somebody has closed, merged or deleted it.
            host.close(number)
    tips = host.branches()
    for name, commit in ((record.head, record.head_commit), (record.base, record.base_commit)):
        if name in tips and (number or tips[name] == commit):
            host.delete_branch(name)


def clear_leftovers(store: Store, write_pause: float | None, listener: Listener) -> int:
    """`recover`: returns how many pull requests that was. Those of a run that is under way stay."""
    pulls, cleared, failures = OpenPulls(store), 0, []
    reach = cache(partial(connect, write_pause=write_pause, note=listener.note))
    for ticket in pulls.tickets():
        try:
            if record := pulls.get(ticket):
                with store.new_run(record.run_id).held():
                    clear(reach(record.forge, record.url, record.sandbox), record)
                    pulls.forget(ticket)
                cleared += 1
        except CalibrationError as error:  # One sandbox that cannot be reached must not keep the others open.
            failures += [] if error.code == "in-flight" else [error]
    if failures:
        raise CalibrationError(
            failures[0].code,
            f"{count(len(failures), 'pull request')} could not be cleared ({cleared} could): {failures[0].message}\n"
            f"Run `recover` again. For a sandbox that is gone, delete its records in {store.root / 'pulls'}.",
        )
    return cleared
