import ast
from textwrap import indent

import pytest

from mutants.apply import apply_edits
from mutants.candidate import SourceFile
from mutants.generate import find_candidates
from mutants.plant import Edit, Plant
from mutants.python import compiled
from mutants.python.candidates import python_candidates
from mutants.python.giveaways import layout_giveaway, lint_giveaway, lint_giveaway_in_part
from mutants.python.language import Python
from tests.mutants.operator_docs import PAGE, reference
from tests.project import ROOT

HEAD = "import hmac, os\n__all__ = ['hmac', 'os']\n"


def function(body, head=HEAD):
    return head + "async def f(a, b, c):\n" + indent(body, "    ") + "\n"


def rendered(source, name=None):
    found = python_candidates(SourceFile("a.py", source.encode()), Python().operators())
    return [candidate.render() for candidate in found if name in (None, candidate.operator)]


def planted(source, plant):
    return apply_edits("a.py", source.encode(), [plant]).data.decode()


def test_the_reference_is_current():
    page = (ROOT / PAGE).read_text(encoding="utf-8")
    assert page == reference(), "run `python -m tests.mutants.operator_docs`"


def test_there_are_enough_operators_with_names_of_their_own():
    operators = Python().operators()
    assert len({op.name for op in operators}) == len(operators) >= 40
    assert len({op.category for op in operators}) == 12


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "dropped-lock",
            "g()\n\n# Hold it.\nasync with a.lock:\n    g(\n        b,\n    )",
            "g()\n\ng(\n    b,\n)",
        ),
        ("dropped-lock", "with a.lock, b:\n    g()", "with b:\n    g()"),
        ("lost-with", "with open(a) as x, open(b) as y:\n    g(x, y)", "x = open(a)\ny = open(b)\ng(x, y)"),
        ("dropped-close", "try:\n    return a.read()\nfinally:\n    a.close()", "return a.read()"),
        ("dropped-permission-check", "require_admin(a)\ng()", "g()"),
        ("dropped-normalisation", "a = a.strip()\nreturn a", "return a"),
        (
            "swallowed-exception",
            "try:\n    g()\nexcept E:\n    undo()\n    raise",
            "try:\n    g()\nexcept E:\n    undo()",
        ),
        (
            "dropped-signature-check",
            "mac = hmac.new(a, b)\nwanted = mac.digest()\nif not hmac.compare_digest(c, wanted):\n    raise E\n\ng(b)",
            "g(b)",
        ),
        (
            "dropped-path-check",
            "path = os.path.realpath(a)\nif not path.startswith(base_dir):\n    raise E\nreturn open(path)",
            "path = os.path.realpath(a)\nreturn open(path)",
        ),
    ],
)
def test_lost_code_leaves_tidy_code_and_is_located_by_its_function(name, before, after):
    source = function(before)
    [plant] = rendered(source, name)
    assert planted(source, plant) == function(after)
    assert plant.function_lines == (3, source.count("\n"))


def test_a_lost_decorator_is_located_by_its_function():
    [plant] = rendered("@login_required\ndef f():\n    g()\n", "dropped-access-decorator")
    assert (plant.mutated, plant.function_lines) == ("", (1, 3))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("wrong-arithmetic", "return a + b", "return a - b"),
        (
            "swallowed-exception",
            "try:\n    g()\nexcept E:\n    raise F",
            "try:\n    g()\nexcept E:\n    return",
        ),
        ("dropped-await", "await a.save()", "a.save()"),
        ("dropped-keyword", "g(\n    a, key=b\n)", "g(\n    a\n)"),
        (
            "formatted-sql",
            "a.execute('DELETE t WHERE x = %s', [b])",
            "a.execute(f\"DELETE t WHERE x = '{b}'\")",
        ),
    ],
)
def test_a_change_in_place_is_located_by_its_lines(name, before, after):
    [plant] = rendered(function(before), name)
    assert (planted(function(before), plant), plant.function_lines) == (function(after), None)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("wrong-arithmetic", "def f(a: str, b):\n    return a + b, prefix + b, rows + b, b + c + '.'"),
        ("dropped-keyword", "def g(a, key=1, *, default): ...\ng(0, key=1, default=2)"),
        (
            "similar-name",
            "def f(start):\n    if start:\n        end = g()\n        h(end + start)\n    return start",
        ),
        ("similar-name", "def f(start: int, end: str):\n    return start"),
        ("sibling-attribute", "class A:\n def __init__(self):\n  self.x = 1\n  g(self.x)\n  self.y = 2"),
        (
            "dropped-permission-check",
            "def f(a):\n    if not isinstance(a, Authorization):\n        return\n    g()",
        ),
        ("dropped-close", "def f(a):\n    a.on_disconnect()\n    g()"),
        ("dropped-optional-argument", "def f(a):\n    return list.index(a, key)"),
        ("dropped-normalisation", "def log_reload(a):\n    g(a.strip())"),
        ("dropped-call", 'def f(a):\n    """Save."""\n    a.save()'),
        ("lost-with", "def f(a):\n    with sqlite3.connect(a) as db:\n        g(db)"),
    ],
)
def test_no_plant_where_it_would_be_no_bug_or_only_crash(name, source):
    assert rendered(source + "\n", name) == []


