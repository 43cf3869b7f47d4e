import ast
import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mutants.languages import language_of
from mutants.plant import Exclusion, Plant


def examine(data, plant):
    return language_of(plant.file).examine(data, plant)


def look(source, old, new, file="m.py", **fields):
    before, after = source.split("\n"), source.replace(old, new, 1).split("\n")
    assert before != after
    plant = Plant(
        file=file,
        line=1,
        original="\n".join(before),
        mutated="\n".join(after),
        id="p",
        category="c",
        operator="o",
        defect="d",
        **fields,
    )
    return examine(source.encode(), plant)


def verdict(result):
    return result.kind if isinstance(result, Exclusion) else result.proof


def function(body, signature="x, y"):
    return f"def f({signature}):\n    " + body.replace("\n", "\n    ")


LOOP = "if not x: return []\nout = []\nfor i in x: out.append(i)\nreturn out"
CACHE = "if x in cache: return cache[x]\nv = g(x)\ncache[x] = v\nreturn v"


@pytest.mark.parametrize(
    ("body", "old", "new", "expected"),
    [
        ("return x.strip()", ".strip()", "", "differs"),
        ("return x is not None and x.ok", "x is not None and ", "", "differs"),
        ("x += y", "+=", "-=", "differs"),
        ("for i in range(x): g(i)", "(x)", "(x - 1)", "differs"),
        ("return g(x) > 3", ">", ">=", "differs"),
        ("return x[0::-1]", "0", "", "differs"),
        ("if x > y: y = x; g()", ">", ">=", "differs"),
        ("return g(x) == g(y)", "g(y)", "g(x)", "unproven"),
        ("return g(x) and h(x)", "and", "or", "unproven"),
        ("return copy(x)", "copy(x)", "x", "unproven"),
        ("if g() and g(): h()", " and g()", "", "unproven"),
        ("return 9 ** 9 ** 9 ** 9 + x", "+", "-", "unproven"),
        ("return 'a' * 10**12 + x", "'a'", "'b'", "unproven"),
        ("return sum(range(10**15)) + x", "+", "-", "unproven"),
        ("len = y\nreturn len(x) > 0", "> 0", "!= 0", "differs"),
        ("if x: z = y\nif x and z: g()", "x and z", "z and x", "unproven"),
        ("return self if x else None", "if x", "if not x", "differs"),
        ("return len(x) > 0", ">", "!=", "equivalent"),
        ("return g(x[0:y])", "0", "", "equivalent"),
        ("if not (x and y): g()", "not (x and y)", "not x or not y", "equivalent"),
        ("if x > y: y = x", ">", ">=", "equivalent"),
        ("return -x if x < 0 else x", "<", "<=", "equivalent"),
        (LOOP, "if not x: return []\n    ", "", "equivalent"),
        ("x = g()\n" + LOOP, "if not x: return []\n    ", "", "unproven"),
        (CACHE, "if x in cache: return cache[x]\n    ", "", "equivalent"),
    ],
)
def test_verdicts(body, old, new, expected):
    assert verdict(look(function(body), old, new)) == expected


@pytest.mark.parametrize(
    ("signature", "body", "old", "new", "expected"),
    [
        ("x: int", "if x > 0: g()", "> 0", ">= 1", "equivalent"),
        ("x: float", "if x > 0: g()", "> 0", ">= 1", "differs"),
        ("x: str | None", "if x is not None: g()", " is not None", "", "differs"),
        ("x: Path | None", "if x is not None: g()", " is not None", "", "unproven"),
        ("x=None", LOOP, "if not x: return []\n    ", "", "unproven"),
    ],
)
def test_signatures_narrow_the_samples(signature, body, old, new, expected):
    assert verdict(look(function(body, signature), old, new)) == expected


def test_example_uses_the_real_value_of_a_constant():
    result = look("class A:\n  def f(self, used):\n    return used > LIMIT", ">", ">=")
    assert result.proof == "differs"
    plant = result.model_copy(update={"line": 2})
    assert examine(f"LIMIT = 3\n{plant.original}".encode(), plant).example == (
        "with used = 3, LIMIT = 3 the correct code gives False and the planted code True"
    )


def test_leaves_alone_what_it_cannot_read_or_is_witnessed():
    assert verdict(look("a = b > 1", ">", "<", file="m.js")) == "unproven"
    assert verdict(look("a = (b > 1", ">", "<")) == "unproven"
    assert verdict(look("a = len(b) > 0", ">", "!=", proof="witnessed")) == "witnessed"


def combine(leaves, forms, most):
    def extend(parts):
        return st.builds(str.format, st.sampled_from(forms), parts, parts)

    return st.recursive(st.sampled_from(leaves), extend, max_leaves=most)


EXPRESSIONS = combine(
    ["a", "b", "s", "0", "2", "None", "'x'", "len(s)", "s.strip()", "[a, 1]", "s[1:]"],
    [f"({{}} {op} {{}})" for op in ("+", "-", "*", "//", "<", "<=", "==", "in", "and", "or")]
    + ["(not {})", "max({}, {})", "({} is None)", "[i for i in {} if {}]", "({} if a else {})", "str({})"],
    4,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(EXPRESSIONS, EXPRESSIONS)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_every_example_is_true(old, new):
    result = look(f"def f(a, b, s):\n    return  {old} ", f"  {old} ", f" {new}")
    if verdict(result) != "differs":
        return
    pattern = r"(?:with (.*) )?the correct code gives (.*) and the planted code (.*)"
    values, before, after = re.fullmatch(pattern, result.example).groups()
    sample = eval(f"dict({values or ''})")
    assert repr(eval(old, dict(sample))) == before
    if after.startswith("raises "):
        with pytest.raises(eval(after.removeprefix("raises "))):
            eval(new, dict(sample))
    else:
        assert repr(eval(new, dict(sample))) == after
        assert ast.literal_eval(before) != ast.literal_eval(after)


TESTS = ["a", "s", "len(s)", "len(s) > 0", "len(s) != 0", "len(s) >= 1", "len(s) > 1", "len(s) == 1", "g()"]
TESTS += ["n > 0", "n >= 1", "n != 0", "a is None", "a is not None", "a > 0", "a >= 1", "s[0:n]", "s[:n]"]
FORMS = ["({} and {})", "({} or {})", "(not {})"]


def behaviour(code, a, s, n):
    calls = []
    try:
        result = eval(code, {"a": a, "s": s, "n": n, "g": lambda: calls.append(1) or len(calls) % 2})
    except TypeError:
        result = TypeError
    return repr(result), calls


def check_drop(old, new, is_condition):
    line = "if  {} : pass" if is_condition else "return  {} "
    if verdict(look(function(line.format(old), "a, s, n: int"), f"  {old} ", f" {new}")) != "equivalent":
        return False
    codes = [compile(f"bool({e})" if is_condition else e, "", "eval") for e in (old, new)]
    for sample in itertools.product([None, 0, 0.5, 1, ""], [None, "", "a", [1, 2], [0] * 3], [-1, 0, 1, 2]):
        assert behaviour(codes[0], *sample) == behaviour(codes[1], *sample), (old, new, sample)
    return True


def test_no_pair_of_simple_tests_that_differ_is_dropped():
    assert sum(check_drop(old, new, True) for old, new in itertools.permutations(TESTS, 2)) >= 16


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.data(), st.lists(st.sampled_from(TESTS), min_size=2, max_size=2), st.booleans())
def test_nothing_that_differs_is_dropped(data, leaves, is_condition):
    conditions = combine(leaves, FORMS, 4)
    check_drop(data.draw(conditions), data.draw(conditions), is_condition)
