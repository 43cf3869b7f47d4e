"""The table of test runners."""

from collections.abc import Sequence

from calibrate.proving.runners.exit_code import ExitCodeRunner
from calibrate.proving.runners.pytest.runner import PytestRunner
from calibrate.proving.runners.runner import Runner

# The first that accepts a command runs it. The last accepts any.
RUNNERS: tuple[type[Runner], ...] = (PytestRunner, ExitCodeRunner)


def runner_for(argv: Sequence[str]) -> Runner:
    return next(kind for kind in RUNNERS if kind.accepts(argv))(argv)


def whole_command(argv: Sequence[str]) -> Runner:
    """Runs the command as it is, whatever program it starts."""
    return RUNNERS[-1](argv)
