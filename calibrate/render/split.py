"""What `split` made, and what its held-out part can show."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from calibrate.render.plan import USEFUL_DROP, drop_sentence
from calibrate.render.terminal import heading, line, listed
from calibrate.schema.tuning import PartSummary, SplitSummary
from calibrate.system.text import clip, count


def split_lines(split: SplitSummary) -> Iterator[Text]:
    yield line(("Tuning:   ", "bold"), _size(split.tune))
    yield line(("Held out: ", "bold"), _size(split.holdout))
    drop = split.holdout.smallest_drop
    yield line(f"  {drop_sentence(drop)}")
    if drop is None or drop > USEFUL_DROP:
        yield line("  For a finer gate, split a larger suite, or raise --share.")
    columns = [
        split.tune.per_category,
        split.holdout.per_category,
        Counter(b.category for b in split.left_out),
    ]
    names = sorted(set[str]().union(*columns))
    width = min(30, max(map(len, [*names, "By category"])))
    yield from heading(f"{'By category':<{width + 2}}{'tuning':>10}{'held out':>10}{'left out':>10}")
    for name in names:
        yield line(f"  {clip(name, 30):<{width}}", *(f"{column.get(name, 0):>10}" for column in columns))
    yield from listed(
        f"Left out: {count(len(split.left_out), 'plant')} that would tie the parts together",
        [
            f"{clip(each.file, 100)}:{each.line} shares {clip(each.with_tune, 100)} with the tuning part, and "
            f"{clip(each.with_holdout, 100)} with the held-out part"
            for each in split.left_out
        ],
    )


def _size(part: PartSummary) -> str:
    return f"{count(part.plants, 'plant')} in {count(part.reviews, 'review')}, in {part.path}"
