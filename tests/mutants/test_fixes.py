import textwrap

import pytest

from mutants.fixes.hunks import hunks_of
from mutants.fixes.shape import category_of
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
        ("g(a)\nh(b)", "g(a)\nif not b:\n    return\nh(b)", "control-flow"),
        ("return a * 3", "return g(b)[4]", "other"),
    ],
)
def test_the_shape_of_a_fix_gives_its_category(before, after, category):
    assert category_of(hunks(before, after)) == category


def test_comments_docstrings_and_imports_are_no_part_of_a_bug():
    assert hunks('"""Old."""\nreturn a', '"""New."""\nimport os\n# Why.\nreturn a  # So.') == []


def test_missing_code_is_located_anywhere_in_its_function():
    [hunk] = hunks("g(a)\nreturn b", "g(a)\nh(a)\nreturn b")
    assert (hunk.edit.line, hunk.edit.mutated, hunk.edit.function_lines) == (3, "", (1, 3))


def test_a_block_that_only_moved_is_left_out_of_the_defect():
    assert describe_edit("with lock:\n    a()\n    b()", "a()\nb()") == "`with lock:` is missing."
    assert describe_edit("try:\n    a()\nfinally:\n    b()", "a()\nb()") == "`try: … finally:` is missing."
    assert describe_edit("a()\nb()", "b()\na()") == "`b() a()` should be `a() b()`."
