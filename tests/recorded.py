"""A real remote for the record, and hand-made runs to put there."""

from calibrate.store.shared_runs import RecordCopy
from calibrate.store.shared_runs_sync import RecordLink
from tests import made


def run_id(day):
    return f"202601{day:02}-000000-{day:06x}"


def dated(day, report=None, **changes):
    names = {"run_id": run_id(day), "started_at": f"2026-01-{day:02}T00:00:00+00:00"}
    return (report or made.report([[True, False]])).model_copy(update={**names, **changes})


def new_remote(project, name="record.git"):
    project.git("init", "-q", "--bare", str(project.home / name))
    return str(project.home / name)


def push_from_elsewhere(project, remote, *reports):
    """Returns the record's commit."""
    link = RecordLink.to(remote, RecordCopy(project.home / "elsewhere"), project.home)
    return [link.push(report, ()) for report in reports][-1].commit
