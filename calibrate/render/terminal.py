"""The pieces that terminal views are made of."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from calibrate.render.plants import notes_on, short_diff, tags_of
from calibrate.schema.comparison import ChangedPlant
from calibrate.schema.ranking import UncaughtPlant
from calibrate.schema.report import PlantResult
from calibrate.system.text import clip, printable
from mutants.plant import Plant

BAR_WIDTH = 16
MOST_SHOWN = 12
MOST_DIFF_LINES = 10


def line(*parts: str | tuple[str, str]) -> Text:
    """Parts are text, or (text, style). They are never markup, and never hold a control character."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((printable(text), style) for text, style in pairs))


def bar(share: float | None) -> tuple[tuple[str, str], ...]:
    filled = round((share or 0) * BAR_WIDTH)
    return ("█" * filled, "green"), ("░" * (BAR_WIDTH - filled), "dim")


def heading(title: str) -> Iterator[Text]:
    yield line()
    yield line((title, "bold"))


def plant_lines(plant: Plant, left_out: bool = False) -> Iterator[Text]:
    commit = (
        f", in {plant.commit[:8]}" if isinstance(plant, PlantResult | ChangedPlant | UncaughtPlant) else ""
    )
    yield line("  ", (f"{plant.file}:{plant.line}", "cyan"), f"  {tags_of(plant)}{commit}")
    for edit in plant.edits:
        if edit is not plant:
            yield line("    and ", (f"{edit.file}:{edit.line}", "cyan"))
        rows = short_diff(edit, MOST_DIFF_LINES)
        indent = min(
            (len(text) - len(text.lstrip()) for _, text in rows if text.strip() not in ("", "…")), default=0
        )
        for sign, text in rows:
            code = text if text == "…" else text[indent:][:160]
            yield line((f"    {sign} {code}", {"-": "red", "+": "green", " ": "dim"}[sign]))
    yield line((f"    {clip(plant.defect, 300)}", "dim"))
    if plant.severity_reason:
        yield line((f"    {clip(plant.severity_reason, 300)}", "dim"))
    yield from (line((f"    {note}", "yellow")) for note in notes_on(plant, left_out))


def more(total: int) -> Iterator[Text]:
    if total > MOST_SHOWN:
        yield line((f"  … and {total - MOST_SHOWN} more; --json has them all", "dim"))


def listed(title: str, items: Sequence[str], *, cut: bool = True) -> Iterator[Text]:
    if items:
        yield from heading(title)
        yield from (line(f"  • {item}") for item in (items[:MOST_SHOWN] if cut else items))
        yield from more(len(items)) if cut else ()
