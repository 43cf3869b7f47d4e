"""Reads what a reviewer printed, by its structure alone."""

from calibrate.findings.formats import FORMATS
from calibrate.findings.reading import PROSE_RULES, read_review
from calibrate.findings.resolve import place

__all__ = ["FORMATS", "PROSE_RULES", "place", "read_review"]
