"""One self-contained page."""

import base64
import hashlib
from pathlib import Path

from calibrate.render import compare, figures, noise, plants, plot, precision, rank, runs, summary, trends
from calibrate.render.checks import Result
from calibrate.schema.comparison import Comparison
from calibrate.schema.failure import Failure
from calibrate.schema.listings import Trend
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.system.text import amount, clip, dollars, duration, percent, visible

_PAGE = Path(__file__).with_name("page")
_TEMPLATES = {Report: "run", Comparison: "comparison", Ranking: "ranking", Failure: "failure", Trend: "trend"}


def html(result: Result | Trend) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    def finalize(value: object) -> object:
        return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = ((_PAGE / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment.globals.update(
        summary=summary,
        figures=figures,
        noise=noise,
        plant_text=plants,
        precision=precision,
        compare=compare,
        rank=rank,
        plot=plot,
        trends=trends,
        runs=runs,
        amount=amount,
        percent=percent,
        dollars=dollars,
        duration=duration,
        clip=clip,
    )
    # The policy lets these two run and nothing else load, should any text ever escape its escaping.
    policy = (
        f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    )
    return environment.get_template(f"{_TEMPLATES[type(result)]}.html").render(
        r=result, style=Markup(style), script=Markup(script), policy=policy
    )


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
