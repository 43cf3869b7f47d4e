"""The table of test runners."""

from collections.abc import Sequence

from calibrate.git.repository import Repository
from calibrate.proving.runners.cargo import CargoRunner
from calibrate.proving.runners.exit_code import ExitCodeRunner
from calibrate.proving.runners.go import GoRunner
from calibrate.proving.runners.jest import JestRunner, VitestRunner
from calibrate.proving.runners.junit import JUnitRunner
from calibrate.proving.runners.node import NodeRunner
from calibrate.proving.runners.pytest.runner import PytestRunner
from calibrate.proving.runners.runner import Runner
from calibrate.proving.runners.unittest import UnittestRunner
from calibrate.proving.runners.workspace import WorkspaceRunner, tests_behind, workspace_in
from calibrate.settings.options import ProofOptions
from calibrate.system.commands import split_command

# The first that accepts a command runs it. The last accepts any.
RUNNERS: tuple[type[Runner], ...] = (
    PytestRunner,
    UnittestRunner,
    GoRunner,
    CargoRunner,
    VitestRunner,
    JestRunner,
    NodeRunner,
    ExitCodeRunner,
)


def runner_for(argv: Sequence[str]) -> Runner:
    return next(kind for kind in RUNNERS if kind.accepts(argv))(argv)


def witness_runner(options: ProofOptions, repo: Repository) -> Runner:
    argv = split_command(options.witness_cmd or "", "--witness-cmd")
    if options.witness_junit:
        return JUnitRunner(argv, options.witness_junit)
    return WorkspaceRunner(argv) if WorkspaceRunner.sees_through(argv, repo.git) else runner_for(argv)


def starts_installed_tests(argv: Sequence[str], repo: Repository) -> bool:
    """Whether a package manager's command starts known runners, all of which are installed."""
    found = tests_behind(argv, workspace_in(repo.git)) if WorkspaceRunner.sees_through(argv, repo.git) else []
    return bool(found) and all(each.is_installed(repo.root) for each in found)


def whole_command(argv: Sequence[str]) -> Runner:
    """Runs the command as it is, whatever program it starts."""
    return ExitCodeRunner(argv)
