import textwrap
from pathlib import Path

import pytest

from mutants.catalogue import CATEGORIES, DEFINITIONS
from mutants.fixes.hunks import hunks_of
from mutants.fixes.shape import category_of, only_rewords
from mutants.languages import outline_of
from mutants.wording import describe_edit


def hunks(before, after):
    modules = (
        outline_of("a.py", f"def f(a, b):\n{textwrap.indent(body, '    ')}\n".encode())
        for body in (before, after)
    )
    return hunks_of("a.py", *modules)


@pytest.mark.parametrize(
    ("before", "after", "category"),
    [
        ("return a[:b]", "return a[: b + 1]", "off-by-one"),
        ("return a == b", "return a != b", "logic-inversion"),
        ("return a or b", "return a and b", "wrong-operator"),
        ("return 1 if a else 2", "return 1 if a is not None else 2", "null-handling"),
        ("return g(a)", "return g(b)", "wrong-variable"),
        ("return g(a)", "return g(a, key=b)", "wrong-argument"),
        ("return a", "return a.strip()", "missing-call"),
        ("return a", "return sorted(a)", "missing-call"),
        ("g(a)\nreturn b", "g(a)\na.close()\nreturn b", "resource-leak"),
        ("g(a)\nh(b)", "g(a)\nif not b:\n    return\nh(b)", "unhandled-case"),
        (
            "if isinstance(a, (list, set)):\n    g(a)",
            "if isinstance(a, (list, set, tuple)):\n    g(a)",
            "unhandled-case",
        ),
        ("return {\n    'a': 1,\n}", "return {\n    'a': 1,\n    'b': 2,\n}", "unhandled-case"),
        ("g(\n    a,\n)", "g(\n    a,\n    key=b,\n)", "wrong-argument"),
        ("g(a)", "if a < 0:\n    raise ValueError(a)\ng(a)", "missing-validation"),
        ("g(a)", "if a is None:\n    return\ng(a)", "null-handling"),
        ("g(a)", "g(a or [])", "null-handling"),
        ("g(a)", "try:\n    g(a)\nexcept OSError:\n    return", "error-handling"),
        ("if a:\n    g(a)", "if a and not b.done:\n    g(a)", "wrong-condition"),
        ("g(a)\nh(b)", "g(a)\nif b.ready:\n    h(b)", "wrong-condition"),
        ("g(a)", "g(a)\nb.cache = {}", "stale-state"),
        ("g(a)\nh(b)\nk(a)", "h(b)\nk(a)\ng(a)", "control-flow"),
        ("for c in a:\n    g(c)", "for c in a:\n    g(c)\n    break", "control-flow"),
        ("return a.partition(b)", "return a.rpartition(b)", "wrong-function"),
        ("return g('[a-z]+')", "return g('[a-z#]+ if await lock')", "wrong-literal"),
        ("return g('(IN|AS)')", "return g('(IN|AS|FROM)')", "unhandled-case"),
        ("return g('(IN|AS)')", "return g('(IN|FROM)')", "wrong-literal"),
        ("b = 'x'.join(a)", "b = '(' + 'x'.join(a) + ')'", "wrong-literal"),
        ("b = T.DML, T.DDL", "b = T.DML, T.DDL, T.CTE", "unhandled-case"),
        ("if a.b == 'AS':\n    g(a)", "if a.b.upper() == 'AS':\n    g(a)", "missing-call"),
        ("if a.b:\n    g(a)", "while a.b:\n    g(a)", "control-flow"),
        ("b = tuple(g(a * 2))", "b = tuple(g(a)) * 2", "control-flow"),
        ("if a > 9:\n    raise ValueError\ng(a)", "g(a)", "error-handling"),
        ("g(a)", "a = escape_html(a)\ng(a)", "security"),
        ("g(a)\nh(b)", "g(a)", "unwanted-step"),
        ("g(a)", "with b.lock:\n    g(a)", "concurrency"),
        ("g(a)", "await g(a)", "concurrency"),
        ("g(a)", "g(a)\nawait h(b.block)", "missing-call"),
        ("g(a[1:])\nh(a)", "g(a[2:])\nh(a)\nif b:\n    k(b)", "unhandled-case"),
        ("return a * 3", "return (b - a) ** 2", "other"),
    ],
)
def test_the_shape_of_a_fix_gives_its_category(before, after, category):
    assert category_of(hunks(before, after)) == category


@pytest.mark.parametrize(
    ("failure", "category"),
    [
        ("AssertionError: assert None == 1", "wrong-condition"),
        ("Failed: DID NOT RAISE ValueError", "missing-validation"),
        ("AssertionError: ValueError not raised", "missing-validation"),
        ("AttributeError: 'NoneType' object has no attribute 'size'", "null-handling"),
    ],
)
def test_the_way_that_a_test_fails_tells_fixes_of_one_shape_apart(failure, category):
    assert category_of(hunks("if a.size:\n    g(a)", "if a and a.size:\n    g(a)"), failure) == category


@pytest.mark.parametrize(
    ("said", "category"),
    [
        ("Fix XSS", "security"),
        ("test_harmful_links", "security"),
        ("Fix dependency injection", "missing-call"),
    ],
)
def test_an_attack_is_known_by_its_name(said, category):
    assert category_of(hunks("g(a)", "g(a.lower())"), said=said) == category


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("raise ValueError('bad')", "raise ValueError(f'{a} is bad')", True),
        ("raise Refusal(\n    'bad'\n)", "raise Refusal(\n    'worse'\n)", True),
        ("raise ValueError('bad')", "raise TypeError('worse')", False),
        ("return a.split(',')", "return a.split(';')", False),
    ],
)
def test_new_wording_is_told_from_a_wrong_string(before, after, expected):
    assert only_rewords(hunks(before, after)) == expected


def test_the_docs_give_the_definitions_in_their_order():
    page = (Path(__file__).parents[2] / "docs/concepts/past-bugs.md").read_text(encoding="utf-8")
    assert "\n".join(f"| `{name}` | {meaning} |" for name, meaning in DEFINITIONS.items()) in page
    assert set(CATEGORIES) < set(DEFINITIONS)


def test_comments_docstrings_and_imports_are_no_part_of_a_bug():
    assert hunks('"""Old."""\nreturn a', '"""New."""\nimport os\n# Why.\nreturn a  # So.') == []


def test_missing_code_is_located_anywhere_in_its_function():
    [hunk] = hunks("g(a)\nreturn b", "g(a)\nh(a)\nreturn b")
    assert (hunk.edit.line, hunk.edit.mutated, hunk.edit.function_lines) == (3, "", (1, 3))


def test_a_block_that_only_moved_is_left_out_of_the_defect():
    assert describe_edit("with lock:\n    a()\n    b()", "a()\nb()") == "`with lock:` is missing."
    assert describe_edit("try:\n    a()\nfinally:\n    b()", "a()\nb()") == "`try: … finally:` is missing."
    assert describe_edit("a()\nb()", "b()\na()") == "`b() a()` should be `a() b()`."
