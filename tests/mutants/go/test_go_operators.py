import subprocess
from textwrap import indent

import pytest

from mutants.go.language import Go
from tests.mutants.treesitter.examples import planted
from tests.tools import program

pytest.importorskip("tree_sitter_go")

# It imports nothing, so that `go vet` has no other package to read first.
STORE = """\
package store

type mutex struct{}

func (*mutex) Lock()    {}
func (*mutex) Unlock()  {}
func (*mutex) RLock()   {}
func (*mutex) RUnlock() {}

type file struct{ size int }

func (*file) Close() {}

type store struct {
	mu    mutex
	files map[string]*file
	total int
}

var ErrSize error

func open(name string) (*file, error) { return nil, nil }

func (s *store) add(name, alias string, most int) error {
	f, err := open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	if f.size > most {
		return ErrSize
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]*file{}
	}
	s.files[alias] = f
	s.total += f.size*2 + 1
	_, err = open(alias)
	return err
}

func (s *store) size(name string) int {
	s.mu.RLock()
	f, ok := s.files[name]
	s.mu.RUnlock()
	if !ok {
		return 0
	}
	return f.size
}

func word(text string, value any) string {
	end, ok := value.(int)
	if !ok {
		return ""
	}
	start := 0      // inclusive
	last := end - 1 // inclusive too
	for {
		if text[start] == ' ' || text[start] == '-' {
			break
		}
		start++
	}
	for {
		if text[end] != ' ' {
			end--
			continue
		}
		return text[start+1:last] + text[:end]
	}
}

func inner(text string, from, to int) (string, error) {
	if _, err := open(text); err != nil {
		return "", err
	}
	return text[from+1 : to], nil
}
"""


def function(body, imports=""):
    return f"package a\n\n{imports}func run(a, b T) error {{\n{indent(body, chr(9))}\n}}\n"


def test_every_plant_passes_the_compiler_vet_and_gofmt(tmp_path):
    plants = planted("a.go", STORE)
    assert len(plants) > 20
    (tmp_path / "go.mod").write_text("module plants\n\ngo 1.21\n")
    # One package holds them all, each with names of its own: one run of each tool.
    for number, text in enumerate([STORE, *plants]):
        head, functions = text.split("func (s *store) add", 1)
        functions = "func (s *store) add" + functions
        for name in ("add", "size", "word", "inner"):
            functions = functions.replace(f" {name}(", f" {name}{number}(")
        (tmp_path / f"p{number}.go").write_text((head if number == 0 else "package store\n\n") + functions)
    for command in ([program("go"), "vet", "."], [program("gofmt"), "-d", "."]):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_all_categories():
    assert len({operator.category for operator in Go().operators()}) == 12


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("ignored-error", "if err := f(); err != nil {\n\treturn err\n}\ng()", "f()\ng()"),
        (
            "ignored-error",
            "x, err := f()\nif err != nil {\n\treturn err\n}\ny, err := g(x)\nreturn h(y, err)",
            "x, _ := f()\ny, err := g(x)\nreturn h(y, err)",
        ),
        ("dropped-lock", "g()\na.mu.Lock()\na.n++\na.m++\na.mu.Unlock()", "g()\na.n++\na.m++"),
        ("dropped-none-guard", "if a.done != nil {\n\ta.done()\n}", "a.done()"),
        ("dropped-offset", "return f(2 * (a + 1))", "return f(2 * a)"),
    ],
)
def test_planted(name, before, after):
    assert planted("a.go", function(before), name) == [function(after)]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        # The second `x` is another variable, so the first would be unused.
        ("swallowed-error", "x := f()\nif err != nil {\n\treturn g(x, err)\n}\nif x := h(); x {\n\tg()\n}"),
        ("ignored-error", "x := 1\nx, err := f(x)\nif err != nil {\n\treturn err\n}\nreturn g(x)"),
        ("ignored-error", "r, err := get()\nif err != nil {\n\treturn err\n}\ndefer r.Body.Close()"),
        ("dropped-guard", "outer:\nfor range a {\n\tif b.old {\n\t\tcontinue outer\n\t}\n\tg()\n}"),
        ("dropped-normalisation", "x := f()\nx = strings.ToLower(x)\nreturn g(x)"),
        ("comparison-boundary", "if len(a) > int(n) {\n\ta = a[:n]\n}"),
        ("comparison-boundary", "if len(a) > 0 {\n\twrite(a)\n}"),
        ("comparison-boundary", "return g(time.Since(a) > b)"),
        ("dropped-call", "// Send it all.\na.Flush()\ng(a)"),
        (None, 'log.Printf("%v", a < b)'),
        (None, 'if a < b {\n\ts.logger.Warn("late")\n}'),
        (None, 'return fmt.Errorf("line %d", a+1)'),
        (None, "timeout := a - b\nwait(timeout)"),
        (None, 'if !a.busy {\n\tpanic("idle")\n}\ng()'),
        (None, "const most = size - 1"),
        (None, "return g(a < b) // calibrate: skip"),
    ],
)
def test_left_alone(name, body):
    assert planted("a.go", function(body), name) == []


def test_the_last_use_of_an_import_stays():
    once = "return g(strings.ToLower(a))"
    assert planted("a.go", function(once, 'import "strings"\n\n'), "dropped-normalisation") == []
    twice = f"var x strings.Builder\nf(x)\n{once}"
    assert len(planted("a.go", function(twice, 'import "strings"\n\n'), "dropped-normalisation")) == 1
