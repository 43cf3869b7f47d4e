"""What `--dry-run` forecasts."""

from collections.abc import Iterator

from rich.text import Text

from calibrate.render.plan import drop_sentence
from calibrate.render.terminal import line
from calibrate.schema.forecast import Forecast, Outlay
from calibrate.system.text import amount, count, dollars


def forecast_lines(forecast: Forecast) -> Iterator[Text]:
    yield line(("The set-up is in order. Nothing was reviewed or judged.", "bold"))
    yield from (line(f"  {sentence}") for sentence in _sentences(forecast))


def _sentences(forecast: Forecast) -> Iterator[str]:
    is_run = forecast.reviewer is not None
    if is_run:
        reviews, plants = count(forecast.reviews, "review"), count(forecast.plants, "plant")
        yield f"{reviews} of {plants} in {count(forecast.commits, 'commit')}"
    if forecast.judge_calls:
        calls = _calls(forecast.judge_calls, forecast.judge_calls_range, "judge")
        more = (
            ", and several times that for a talkative reviewer"
            if is_run and not forecast.judge_calls_range
            else ""
        )
        yield f"{calls} ({forecast.judge.model or forecast.judge.name}){more}"
    else:
        yield f"no judge calls to pay for ({forecast.judge.model or forecast.judge.name})"
    if forecast.assessor_calls is not None:
        more = (
            ", and one for each finding that it checks"
            if is_run and not forecast.assessor_calls_range
            else ""
        )
        yield _calls(forecast.assessor_calls, forecast.assessor_calls_range, "assessor") + more
    if forecast.reviewer and forecast.own_calls:
        yield from _outlays(forecast, forecast.reviewer, forecast.own_calls)
        yield drop_sentence(forecast.smallest_drop)
    if forecast.reviews_for_ten_points:
        yield f"a drop of 10 points needs a suite of about {count(forecast.reviews_for_ten_points, 'review')}"


def _calls(likely: int, ends: tuple[int, int] | None, role: str) -> str:
    return f"about {count(likely, f'{role} call')}" + (
        f", between {ends[0]:,} and {ends[1]:,}" if ends else ""
    )


def _outlays(forecast: Forecast, reviewer: Outlay, own: Outlay) -> Iterator[str]:
    if reviewer.minutes:
        yield f"by {count(forecast.earlier_reviews, 'earlier review')} of this reviewer, and by list prices:"
        for name, outlay in (("reviewer", reviewer), ("our calls", own), ("in all", forecast)):
            price = (
                " to ".join(dict.fromkeys(map(dollars, outlay.dollars)))
                if outlay.dollars
                else "price unknown"
            )
            yield f"  {name:<11}{price}, {f'{amount(outlay.minutes)} min' if outlay.minutes else 'time unknown'}"
        yield from filter(None, (reviewer.reason, own.reason))
    else:
        yield f"Dollars and minutes are not known yet. {reviewer.reason}"
    if forecast.trial:
        yield f"To find out, first run this command with {forecast.trial} in place of --dry-run."
    elif not forecast.minutes:
        yield "No smaller run would tell. --max-cost limits what this one spends."
