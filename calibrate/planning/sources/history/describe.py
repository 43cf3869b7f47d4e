"""What kind of bug a fix mended, in words."""

from dataclasses import dataclass

from calibrate.planning.sources.history.fix import Fix
from calibrate.proving.runners.runner import FailedTest
from calibrate.system.text import clip
from mutants.fixes.shape import category_of


@dataclass(frozen=True)
class Description:
    category: str
    defect: str


def describe(fix: Fix, failure: FailedTest | None) -> Description:
    names = " and ".join(dict.fromkeys(f"`{hunk.unit.name}`" for hunk in fix.hunks))
    sentences = [f'{names} has a bug, of which its fix says: "{clip(fix.subject, 300)}".']
    if failure:
        sentences.append(f"With the bug, {clip(failure.test, 150)} fails ({failure.summary}).")
    return Description(category_of(fix.hunks), " ".join(sentences))
