"""The formats that a result can be written in."""

from collections.abc import Callable

from calibrate.render.annotations import annotations
from calibrate.render.checks import Result
from calibrate.render.html import html
from calibrate.render.junit import junit
from calibrate.render.markdown import markdown

RENDERERS: dict[str, Callable[[Result], str]] = {
    "html": html,
    "markdown": markdown,
    "junit": junit,
    "github": annotations,
}
BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".xml": "junit"}
