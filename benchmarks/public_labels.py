"""Holds our own labels against those of the public sets. MODEL is a command, such as mailbox.py.

Usage: python benchmarks/public_labels.py assessor AACR-BENCH REPOS MODEL
       python benchmarks/public_labels.py severity REVIEWBENCH REPOS MODEL

`assessor` takes the half of the set on which the prompt may be improved. `check-judge --aacr` takes the other.
`severity` labels each true defect from its comment and its code, as a generated bug is labelled.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from calibrate.checkout.planting import place_plants
from calibrate.datasets import READERS
from calibrate.git.change import Changes
from calibrate.git.clones import Clones
from calibrate.git.repository import Folder
from calibrate.history.labeller import Labeller
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.check_assessor import measure_assessor
from calibrate.models.resolve import Models
from calibrate.pipeline.public_claims import public_claims
from calibrate.planning.imported import Choice, imported_suite
from calibrate.planning.severity import severities_of
from calibrate.scoring.intervals import Group
from calibrate.scoring.rates import Rate
from calibrate.settings.options import Options
from calibrate.system.listener import Listener

what, path, repos, command = sys.argv[1:]
options = Options(
    assessor_cmd=command, planter_cmd=command, judge_jobs=100, judge_timeout=1000, planter_timeout=3000
)
listener, clones = Listener(), Clones.of(Path.cwd(), Path(repos))
models = Models(options, Path.cwd(), None, listener)


def assessor():
    trials = public_claims(READERS["aacr"](Path(path)), clones, listener, "tuning")
    check = measure_assessor(configure_assessor(options, models, None), trials, "the tuning half", listener)
    print(check.model_dump_json(indent=1))


def severity():
    suite = imported_suite(READERS["reviewbench"](Path(path)), Choice(), clones, listener)
    changes = Changes(Folder.of(Path.cwd()), clones)
    bugs = [
        (case.commit, plant)
        for case in suite.cases
        for plant in place_plants(changes.of(case), case).plants
        if plant.optional_as != "remark"
    ]
    # Nobody has written the fix of such a bug.
    asked = [plant.model_copy(update={"original": ""}) for _, plant in bugs]
    ours = severities_of(asked, Labeller.of(models, listener))
    pairs = [(at, plant.severity, own.severity) for (at, plant), own in zip(bugs, ours, strict=True) if own]
    print(f"{len(pairs)} of {len(bugs)}; theirs, ours:", sorted(Counter(each[1:] for each in pairs).items()))
    for name, key in (("exactly", str), ("on low or not", "low".__eq__)):
        groups = defaultdict(list)
        for commit, theirs, own in pairs:
            groups[commit].append(key(theirs) == key(own))
        rate = Rate(tuple(Group(sum(each), len(each), len(each)) for each in groups.values()))
        print(f"agree {name}: {rate.hits} ({rate.value:.0%}), 95% interval {rate.interval()}")


{"assessor": assessor, "severity": severity}[what]()
print(*listener.warnings, sep="\n", file=sys.stderr)
