"""Which tests to run for a plant, from what each reached on the original. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

FIRST_TRY_TESTS = 200


def stages(source: str, tests: Sequence[str], sizes: Mapping[str, int]) -> list[list[str]]:
    """The tests, split so that a cheap and likely few run first. `sizes` counts each function's cases.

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
    functions, room = set(), FIRST_TRY_TESTS
    for function in sorted(
        {function_of(test) for test in by_file[nearest]}, key=lambda name: (sizes[name], name)
    ):
        room -= sizes[function]
        if room >= 0:
            functions.add(function)
    first = [test for test in tests if function_of(test) in functions]
    rest = [test for test in tests if function_of(test) not in functions]
    return [stage for stage in (first, rest) if stage]


def function_of(test: str) -> str:
    return test.partition("[")[0]
