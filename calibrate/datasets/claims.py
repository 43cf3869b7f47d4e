"""Draws the comments of a public set on which an assessor is measured. Pure."""

import hashlib
from collections.abc import Iterator
from typing import Literal

from calibrate.datasets.records import Comment, DataSet, LabelledPull

Half = Literal["tuning", "reported"]
"""The assessor's prompt may be improved on the first. A pull request is in one, so that nothing carries over."""


def _lot(*facts: object) -> bytes:
    return hashlib.sha256(repr(facts).encode()).digest()


def drawn(data: DataSet, half: Half, *, accepted: bool) -> Iterator[tuple[LabelledPull, Comment]]:
    """In a fixed random order. A remark on style is left out: the set accepts a true one, and to us it is noise."""
    pulls = (each for each in data.pulls if (_lot(str(each.pull_request))[0] % 2 == 0) == (half == "tuning"))
    found = {
        _lot(pull.head, comment.path, comment.text): (pull, comment)
        for pull in pulls
        for comment in pull.comments
        # The assessor sees the code after the change, where a removed line is gone.
        if comment.accepted == accepted and comment.is_defect and not (comment.in_base or pull.unusable)
    }
    return (found[lot] for lot in sorted(found))
