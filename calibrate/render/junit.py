"""JUnit XML: a test case for each gate."""

from xml.etree import ElementTree

from calibrate.render.benchmark import benchmark_facts
from calibrate.render.checks import Result, checks_of
from calibrate.render.precision import likely_bugs, precision_facts
from calibrate.render.summary import answers
from calibrate.schema.report import Report
from calibrate.system.text import clip, printable

# JUnit has no "inconclusive", and a skipped case would read as green.
_ELEMENTS = {"fail": "failure", "inconclusive": "error", "error": "error", "skipped": "skipped"}
_NAME = "review-calibration"


def junit(result: Result) -> str:
    checks = checks_of(result)
    tags = [_ELEMENTS.get(check.state) for check in checks]
    counts = {"tests": len(checks), "failures": tags.count("failure"), "errors": tags.count("error")}
    totals = {name: str(number) for name, number in counts.items()}
    root = ElementTree.Element("testsuites", totals, name=_NAME)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=_NAME, skipped=str(tags.count("skipped")))
    if isinstance(result, Report) and result.reviews:
        properties = ElementTree.SubElement(suite, "properties")
        for name, fact in (
            answers(result) | precision_facts(result) | benchmark_facts(result.benchmarks)
        ).items():
            ElementTree.SubElement(properties, "property", name=name.lower(), value=printable(fact))
    for check, tag in zip(checks, tags, strict=True):
        case = ElementTree.SubElement(
            suite, "testcase", name=printable(clip(check.name, 200)), classname=_NAME
        )
        if tag:
            ElementTree.SubElement(case, tag, message=printable(clip(check.message, 1000)), type=check.state)
        ElementTree.SubElement(case, "system-out").text = printable(check.message)
    if isinstance(result, Report) and (bugs := likely_bugs(result)):
        listed = [f"{place}: {clip(finding.text, 300)}" for finding, place in bugs]
        ElementTree.SubElement(suite, "system-out").text = "\n".join(
            map(printable, ["Likely real bugs in your code", *listed])
        )
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
