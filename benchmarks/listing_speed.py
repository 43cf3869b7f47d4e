"""Lists every mutant of a package, here and with mutmut 3, in one run.

Usage: uv run --with mutmut python benchmarks/listing_speed.py PACKAGE_DIRECTORY...
"""

import sys
import tempfile
import time
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

from mutmut.configuration import config
from mutmut.mutation.file_mutation import create_mutations

from mutants.generate import SourceFile, find_candidates


def ours(files: dict[str, bytes]) -> int:
    return sum(len(find_candidates([SourceFile(name, data)])[0]) for name, data in files.items())


def theirs(files: dict[str, bytes]) -> int:
    """mutmut's enumeration alone: it does not render or write its mutants here either."""
    return sum(len(create_mutations(name, data.decode())[1]) for name, data in files.items())


# mutmut reads its settings once, and only in a folder that looks like a project.
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    Path("src").mkdir()
    config()

for package in map(Path, sys.argv[1:]):
    files = {str(path): path.read_bytes() for path in sorted(package.rglob("*.py"))}
    best, counts = {ours: float("inf"), theirs: float("inf")}, {}
    for lister in (ours, theirs) * 2:
        started = time.process_time()
        counts[lister] = lister(files)
        best[lister] = min(best[lister], time.process_time() - started)
    print(
        f"{package.name}: {counts[ours]} mutants in {best[ours]:.2f} s; mutmut {version('mutmut')}: "
        f"{counts[theirs]} in {best[theirs]:.2f} s; {best[theirs] / best[ours]:.1f} times as fast"
    )
