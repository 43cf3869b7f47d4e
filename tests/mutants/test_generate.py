import subprocess
import sys
from textwrap import indent

import libcst as cst
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mutants.apply import apply_edits
from mutants.generate import SourceFile, find_candidates
from mutants.languages import known_categories
from mutants.operator import operator
from mutants.plant import Plant
from mutants.python.candidates import python_candidates
from mutants.python.language import Python
from mutants.python.mutation import REMOVE, Mutation

pytestmark = pytest.mark.filterwarnings("error")
BOUNDARY = "comparison-boundary"


def function(body):
    return "def f():\n" + indent(body, "    ") + "\n"


def rendered(source, name=None, lines=None, parent=None):
    data = source.encode() if isinstance(source, str) else source
    candidates, _ = find_candidates([SourceFile("a.py", data, lines and frozenset(lines), parent)])
    return [candidate.render() for candidate in candidates if name in (None, candidate.operator)]


def mutants_of(source, name):
    return [apply_edits("a.py", source.encode(), [plant]).data.decode() for plant in rendered(source, name)]


@pytest.mark.parametrize("op", Python().operators(), ids=lambda op: op.name)
def test_operator_examples(op):
    before, after = map(function, op.fires)
    assert after in mutants_of(before, op.name)
    compile(function(op.spares), "example", "exec")
    assert rendered(function(op.spares), op.name) == []
    assert op.category in known_categories()
    assert op.summary


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("negated-condition", "return 1 if a or b else 2", "return 1 if not (a or b) else 2"),
        ("dropped-not", "if not (a and b):\n    g()", "if a and b:\n    g()"),
        ("dropped-not", "return not (n := g())", "return (n := g())"),
        ("dropped-not", "return not (\n    a\n    or b\n)", "return (\n    a\n    or b\n)"),
        ("dropped-offset", "return (a - b + 1) * 2", "return (a - b) * 2"),
        ("dropped-offset", "return (a + 1) * 2", "return a * 2"),
        ("dropped-default", "return (a or '').strip()", "return a.strip()"),
        ("dropped-none-guard", "g()\n# None is fine.\nif a is None:\n    return\na.b()", "g()\na.b()"),
    ],
)
def test_precedence_and_layout_are_kept(name, before, after):
    assert mutants_of(function(before), name) == [function(after)]


def test_a_plant_is_the_fewest_lines_and_says_what_is_wrong():
    source = "class A:\n    def f(self):\n        return g(\n            a < b,\n        )\n"
    [plant] = rendered(source, BOUNDARY)
    assert (plant.line, plant.function, plant.function_lines) == (4, "A.f", None)
    assert (plant.original, plant.mutated) == ("            a < b,", "            a <= b,")
    assert plant.defect.startswith("`a <= b` should be `a < b`: the comparison is wrongly true")


def test_a_removal_is_located_by_its_function():
    source = "x = 1\n@cached\ndef f(a):\n    if a is None:\n        return\n    a.b()\n"
    [plant] = rendered(source, "dropped-none-guard")
    assert (plant.line, plant.mutated, plant.function_lines) == (4, "", (2, 6))


@pytest.mark.parametrize(
    "source",
    [
        'def f():\n    """a < b"""',
        "def f(a: Literal[0] = None) -> Annotated[int, n - 1]: ...",
        "logger.debug('%s', a < b)\nself.log.info(n - 1)\nlogging.getLogger(n).error(n - 1)",
        "if a < b:\n    log.warning('small')",
        "raise ValueError(f'{n - 1}' if n > 1 else 'one')",
        "if TYPE_CHECKING:\n    x = a < b",
        "class A:\n    def __repr__(self):\n        return a < b",
        "DAY = 24 * 60 * 60\nDEBUG = False\nget(timeout=n - 1)",
        "x = a < b  # calibrate: skip",
        "if __name__ == '__main__':\n    main()",
    ],
)
def test_left_alone(source):
    assert find_candidates([SourceFile("a.py", source.encode())]) == ([], [])


@pytest.mark.parametrize(
    "data",
    [
        b"def f():\r\n    return a < b\r\n",
        b"x = 1\rdef f():\r\n    y = 1\n    return a < b\r",
        b"def f():\r    return a < b\r",
        b"\xef\xbb\xbfx = a < b\n",
        b"# coding: latin-1\nx = '\xe9', a < b\n",
        b"class A:\n\tdef f(self):\n\t\treturn a < b",
        "x = 1\n\f\ndef f():\n    s = '\u2028\f\x85'\n    return 'é😀', a < b\n".encode(),
        b"class A: x = 1; y = a < b\n",
        b"x = (1,\n  2); y = a < b\n",
        b"class A:\n    def f():\n        s = '''\nflush'''\n# flush\n        return '\\d', a < b, s is 1\n",
        b"type Pair[T] = tuple[T, T]\ndef f[T](a: T, b: T):\n    return a < b\n",
        b"type Id = int\ndef f(a, b):\n    return a < b\n",
    ],
)
def test_only_the_plants_bytes_differ(data):
    [plant] = rendered(data, BOUNDARY)
    assert apply_edits("a.py", data, [plant]).data == data.replace(b"a < b", b"a <= b")


@given(st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=4, max_size=4), st.text("é😀\f\u2028 a"))
def test_any_line_ends_and_text_before_the_site(ends, text):
    lines = [f"# {text}", "class A:", "  def f():", f"    return '{text}', x < y"]
    source = "".join(map(str.__add__, lines, ends))
    assert mutants_of(source, BOUNDARY) == [source.replace("x < y", "x <= y")]


@pytest.mark.parametrize(
    "awkward",
    [
        "def g():\n    try:\n        return a < b\n    except E :\n        pass\n",
        "\fdef g():\n    return a < b\n",
        "def g():\n    (x): int = 1\n    return a < b\n",
    ],
)
def test_what_libcst_alters_is_planted_exactly_or_skipped(awkward):
    source = awkward + "z = c > d\n"
    _, skips = find_candidates([SourceFile("a.py", source.encode())])
    exact = [] if skips else [source.replace("a < b", "a <= b")]
    assert mutants_of(source, BOUNDARY) == [*exact, source.replace("c > d", "c >= d")]
    assert all("libcst" in skip.reason for skip in skips)


def test_very_deep_code_is_skipped_and_the_rest_is_planted():
    # In a process of its own, so that a crash fails one test.
    script = r"""
from mutants.generate import SourceFile, find_candidates
deep = [
    "if a == 0: pass\n" + "elif a == 1: pass\n" * 400,
    "if a: pass\n" + "elif a: pass\n" * 10_000,
    "x = " + " + ".join(["a"] * 10_000),
    "x = (" + " or\n".join(["a"] * 10_000) + ")",
    "x = f'{" + "+".join(["a"] * 10_000) + "}'",
    "x = " + "(" * 5000 + ")" * 5000,
    "x = " + "lambda a, b: " * 5000 + "1",
    "x = a" + ".b()" * 10_000,
]
for text in deep:
    for head in ("", "type T = int\n", "def (\n"):
        files = [SourceFile("deep.py", (head + text).encode()), SourceFile("ok.py", b"x = a < b")]
        candidates, skips = find_candidates(files)
        assert {c.file for c in candidates} == {"ok.py"}, text[:30]
        assert "too deeply" in skips[0].reason, (text[:30], skips)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_broken_file_is_skipped_with_a_reason():
    candidates, [skip] = find_candidates([SourceFile("a.py", b"print 'a' < 1\n")])
    assert (candidates, skip.reason) == ([], "lines 1-1: libcst cannot parse it")


@pytest.mark.parametrize("head", ["", "type Id = int\n"])
@pytest.mark.parametrize(
    ("replacement", "outcome"),
    [
        (("break",), "invalid"),
        (("g(a=1, a=2)",), "invalid"),
        (("(g())",), "equivalent"),
        (("g()", "g()"), "    g()\n    g()\n    h()\n"),
        (REMOVE, "    h()\n"),
    ],
)
def test_statement_edits_must_compile_and_change_the_code(head, replacement, outcome):
    @operator("control-flow", cst.Expr, fires=("", ""), spares="")
    def rewrite(node, site):
        if site.code() == "g()":
            yield Mutation(node, tuple(map(cst.parse_statement, replacement)), "it differs")

    data = (head + function("g()\nh()")).encode()
    [candidate] = python_candidates(SourceFile("a.py", data), [rewrite])
    result = candidate.render()
    if isinstance(result, Plant):
        assert apply_edits("a.py", data, [result]).data.decode() == head + "def f():\n" + outcome
    else:
        assert result.kind == outcome


def test_plants_stay_in_the_changed_lines():
    source = function("x = a < b\nreturn not (\n    c\n    < d\n)")
    assert {plant.line for plant in rendered(source, lines={5})} == {5}
    assert rendered(source, lines={4}) == []


@pytest.mark.parametrize("old", ["a <= b", "a<=b"])
def test_a_plant_never_restores_the_parent(old):
    parent = function(f"return {old}").encode()
    boundary, reversal = rendered(function("return a < b"), lines={2}, parent=parent)
    assert "restores the parent" in boundary.reason
    assert reversal.mutated == "    return a > b"


def test_a_line_that_the_parent_has_elsewhere_is_still_a_plant():
    parent = "def g():\n    return False\n" + "".join(f"x{n} = 1\n" for n in range(9))
    [plant] = rendered(parent + function("return True"), lines={12, 13}, parent=parent.encode())
    assert plant.mutated == "    return False"


def test_a_removal_must_leave_a_trace_in_the_diff():
    source = function("g()\nif a is None:\n    return\na.b()")
    [undone] = rendered(source, "dropped-none-guard", {3, 4}, function("g()\na.b()").encode())
    [kept] = rendered(source, "dropped-none-guard", {3, 4, 5}, function("g()").encode())
    assert "restores the parent" in undone.reason
    assert kept.mutated == ""


def test_listing_categories_does_not_load_libcst():
    script = "import sys, mutants.generate, mutants.authored, mutants.choose; print('libcst' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
