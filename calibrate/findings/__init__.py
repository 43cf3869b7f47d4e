"""Reads what a reviewer printed."""

from calibrate.findings.formats import FORMATS
from calibrate.findings.free_text import PROSE_RULES
from calibrate.findings.reading import read_review
from calibrate.findings.resolve import place

__all__ = ["FORMATS", "PROSE_RULES", "place", "read_review"]
