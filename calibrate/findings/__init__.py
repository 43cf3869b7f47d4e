"""Reads what a reviewer printed."""

from calibrate.findings.placing import place
from calibrate.findings.reading import FORMATS, read_review

__all__ = ["FORMATS", "place", "read_review"]
