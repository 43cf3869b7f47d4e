"""Which tests to run for a plant, from what each reached on the original. Pure."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

FIRST_TRY_TESTS = 200


def stages(source: str, tests: Sequence[str], known: Sequence[str]) -> list[list[str]]:
    """The tests, split so that a cheap and likely few run first. `known` is the whole suite.

    Collecting is the main cost: it grows with the files, and with all the cases of each function.
    Times play no part, so the same test is the witness on every machine.
    """
    by_file: dict[str, list[str]] = defaultdict(list)
    for test in tests:
        by_file[test.partition("::")[0]].append(test)
    if not by_file:
        return []
    stem = PurePosixPath(source).stem.strip("_")
    nearest = max(by_file, key=lambda file: (stem in PurePosixPath(file).stem, len(by_file[file]), file))
    sizes = Counter(map(_function_of, known))
    functions, room = set(), FIRST_TRY_TESTS
    for function in sorted(set(map(_function_of, by_file[nearest])), key=lambda name: (sizes[name], name)):
        room -= sizes[function]
        if room >= 0:
            functions.add(function)
    first = [test for test in tests if _function_of(test) in functions]
    rest = [test for test in tests if _function_of(test) not in functions]
    return [stage for stage in (first, rest) if stage]


def _function_of(test: str) -> str:
    return test.partition("[")[0]
