"""What `init` found and did, and what comes next."""

from collections.abc import Iterator

from rich.text import Text

from calibrate.render.plan import USEFUL_DROP, drop_sentence
from calibrate.render.terminal import heading, line
from calibrate.schema.forecast import Forecast
from calibrate.schema.onboarded import Onboarded, SuiteMix
from calibrate.system.text import count


def onboarded_lines(done: Onboarded) -> Iterator[Text]:
    is_new = any(each.kind == "config" and each.written for each in done.files)
    yield line(
        (
            "Set up. No reviewer or judge was called." if is_new else "This repository is set up already.",
            "bold",
        )
    )
    facts = {
        "Languages": ", ".join(f"{each.name} ({count(each.files, 'file')})" for each in done.languages),
        "Tests": done.witness_cmd,
        "Reviewer": done.review_cmd,
        "Judge": done.judge,
        "Suite": done.suite and _mix(done.suite),
        "Wrote": ", ".join(each.path for each in done.files if each.written),
        "Left as is": ", ".join(each.path for each in done.files if not each.written),
    }
    yield from (line((f"  {name:<11}", "dim"), fact) for name, fact in facts.items() if fact)
    if done.forecast:
        yield from heading("A run takes")
        yield from (line(f"  {sentence}") for sentence in _cost(done.forecast, is_new))
    if done.notes:
        yield from heading("Notes")
        yield from (line("  • ", note.replace("\n", "\n    ")) for note in done.notes)
    yield from heading("Next")
    yield line(f"  {done.next}")


def _mix(mix: SuiteMix) -> str:
    sizes = ((mix.past_bugs, "past bug"), (mix.other_plants, "plant"))
    return f"{' and '.join(count(*each) for each in sizes if each[0])}; your tests witness {mix.witnessed}"


def _cost(forecast: Forecast, is_new: bool) -> Iterator[str]:
    calls = f"about {forecast.judge_calls}" if forecast.judge_calls else "no"
    yield f"{count(forecast.reviews, 'review')} and {calls} judge calls"
    yield drop_sentence(forecast.smallest_drop)
    if is_new and (forecast.smallest_drop or 1) > USEFUL_DROP:
        yield "To choose between reviewers, plan a larger suite: the config file says how."
