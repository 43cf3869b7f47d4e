"""A real git repository, and the command run inside it."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.forked import run_forked

COMMAND = str(Path(sys.executable).with_name("review-calibration"))
ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"

BEFORE = '"""Prices."""\n\nCURRENCY = "EUR"\n'
AFTER = (
    BEFORE
    + """

def is_adult(age):
    if age >= 18:
        return True
    return False


# Everything below is about money.
# Amounts are in cents.
# They are never floats.


def total(price, tax):
    amount = price + tax
    return amount


# Names come from the account.
# They may be missing.
# Then there is a stand-in.


def label(name):
    if name is None:
        return "nobody"
    return name.title()
"""
)
PLANTS = [
    {
        "file": "shop.py",
        "line": 7,
        "original": "    if age >= 18:",
        "mutated": "    if age > 18:",
        "category": "off-by-one",
    },
    {
        "file": "shop.py",
        "line": 18,
        "original": "    amount = price + tax",
        "mutated": "    amount = price - tax",
        "category": "wrong-operator",
    },
]


def fix_for(plant, **overrides):
    """The finding of a reviewer that was told the answer."""
    message = f"This is wrong. It should be `{plant['original'].strip()}`."
    return {"file": plant["file"], "line": plant["line"], "message": message, **overrides}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def has_ended(pid):
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@cache
def _validator(kind):
    from jsonschema import Draft202012Validator

    from calibrate.render.schemas import schema_of

    return Draft202012Validator(schema_of(kind))


def _hold_against_schema(command, document):
    """Every report, suite and comparison that any test makes is checked."""
    kinds = {
        "plan": "suite",
        "import": "suite",
        "compare": "comparison",
        "rank": "ranking",
        **dict.fromkeys(("run", "demo", "merge", "rescore", "pool"), "report"),
    }
    if command in kinds:
        _validator(kinds[command]).validate(document)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, code, *phrases):
        """Exit 1, with this error code and these words."""
        assert self.code == 1, self.out[:2000] + self.err
        assert self.json["error"]["code"] == code, self.err
        for phrase in phrases:
            assert phrase in self.json["error"]["message"]
        return True


class Project:
    def __init__(self, home):
        self.home = home
        self.root = home / "project"
        self.root.mkdir()
        self.temp = home / "temp"
        self.temp.mkdir()
        self.env = {"TMPDIR": str(self.temp)}
        self.git("init", "-q", "-b", "trunk")

    def git(self, *args, cwd=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *args], cwd=cwd or self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change the shop"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def outside(self, content, suffix=".json"):
        """A file that is not in the repository."""
        path = self.home / f"file{len(list(self.home.iterdir()))}{suffix}"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return str(path)

    def script(self, source, *args):
        prelude = "import json, os, subprocess, sys, time\nfrom pathlib import Path\n"
        return " ".join(
            [shlex.join([sys.executable, self.outside(prelude + textwrap.dedent(source), ".py")]), *args]
        )

    def saying(self, output):
        """A reviewer that prints this."""
        return f"cat {self.outside(output)}"

    def start(self, *args, cwd=None, env=None):
        return subprocess.Popen(
            [COMMAND, *map(str, args)],
            cwd=cwd or self.root,
            env={**os.environ, **self.env, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def cli(self, *args, cwd=None, env=None, installed=False):
        """The command, in a process of its own. A fork spares it the imports, unless `installed` is asked for."""
        if installed:
            with self.start(*args, cwd=cwd, env=env) as process:
                (out, err), code = process.communicate(timeout=200), process.returncode
        else:
            code, out, err = run_forked(args, cwd or self.root, {**os.environ, **self.env, **(env or {})})
        assert "Traceback" not in err or "| Traceback" in err
        if out.startswith("{") and "schemaVersion" in (document := json.loads(out)):
            _hold_against_schema(args[0], document)
        return Result(code, out, err)

    def run_args(self, reviewer, *args, plants=PLANTS):
        command = reviewer if isinstance(reviewer, str) else self.saying(reviewer)
        judge = (
            []
            if any(str(arg).startswith(("--judge", "--scorer")) for arg in args)
            else ["--judge", "offline"]
        )
        authored = ["--plants-file", self.outside(plants)] if plants is not None else []
        return ["run", "--json", "--review-cmd", command, *judge, *authored, *args]

    def run(self, reviewer, *args, plants=PLANTS, **where):
        """`reviewer` is a command, or the findings to print. The judge is offline unless one is given."""
        return self.cli(*self.run_args(reviewer, *args, plants=plants), **where)

    def look(self, shell, *args, **more):
        """What a shell line prints in the reviewer's checkout."""
        seen = self.outside("", ".txt")
        reviewer = shlex.join(["sh", "-c", f"({shell}) > {seen} 2>&1; echo '[]'"])
        result = self.run(reviewer, *args, **more)
        assert result.code == 2, result.err
        return Path(seen).read_bytes().decode(errors="replace")

    def snapshot(self):
        """Every byte and mode of the tree, the index and the refs."""
        return {
            str(path.relative_to(self.root)): (path.read_bytes(), path.stat().st_mode)
            for path in self.root.rglob("*")
            if path.is_file() and "review-calibration" not in path.relative_to(self.root).parts[:2]
        }
