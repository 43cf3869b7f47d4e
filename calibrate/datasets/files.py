"""What the sets' readers share: checking records, and naming the revision of the files."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from calibrate.errors import CalibrationError
from calibrate.git.client import Git
from calibrate.schema.documents import problem_list, problems_of, read_json
from calibrate.system.text import clip

LIMIT_MB = 256
MOST_PROBLEMS = 10

Row = TypeVar("Row", bound=BaseModel)


def _storable(text: str) -> str:
    """JSON can spell a NUL or half a surrogate pair, which a commit or a suite cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text.strip()


Text = Annotated[str, AfterValidator(_storable)]
Said = Annotated[Text, AfterValidator(_not_blank)]
Line = Annotated[int, Field(strict=True, ge=0)] | None


def line_range(first: int | None, last: int | None) -> tuple[int, int] | None:
    """A range may run backwards, or lack an end."""
    ends = [each for each in (first, last) if each]
    return (min(ends), max(ends)) if ends else None


def checked(kind: type[Row], record: Any, where: str) -> Row:
    try:
        return kind.model_validate(record)
    except ValidationError as error:
        heading = f"{where} is malformed. Mend or remove it, or get the set's files again:"
        raise problem_list(heading, problems_of(error)[:MOST_PROBLEMS]) from None


def rows_of(kind: type[Row], path: Path, what: str, named_by: str) -> Iterator[Row]:
    """The records of a file that is one array. `named_by` is the key that tells a person which one is meant."""
    records = read_json(path, what, LIMIT_MB)
    if not isinstance(records, list):
        raise CalibrationError("bad-input", f"{path} is no {what}, which is a JSON array. Check the path.")
    for number, record in enumerate(records, 1):
        name = record.get(named_by) if isinstance(record, dict) else None
        shown = f" ({clip(_storable(name), 120)})" if isinstance(name, str) else ""
        yield checked(kind, record, f"Record {number}{shown} of {path}")


def revision_of(files: Sequence[Path]) -> str:
    """A commit names the labels only if it holds these very files."""
    files = [file.resolve() for file in files]
    top = Path(os.path.commonpath([file.parent for file in files]))
    git, names = Git(top), [file.relative_to(top).as_posix() for file in files]
    if commit := git.resolve("HEAD"):
        held = git.attempt("rev-parse", *(f"{commit}:./{name}" for name in names))
        if held.code == 0 and held.out == git.attempt("hash-object", "--", *names).out:
            return commit
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return f"sha256:{hashlib.sha256(b''.join(digests)).hexdigest()[:16]}"
