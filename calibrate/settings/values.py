"""The kinds of value that options take, and their checks."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from calibrate.findings import FORMATS


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


def comma_separated(value: Any) -> Any:
    pieces = (item.split(",") if isinstance(item, str) else [item] for item in listed(value))
    return [
        word.strip() if isinstance(word, str) else word for piece in pieces for word in piece if word != ""
    ]


def _floors(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    pairs = [str(item).rpartition("=") for item in comma_separated(value)]
    if not all(name for name, _, _ in pairs):
        raise ValueError("write it as CATEGORY=FLOOR, such as off-by-one=0.8")
    return {name.strip(): floor for name, _, floor in pairs}


def _patterns(value: tuple[str, ...]) -> tuple[str, ...]:
    patterns = tuple(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in value)
    GitIgnoreSpec.from_lines(patterns)  # A malformed pattern raises a ValueError that names it.
    return patterns


def known_format(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"choose one of {', '.join(FORMATS)}")
    return name


def inside_checkout(pattern: str) -> str:
    if not Path(pattern).parts or Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise ValueError("give a path from the top of the repository, such as target/surefire-reports")
    return pattern


def plain_spaces(text: str) -> str:
    """Text that is pasted from a page has other spaces than the one that is typed."""
    return "".join(" " if unicodedata.category(each) == "Zs" else each for each in text).strip()


def valid_label(text: str) -> str:
    text = plain_spaces(text)
    shown = re.sub("[\u200c\u200d]", "", text)  # Joiners are part of emoji, and of Persian spelling.
    if not shown or len(text) > 60 or not shown.isprintable() or text == "latest":
        raise ValueError("give a name of 1 to 60 characters on one line, other than `latest`")
    return text


def site_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[\w./~-]*)?", url):
        raise ValueError("give an address such as https://git.example.com, with no user name or token in it")
    return url


def repository_name(name: str) -> str:
    if not re.fullmatch(r"(?a)[\w.-]+(/[\w.-]+)+", name) or {".", ".."} & {*name.split("/")}:
        raise ValueError("write it as OWNER/NAME, such as shop/review-sandbox")
    return name.removesuffix(".git")


def valid_margin(margin: float) -> float:
    if not 0 <= margin < 1:
        raise ValueError("give a share from 0 to 1, such as 0.1 for ten points")
    return margin


def valid_shard(text: str) -> str:
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ValueError("write it as K/N with K from 1 to N, such as 2/4")
    return text


Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0)]
Names = Annotated[tuple[str, ...], BeforeValidator(comma_separated)]
Patterns = Annotated[Names, AfterValidator(_patterns)]
Floors = Annotated[dict[str, Fraction], BeforeValidator(_floors)]


class OptionGroup(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )
