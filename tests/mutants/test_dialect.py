"""The categories of fixes in languages other than Python."""

import textwrap

import pytest

from mutants.fixes.hunks import hunks_of
from mutants.fixes.shape import category_of, only_rewords
from mutants.languages import outline_of

FRAMES = {
    "go": "func f() {\n%s\n}\n",
    "rs": "fn f() {\n%s\n}\n",
    "ts": "function f() {\n%s\n}\n",
    "java": "class A { void f() {\n%s\n} }\n",
    "c": "void f() {\n%s\n}\n",
    "php": "<?php\nfunction f() {\n%s\n}\n",
    "rb": "def f\n%s\nend\n",
}


def hunks(suffix, before, after):
    texts = (FRAMES[suffix] % textwrap.indent(body, "  ") for body in (before, after))
    return hunks_of(f"a.{suffix}", *(outline_of(f"a.{suffix}", text.encode()) for text in texts))


@pytest.mark.parametrize(
    ("suffix", "before", "after", "category"),
    [
        ("go", "a, _ := g()", "a, err := g()\nif err != nil {\n  return err\n}", "error-handling"),
        ("go", "g(a)", "defer a.Close()\ng(a)", "resource-leak"),
        ("go", "g(a)", "mu.Lock()\ndefer mu.Unlock()\ng(a)", "concurrency"),
        ("go", "g(a)", "if a == nil {\n  return\n}\ng(a)", "null-handling"),
        ("go", "g(a)", 'if a < 0 {\n  return 0, errors.New("x")\n}\ng(a)', "missing-validation"),
        ("go", "if a < b { // lock\n  g()\n}", "if a <= b { // a lock\n  g()\n}", "off-by-one"),
        ("go", "g(`a`)", "g(`a || lock`)", "wrong-literal"),
        ("rs", "let b: &'a str = g(a).unwrap();", "let b: &'a str = g(a)?;", "error-handling"),
        ("rs", "match a {\n  1 => g(),\n}", "match a {\n  1 => g(),\n  2 => h(),\n}", "unhandled-case"),
        ("rs", "g(a);", "if a > 9 {\n  return Err(Big);\n}\ng(a);", "missing-validation"),
        ("ts", "return a.b.c", "return a.b?.c", "null-handling"),
        ("ts", "return a.split(/[,']/)", "return a.split(/[;']/)", "wrong-literal"),
        ("ts", "g(a)", "if (a === undefined) return\ng(a)", "null-handling"),
        ("ts", "const b = g(a)", "const b = await g(a)", "concurrency"),
        ("java", "g(a);", "if (a < 0)\n  throw new Bad();\ng(a);", "missing-validation"),
        ("java", "g(a);", "try {\n  g(a);\n} catch (Bad e) {\n  h();\n}", "error-handling"),
        ("java", "List<String> b = g(a);", "List<String> b = g(c);", "wrong-variable"),
        ("java", "if (a && b) {\n  g();\n}", "if (a || b) {\n  g();\n}", "wrong-operator"),
        ("c", "g(a);", "g(a);\nfree(a);", "resource-leak"),
        ("c", "g(a);", "g(a);\na->next = NULL;", "stale-state"),
        ("php", "g($a);", "if ( ! isset($a))\n{\n  return;\n}\ng($a);", "null-handling"),
        ("rb", "g(a)", "raise Bad unless a > 0\ng(a)", "missing-validation"),
        ("rb", "g(a)", "return if a.nil?\ng(a)", "null-handling"),
        ("rb", "g(a)", "g(a)\n@cache = nil", "stale-state"),
    ],
)
def test_the_shape_of_a_fix_gives_its_category(suffix, before, after, category):
    assert category_of(hunks(suffix, before, after)) == category


def test_a_new_block_starts_at_its_head():
    block = "if {} {{\n  return\n}}\n".format
    [hunk] = hunks("go", f"g()\n{block('a')}h()\nk()", f"g()\n{block('a')}{block('b')}h()\nk()")
    assert (hunk.edit.line, hunk.edit.original) == (6, "  if b {\n    return\n  }")


@pytest.mark.parametrize(
    ("suffix", "code", "expected"),
    [
        ("go", 'return fmt.Errorf("{}")', True),
        ("java", 'throw new Refusal("{}");', True),
        ("rs", 'panic!("{}");', True),
        ("go", 'return strings.Trim(a, "{}")', False),
    ],
)
def test_new_wording_is_told_from_a_wrong_string(suffix, code, expected):
    assert only_rewords(hunks(suffix, code.format("bad"), code.format("worse"))) == expected
