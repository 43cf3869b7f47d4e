import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.findings import read_review
from calibrate.findings.files import FileIndex

AUTH = "src/shop/auth.py"
FIXED = "    return is_staff and is_active"


def rdjson(*edits):
    suggestions = [
        {"text": text, "range": {"start": {"line": a, "column": b}, "end": {"line": c, "column": d}}}
        for a, b, c, d, text in edits
    ]
    location = {"path": AUTH, "range": {"start": {"line": 14}}}
    return {"diagnostics": [{"suggestions": suggestions, "message": "Wrong.", "location": location}]}


def sarif(*texts):
    region, artifact = {"startLine": 14, "startColumn": 21, "endColumn": 23}, {"uri": AUTH}
    replacements = [[{"deletedRegion": region, "insertedContent": {"text": text}}] for text in texts]
    result = {
        "fixes": [
            {"artifactChanges": [{"artifactLocation": artifact, "replacements": r}]} for r in replacements
        ],
        "message": {"text": "Wrong."},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
    return {"version": "2.1.0", "runs": [{"results": [result]}]}


def coderabbit(*offers):
    finding = {"type": "finding", "fileName": AUTH, "comment": "At line 14, wrong.", "suggestions": offers}
    return [finding, {"type": "complete", "status": "review_completed"}]


def comment(*offers):
    return [{"path": AUTH, "line": 14, "body": "".join(f"Try:\n```suggestion\n{o}\n```\n" for o in offers)}]


@pytest.mark.parametrize(
    ("output", "fix"),
    [
        (rdjson((14, 21, 14, 23, "and")), FIXED),
        (rdjson((14, 23, 14, 23, "d"), (14, 21, 14, 22, "a"), (14, 22, 14, 23, "n")), FIXED),
        (rdjson((14, 1, 15, 1, FIXED + "\n")), FIXED),
        (rdjson((14, None, 14, None, FIXED)), FIXED),
        (rdjson((14, 21, 14, 23, "and"), (14, 21, 14, 23, "^")), None),
        (rdjson((14, 12, 14, 12, "not "), (14, 12, 14, 12, "~")), None),
        (rdjson((99, 1, 99, 2, "x")), None),
        (sarif("and"), FIXED),
        (sarif("and", "^"), None),
        (coderabbit(FIXED), FIXED),
        (coderabbit(FIXED, "    return is_staff"), None),
        (comment(FIXED), FIXED),
        (comment(FIXED, "    return is_staff"), None),
        (f"{AUTH}:14: wrong\n```suggestion\n{FIXED}\n```", FIXED),
    ],
)
def test_a_fix_is_whole_lines_and_never_a_choice(read, output, fix):
    [finding] = read(output).findings
    assert (finding.line, finding.fix) == (14, fix)


@pytest.mark.parametrize("format", ["json", "json-lines", "sarif", "rdjson"])
def test_real_ruff_fix(tmp_path, format):
    (tmp_path / "x.py").write_text("def f(a, b):\n    return not a in b\n")
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select=E713",
        "--output-format",
        format,
    ]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout
    [finding] = read_review(output, FileIndex(tmp_path, [], ["x.py"])).findings
    assert finding.fix == "    return a not in b"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_eslint_counts_utf16_units(tmp_path, newline):
    before = f"// \U0001f600{newline}if (a "
    (tmp_path / "x.js").write_bytes(f"{before}== b) go();{newline}".encode())
    edit = {"range": [len(before) + 1, len(before) + 3], "text": "==="}
    offers = [{"fix": edit}, {"suggestions": [{"fix": edit}]}, {"suggestions": [{"fix": edit}] * 2}]
    output = [{"filePath": "x.js", "messages": [{"line": 2, "message": "Use ===.", **o} for o in offers]}]
    findings = read_review(json.dumps(output).encode(), FileIndex(tmp_path, [], ["x.js"])).findings
    assert [f.fix for f in findings] == ["if (a === b) go();", "if (a === b) go();", None]


NUMBER = st.integers(-1, 40) | st.none()


@given(st.lists(st.tuples(NUMBER, NUMBER, NUMBER, NUMBER, st.text(max_size=3)), max_size=3))
def test_no_edit_loses_the_finding(read, edits):
    assert [f.line for f in read(rdjson(*edits)).findings] == [14]