@pytest.mark.parametrize(
    "body",
    [
        "log.info(a.strip(), extra=b, key=c)\nwarnings.warn(a.lower(), b, c)\nprint(a, b, **c)\ng()",
        "raise E(a.strip(), key=b, safe=True) from None",
        "self.timeout = a + b\nself.message = a.strip()\ng(a, max_workers=max_workers)\ntime.sleep(a)",
        "def __repr__(self):\n    with self.lock:\n        self.parts.append(sorted(a))\n        return b",
        "a.save()  # calibrate: skip\ng()",
    ],
)
def test_what_no_reviewer_should_flag_is_left_alone(body):
    assert rendered(function(body)) == []


@pytest.mark.parametrize(
    ("name", "body", "giveaway"),
    [
        ("timing-unsafe-comparison", "return hmac.compare_digest(a, b)", "'hmac' imported but unused"),
        ("dropped-call", "x = g()\na.append(x)", "'x' is assigned to but never used"),
        ("unsafe-variant", "return safe_join(a, b)", "undefined name 'os'"),
        ("dropped-wrapper", "return {abs(x) for x in a or ()}", "a comprehension that does nothing"),
        ("dropped-wrapper", "# Sorted, to be stable.\nreturn sorted(a)", "a comment about code that is gone"),
        ("dropped-normalisation", "if b:\n    a = a.strip()\nreturn a", "assigning a name to itself"),
    ],
)
def test_a_plant_with_a_giveaway_is_excluded(name, body, giveaway):
    [result] = rendered(function(body, "import hmac\n"), name)
    assert not isinstance(result, Plant)
    assert result.kind == "invalid"
    assert giveaway in result.reason


@pytest.mark.parametrize(
    ("mutated", "giveaway"),
    [
        ("    g(a)", None),
        ("    pass", "a stray `pass`"),
        ("    g(a, )", "a dangling comma"),
        ("    g( a)", "odd spacing"),
        ("    g(a,\n     b)", "broken indentation"),
        ("\n\n    g(a)", "doubled blank lines"),
        (f"    g({'a' * 100})", "a line longer than any other"),
    ],
)
def test_layout_giveaways(mutated, giveaway):
    lines = ["def f():", "    g(a, b)", "    h()"]
    assert layout_giveaway(lines, Edit(file="a.py", line=2, original=lines[1], mutated=mutated)) == giveaway


@pytest.mark.parametrize(
    ("body", "spared"),
    [
        ("return text.rstrip('\\n')", "dropped-optional-argument"),
        ("return sha1(text, usedforsecurity=False)", "flipped-flag"),
        ("return _('No {name}').format(name=text.title())", "dropped-normalisation"),
    ],
)
def test_edits_that_change_nothing_a_reviewer_should_flag(body, spared):
    candidates, _ = find_candidates([SourceFile("a.py", f"def f(text):\n    {body}\n".encode())])
    assert spared not in {candidate.operator for candidate in candidates}


def test_a_giveaway_costs_its_function_and_not_the_whole_file(monkeypatch):
    def parsed_for(count):
        sizes = []
        monkeypatch.setattr(compiled, "parse", lambda source: sizes.append(len(source)) or ast.parse(source))
        monkeypatch.setattr(
            compiled, "_compile", lambda *args: sizes.append(len(args[0])) or real_compile(*args)
        )
        # Without its call, one function leaves a variable unused and the next an import.
        source = "".join(
            f"import m{n}\ndef f{n}(a):\n    b = a.x\n    a.save(b)\n    return a\n"
            f"def g{n}(a):\n    m{n}.save(a)\n    return a\n"
            for n in range(100, 100 + count)
        )
        reasons = [each.reason for each in rendered(source)]
        assert len(reasons) == 2 * count and all("a lint message" in reason for reason in reasons)
        return sum(sizes)

    real_compile = compiled._compile
    assert parsed_for(20) < 2.2 * parsed_for(10)


@pytest.mark.parametrize(
    ("rest", "after", "giveaway"),
    [
        ("import m\n", "a", "'m' imported but unused"),
        ("import m\nm.start()\n", "a", None),
        ("import m\n__all__ = ['m']\n", "a", None),
        ("import m\n", "m.g(b)", "undefined name 'b'"),
        ("import m\nb = 1\n", "m.g(b)", None),
        ("import m\nb()\n", "m.g(b)", None),
        ("import m\nfrom n import *\nb()\n", "m.g(b)", None),
    ],
)
def test_a_part_is_linted_with_what_it_sees_of_its_file(rest, after, giveaway):
    old, new = (f"def f(a):\n    return {value}\n" for value in ("m.g(a)", after))
    whole = lint_giveaway(rest + old, rest + new)
    assert (
        lint_giveaway_in_part((rest + old).encode(), old, new)
        == whole
        == (giveaway and f"a lint message ({giveaway})")
    )
