import os
import signal
import subprocess
import threading

import pytest

from calibrate.system import process
from calibrate.system.signals import interruptible


class SignallingLock:
    """Sends a real signal at the worst moment: when Popen has taken its lock, and has not begun its `try`."""

    def __init__(self):
        self.lock = threading.Lock()
        self.release = self.lock.release

    def acquire(self, blocking):
        taken = self.lock.acquire(blocking)
        signal.raise_signal(signal.SIGTERM)
        return taken

    def __enter__(self):
        assert self.lock.acquire(False), "this wait would never end"

    def __exit__(self, *_):
        self.release()


def test_a_signal_in_the_middle_of_a_wait_does_not_hang_the_clean_up(tmp_path, monkeypatch):
    children = []

    class Child(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            self._waitpid_lock = SignallingLock()
            children.append(self)

    monkeypatch.setattr(subprocess, "Popen", Child)
    with interruptible(), pytest.raises(KeyboardInterrupt):
        process.run(["sleep", "100"], cwd=tmp_path, env=os.environ, timeout=100)
    assert children[0].returncode == -signal.SIGTERM
