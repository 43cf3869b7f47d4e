import pytest

from tests.mutants.treesitter.examples import planted, wrap

pytest.importorskip("tree_sitter")


def count(path, name, body):
    return len(planted(path, wrap(path, body), name))


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("dropped-guard", "if (!user) return\nsend(user.name)"),
        ("dropped-validation", "if (typeof a !== 'string') throw new Error('a')\nreturn a.length"),
        ("dropped-validation", "if (!(a instanceof User)) throw new Error('a')\nreturn a.name"),
        ("dropped-not", "if (!a.owner) {\na.owner = me\n}\nreturn a.owner.name"),
        ("dropped-not", "return !Array.isArray(a) ? [a] : a"),
        ("inverted-comparison", "if (node.type === 'text') {\nshow(node.text)\n}"),
        ("inverted-comparison", "const absent = a === undefined\nreturn absent ? 0 : a.length"),
        ("inverted-comparison", "return all.filter((x) => x !== undefined)"),
        ("dropped-validation", "if (b) {\na = f()\nif (a === null) throw new Error('a')\n}\nreturn a"),
        ("and-for-or", "if (a && ready) go(a)"),
        ("dropped-optional-chain", "if (a?.run !== undefined) a.run()"),
        ("dropped-await", "const a = await load()\nreturn await save(a)"),
        ("swapped-arguments", "seen.set(name, count)"),
        ("dropped-default", "return parse(text).password || ''"),
    ],
)
def test_only_typescript_spares_what_the_type_checker_needs(name, body):
    assert (count("a.js", name, body), count("a.ts", name, body)) == (1, 0)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("dropped-guard", "if (!options.enabled) return\nsend(options.name)"),
        ("inverted-comparison", "if (a === undefined) {\nwarmUp()\n}\nreturn a"),
        ("dropped-default", "return sizes.get(key) || 0"),
        ("dropped-default", "type A = { port?: number }\nreturn a.port || 80"),
        ("inverted-comparison", "if (c === 'a') {\nshow(c)\n}"),
    ],
)
def test_a_condition_that_no_type_rests_on_is_planted(name, body):
    assert count("a.ts", name, body) == 1


def test_a_type_predicate_of_the_file_narrows():
    body = "if (whole(a) && ready) go(a)\nfunction whole(a: unknown): %s {}"
    assert [count("a.ts", "and-for-or", body % result) for result in ("a is number", "boolean")] == [0, 1]


def test_an_asserted_value_gains_no_parentheses():
    before, after = (wrap("a.ts", f"return ready && user{mark}.name") for mark in "?!")
    assert planted("a.ts", before, "dropped-optional-chain") == [after]


@pytest.mark.parametrize(
    ("name", "spared", "taken"),
    [
        ("comparison-boundary", f"go(a < {'b' * 72})", f"go(a < {'b' * 71})"),
        ("dropped-offset", f"go(\n  {'a' * 70},\n  size + 1,\n)", f"go(\n  {'a' * 71},\n  size + 1,\n)"),
        ("dropped-normalisation", "return a\n  .trim()\n  .split(b)\n  .map(c)", "return a.trim().split(b)"),
        ("and-for-or", "if ((a && b) || c()) go()", "if (a && b) go()"),
    ],
    ids=range(4),
)
def test_nothing_that_prettier_would_lay_out_anew(name, spared, taken):
    assert (count("a.js", name, spared), count("a.js", name, taken)) == (0, 1)
