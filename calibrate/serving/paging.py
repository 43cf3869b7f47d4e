"""Keeps an answer small enough for an agent's context, and says what was cut. Pure."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from pydantic import BaseModel

ROOM = 24_000
"""Characters in an answer."""
_ONE, _HEAD = 6_000, 14_000
_NOTES = 500
_CUT = "…[cut]"
Answer = dict[str, Any]


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def plain(value: Any) -> Any:
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else value


def shortened(value: Any, room: int = _ONE) -> Any:
    """Whole if it is small. Otherwise its texts and lists are cut, until it is."""
    whole = short = plain(value)
    width = 2048
    while len(as_text(short)) > room and width:
        short, width = _within(whole, width), width // 2
    return short


def _within(value: Any, width: int) -> Any:
    most = max(1, width // 16)
    if isinstance(value, str):
        return value if len(value) <= max(width, 64) else value[: max(width, 64)] + _CUT
    if isinstance(value, list):
        return [_within(each, width) for each in value[:most]] + [_CUT] * (len(value) > most)
    if isinstance(value, dict):  # A record has few keys; a table by category can have any number.
        kept = {key[:64]: _within(each, width) for key, each in islice(value.items(), max(most, 32))}
        return kept | ({_CUT: True} if len(kept) < len(value) else {})
    return value


def page(head: Answer, key: str, items: Iterable[Any], offset: int, limit: int, whole: str = "") -> Answer:
    """`head`, and under `key` the items from `offset` that fit. `whole` says how to get an item that is cut."""
    head = shortened({name: plain(value) for name, value in head.items()}, _HEAD)
    room, notes, next_offset = ROOM - _NOTES - len(as_text(head)), [], None
    taken: list[Any] = []
    for item in map(shortened, islice(items, offset, None)):
        room -= len(as_text(item)) + 2
        if taken and (room < 0 or len(taken) == limit):
            next_offset = offset + len(taken)
            notes.append(f"There are more {key}: call again with offset={next_offset}.")
            break
        taken.append(item)
    if _CUT in as_text([head, taken]):
        notes.append(f"Long values end in {_CUT}. {whole}".strip())
    return {**head, key: taken, **_ending(next_offset, notes)}


def text_page(head: Answer, text: str, offset: int) -> Answer:
    """`head`, and as much of `text` from `offset` as fits."""
    part = text[offset : offset + ROOM // 3]  # `text` is JSON, which at most doubles when it is quoted.
    end = offset + len(part)
    notes = [f"The text goes on: call again with offset={end}."] * (end < len(text))
    return {**head, "text": part, **_ending(end if notes else None, notes)}


def _ending(next_offset: int | None, notes: list[str]) -> Answer:
    return {"truncated": bool(notes), "nextOffset": next_offset, "more": " ".join(notes) or None}
