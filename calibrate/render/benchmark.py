"""What a suite and its reports say of a public benchmark."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from calibrate.analysis.paired import smallest_drop
from calibrate.render.plan import drop_sentence
from calibrate.render.terminal import line, listed
from calibrate.schema.public import Benchmark
from calibrate.schema.suite import Suite
from calibrate.scoring.clusters import group_sizes
from calibrate.system.text import count


def benchmark_facts(benchmarks: Sequence[Benchmark]) -> dict[str, str]:
    """A pooled run may have several."""
    facts = {
        "Benchmark": [
            f"{each.name} by {each.authors}, {each.url}, revision {each.revision}. Its licence is {each.licence}, "
            "which does not cover the reviewed code."
            for each in benchmarks
        ],
        "Labels": [each.labels for each in benchmarks],
        "Caveat": [each.caveat for each in benchmarks],
    }
    return {name: " ".join(dict.fromkeys(said)) for name, said in facts.items() if said}


def import_summary(suite: Suite) -> Iterator[Text]:
    assert suite.benchmark is not None
    bugs, comments = sum(plant.counts("medium") for plant in suite.plants), suite.benchmark.comments
    repositories = {case.pull_request.repository for case in suite.cases if case.pull_request}
    where = f"{count(len(suite.cases), 'pull request')} of {count(len(repositories), 'repository', 'repositories')}"
    yield line((f"{count(bugs, 'bug')} in {where}", "bold"))
    yield line(f"  {drop_sentence(smallest_drop(group_sizes(suite)))}")
    yield from listed(
        f"Of the set's {count(suite.benchmark.pull_requests, 'pull request')}",
        [
            f"{len(suite.cases):,} imported",
            *(f"{n:,} left out: {reason}" for reason, n in suite.drop_reasons),
        ],
        cut=False,
    )
    fates = [f"{number:,} {fate}" for fate, number in comments.items()]
    yield from listed(f"Of its {count(sum(comments.values()), 'comment')}", fates, cut=False)
    yield from listed("About the set", list(benchmark_facts([suite.benchmark]).values()), cut=False)
