"""Do operator plants build, and pass the linter and the formatter? Which survive the tests?

Usage: python benchmarks/plant_builds.py CLONE --include '*.go' --build 'go build ./...' \\
    --lint 'go vet ./...' --format 'test -z "$(gofmt -l {})"' --test 'go test ./...'

Commands run in a shell, in a copy of the clone, and `{}` stands for the planted file. Plants are chosen as for a
review, a few at a time, from seeded stretches of the source. A check that fails without the plant is not counted.
"""

import argparse
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from common import git
from pathspec import GitIgnoreSpec

from mutants.apply import apply_edits
from mutants.catalogue import Selection
from mutants.choose import Chooser
from mutants.eligibility import path_skip_reason
from mutants.generate import SourceFile, find_candidates
from mutants.plant import Plant

STRETCH_LINES = 150
PLANTS_PER_STRETCH = 4
CHECKS = ("build", "lint", "format")


def sample(args: argparse.Namespace) -> list[Plant]:
    paths = GitIgnoreSpec.from_lines(args.include).match_files(git(args.clone, "ls-files", "-z").split("\0"))
    sources = [SourceFile(p, (args.clone / p).read_bytes()) for p in paths if not path_skip_reason(p)]
    candidates, _ = find_candidates(sources, Selection((), tuple(args.operator)))
    print(f"{len(candidates)} candidates in {len(sources)} files")
    stretches = defaultdict(list)
    for candidate in candidates:
        stretches[candidate.file, candidate.line // STRETCH_LINES].append(candidate)
    draw, plants = random.Random(args.seed), {}
    for turn in range(20):
        for stretch in draw.sample(sorted(stretches), len(stretches)):
            chooser = Chooser(stretches[stretch], seed=f"{args.seed} {turn} {stretch}")
            plants |= {plant.id: plant for plant in chooser.choose(PLANTS_PER_STRETCH)}
            if len(plants) >= args.count:
                return draw.sample(list(plants.values()), args.count)
    return draw.sample(list(plants.values()), len(plants))


def failure(command: str, folder: Path, timeout: float) -> str | None:
    """The command's output, unless it passes."""
    with subprocess.Popen(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
    ) as process:
        try:
            output = process.communicate(timeout=timeout)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "timed out"
    return output.strip()[:400] if process.returncode else None


def shown(plant: Plant) -> str:
    changes = (("-", plant.original), ("+", plant.mutated))
    lines = (f"  {sign} {line}" for sign, text in changes for line in text.splitlines())
    return "\n".join((f"{plant.file}:{plant.line} {plant.operator} in {plant.function}", *lines))


def measure(args: argparse.Namespace, folder: Path) -> None:
    @cache
    def works_unplanted(command: str) -> bool:
        if (output := failure(command, folder, 600)) is not None:
            print(f"Not counted, since it fails without a plant: {command}\n{output}")
        return output is None

    results, survivors, tested = defaultdict(list), [], 0
    for number, plant in enumerate(sample(args), 1):
        print(f"{number}: {plant.file}:{plant.line} {plant.operator}", file=sys.stderr)
        names = (*CHECKS, "test") if len(survivors) < args.survivors else CHECKS
        given = {n: c.replace("{}", shlex.quote(plant.file)) for n in names if (c := getattr(args, n))}
        commands = {name: command for name, command in given.items() if works_unplanted(command)}
        if "build" not in commands:
            sys.exit("Nothing can be measured until the clone builds.")
        original = (path := folder / plant.file).read_bytes()
        path.write_bytes(apply_edits(plant.file, original, [plant]).data)
        for name, command in commands.items():
            output = failure(command, folder, args.timeout if name == "test" else 600)
            if name == "test":
                tested += 1
                if output is None:
                    survivors.append(plant)
                    print(f"SURVIVES: {shown(plant)}\n", flush=True)
                continue
            for row in (plant.operator, "all"):
                results[row, name].append(output is None)
            if output is not None:
                print(f"FAILS {name}: {shown(plant)}\n{output}\n", flush=True)
                if name == "build":
                    break
        path.write_bytes(original)

    print(f"{'':28}" + "".join(f"{name:>16}" for name in CHECKS))
    for row in sorted({row for row, _ in results}, key=lambda row: (row == "all", row)):
        cells = (results[row, name] for name in CHECKS)
        shares = (f"{sum(cell)}/{len(cell)} {sum(cell) / len(cell):4.0%}" if cell else "" for cell in cells)
        print(f"{row:28}" + "".join(f"{share:>16}" for share in shares))
    if tested:
        print(f"\n{len(survivors)} of {tested} tested plants survive.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--include", action="append", required=True, help="a pattern, as in .gitignore")
    parser.add_argument("--operator", action="append", default=[], help="only this one")
    for name in (*CHECKS, "test"):
        parser.add_argument(f"--{name}", metavar="COMMAND", required=name == "build")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--survivors", type=int, default=15, help="run no more tests after this many")
    parser.add_argument(
        "--timeout", type=float, default=60, help="seconds, after which the tests have failed"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, args.clone.resolve().name)
        shutil.copytree(
            args.clone, folder, symlinks=True, ignore=shutil.ignore_patterns(".git", "node_modules")
        )
        if (modules := args.clone.resolve() / "node_modules").is_dir():
            (folder / "node_modules").symlink_to(modules)
        measure(args, folder)


if __name__ == "__main__":
    main()
