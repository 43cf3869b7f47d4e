"""Reads what a reviewer printed."""

from calibrate.findings.formats import FORMATS
from calibrate.findings.placing import place
from calibrate.findings.reading import read_review

__all__ = ["FORMATS", "place", "read_review"]
