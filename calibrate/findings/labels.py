"""The severity and confidence that a finding's text is labelled with."""

import re

from calibrate.findings.values import as_confidence, as_severity
from calibrate.schema.finding import Severity

_SEVERITY = re.compile(
    r"(?:^\W{0,9}(?:\d{1,4}[.)] )?|[\[(]|\*\*|\d:? (?:- )?|_\W{1,3})([a-z]{3,13}|P\d)"
    r"(?=[\]):*|]|_(?!\w)| +[\[|]| (?:severity|priority|badge)\])",
    re.I | re.M,
)
_LABELLED_SEVERITY = re.compile(r"\b(?:severity|priority)\W{1,9}(\w{2,13})", re.I)
_CONFIDENCE = re.compile(
    r"\bconf(?:idence)?[\s:*=]{1,6}([01]\.[0-9]{1,4}|[0-9]{2,3}(?=%)|high|medium|low)\b", re.I
)


def stated_severity(text: str) -> Severity | None:
    words = _LABELLED_SEVERITY.findall(text[:2000]) + _SEVERITY.findall(_CONFIDENCE.sub("", text[:400]))
    return next(filter(None, map(as_severity, words)), None)


def stated_confidence(text: str) -> float | None:
    match = _CONFIDENCE.search(text[:2000])
    return as_confidence(match[1]) if match else None
