import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mutants.apply import apply_edits
from mutants.candidate import SourceFile
from mutants.eligibility import content_skip_reason, path_skip_reason
from mutants.javascript.language import JavaScript
from mutants.plant import Plant

pytest.importorskip("tree_sitter")

LANGUAGE = JavaScript()


def javascript_candidates(source):
    return LANGUAGE.candidates(source, LANGUAGE.operators())


def wrap(body):
    return f"async function run() {{\n{body}\n}}\n".encode()


def planted(data, name=None, path="a.ts", **options):
    source = SourceFile(path, data, options.get("lines"), options.get("parent"))
    results = [c.render() for c in javascript_candidates(source) if name in (None, c.operator)]
    return [apply_edits(path, data, [plant]).data for plant in results if isinstance(plant, Plant)]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("dropped-not", "if (a && !(b || c)) go()", "if (a && (b || c)) go()"),
        ("dropped-not", "if (!(b || c)) go()", "if (b || c) go()"),
        ("nullish-as-or", "return a ?? 1 ?? b", "return (a || 1) ?? b"),
        ("dropped-offset", "return 2 * (n + 1)", "return 2 * n"),
        ("dropped-close", "use(a)\n\na.close()", "use(a)"),
        ("dropped-guard", "if (a) return\n\ngo()", "go()"),
    ],
)
def test_precedence_and_layout(name, before, after):
    assert planted(wrap(before), name) == [wrap(after)]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("dropped-guard", "const a = b\nif (c) { return }\n[d].forEach(go)"),
        ("dropped-await", "const a = b\nawait (c || d)()\nreturn await e()"),
        ("dropped-escaping", "url = encodeURI(url)"),
        (None, "return { delay: n => 2 ** (n - 1) }"),
        ("dropped-escaping", "const { escapeHtml } = lib\nreturn escapeHtml(a)"),
        ("dropped-close", "try { go() } finally {\na.close()\n}"),
        ("sibling-method", "return this.pop()"),
        ("dropped-offset", "return i + 1 < n && text.charCodeAt(j) === 58"),
        ("comparison-boundary", "for (let i = 0; i < n; i++) out[i] = text.charCodeAt(i)"),
        ("dropped-normalisation", "reply.headers.forEach((_, key) => keep(key.toLowerCase()))"),
        ("comparison-boundary", "if (ready && all.length > 0) send(all)"),
        ("dropped-optional-chain", "options.realm ??= ''\nreturn options.realm?.length"),
        ("dropped-offset", "for (let i = all.length - 1; i >= 0; i--) use(all[i])"),
        ("dropped-default", "if (sizes.has(key)) use(sizes.get(key) || 0)"),
        ("dropped-normalisation", "for (const key of reply.headers.keys()) keep(key.toLowerCase())"),
        ("dropped-optional-chain", "if (router) later(() => router?.match())"),
        (None, "console.log(a < b)"),
        (None, "if (a < b) this.logger.warn('x')"),
        (None, "throw new Error(n === 1 ? 'one' : 'many')"),
        (None, "const timeoutMs = options.wait ?? 500"),
        (None, "return a < b // calibrate: skip"),
        (None, "type A = B extends C<D> ? 1 : -1"),
    ],
)
def test_left_alone(name, body):
    assert planted(wrap(body), name) == []


def test_only_changed_lines_and_never_the_parents_code():
    data = wrap("go(a < b)\ngo(c < d)")
    assert planted(data, lines=frozenset({3})) == [wrap("go(a < b)\ngo(c <= d)")]
    assert planted(data, lines=frozenset({3}), parent=wrap("go(a < b)\ngo(c <= d)")) == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from([b"", b"\xef\xbb\xbf"]),
    st.lists(st.sampled_from([b"\n", b"\r\n", b"\r"]), min_size=3, max_size=3),
    st.one_of(st.text("aé漢😀\f\t").map(str.encode), st.just(b"caf\xe9")),
    st.booleans(),
)
def test_a_plant_changes_only_its_own_bytes(bom, ends, text, final):
    lines = [b"// " + text, b'go("' + text + b'", a < b)', b"stop()"]
    data = bom + b"".join(map(bytes.__add__, lines, [*ends[:2], ends[2] * final]))
    assert planted(data) == [data.replace(b"a < b", b"a <= b")]


@pytest.mark.parametrize(
    ("code", "reason"),
    [("(" * 20000 + "a" + ")" * 20000, "too deeply"), ("a" + "+a" * 10000, "too deeply"), ("if (", "syntax")],
    ids=range(3),
)
def test_unreadable_source_is_skipped(code, reason):
    (skip,) = javascript_candidates(SourceFile("a.js", code.encode()))
    assert reason in skip.reason


def test_without_the_extra():
    script = (
        "import sys; sys.modules['tree_sitter'] = None\n"
        "from mutants.generate import *\n"
        "print(find_candidates([SourceFile('a.js', b'a < b')]))"
    )
    assert 'pip install ".[js]"' in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_eligibility():
    sources = [*(f"src/a{suffix}" for suffix in LANGUAGE.suffixes), "config.js", "admin.js", "build/a.py"]
    assert not any(map(path_skip_reason, sources))
    others = ["a.d.ts", "a.d.mts", "a.min.js", "a.bundle.js", "dist/a.js", "build/a.js", "vite.config.js"]
    assert all(map(path_skip_reason, others))
    assert content_skip_reason("a.js", b"a=1;" * 500) == "minified or bundled code"
    assert content_skip_reason("a.js", b"a = 1\n" * 500) is None
