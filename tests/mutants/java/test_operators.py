import subprocess

import pytest

from tests.mutants.treesitter.examples import planted, wrap
from tests.tools import program

pytest.importorskip("tree_sitter_java")

# Beside each kind of site stands one where the same edit would not compile.
SOURCE = """\
import java.io.*;
import java.util.*;

class Store {
    private final List<String> names = new ArrayList<>();
    private volatile boolean open;
    private int count;

    public synchronized void add(String name, String alias) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException();
        }
        open = true;
        count++;
        names.add(name.trim());
        notifyAll();
    }

    public List<String> names() {
        synchronized (this) {
            int size = count - 1;
            count = size;
        }
        int size = Math.max(count, 0);
        count = size;
        return new ArrayList<>(names);
    }

    int first(File file) throws IOException {
        try (Reader in = new FileReader(file)) {
            return in.read();
        }
    }

    int next(Reader in) {
        int value;
        try {
            value = in.read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            count += value;
            in.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return value;
    }

    boolean find(Object wanted, Reader in) throws IOException {
        if (!(wanted instanceof String text)) {
            return false;
        }
        switch (count) {
            case 1:
                count++;
                break;
            default:
                return false;
        }
        int value;
        while (true) {
            if (open && (value = in.read()) > 0) {
                count = value;
                continue;
            }
            if (text.trim().equals("end")) {
                break;
            }
            count++;
        }
        while (true) {
            if (in.ready()) {
                continue;
            }
            return text != null && text.startsWith("a");
        }
    }
}
"""


def test_every_plant_compiles(tmp_path):
    plants = planted("A.java", SOURCE)
    assert len(plants) >= 20
    for number, text in enumerate([SOURCE, *plants]):
        (tmp_path / f"A{number}.java").write_text(f"package p{number};\n{text}")
    command = [program("javac"), "-J-XX:TieredStopAtLevel=1", "-Werror", "-d", "out", *tmp_path.iterdir()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("dropped-offset", "return 2 * ((k >> 3) + 1);", "return 2 * (k >> 3);"),
        ("dropped-lock", "synchronized (all) {\n\ta();\n\n\tb();\n}", "a();\n\nb();"),
        (
            "lost-with",
            "try (Reader in = open()) {\n  use(in);\n} catch (IOException e) {}",
            "try {\n  Reader in = open();\n  use(in);\n} catch (IOException e) {}",
        ),
        ("dropped-none-guard", "if (key != null) {\n  key.cancel();\n}", "key.cancel();"),
        ("dropped-none-clause", "return a && (b == null || !b.ok());", "return a && !b.ok();"),
        (
            "swallowed-exception",
            "try { save(); } catch (IOException e) { throw e; }",
            "try { save(); } catch (IOException e) { e.printStackTrace(); }",
        ),
    ],
)
def test_layout(name, before, after):
    assert planted("A.java", wrap("A.java", before), name) == [wrap("A.java", after)]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (None, 'LOG.debug("{}", a < b);'),
        (None, 'throw new Failed(n == 1 ? "one" : "many");'),
        (None, "public int hashCode() { return a == null ? 0 : a.hashCode(); }"),
        ("comparison-boundary", "if (a != b) return a < b;"),
        ("comparison-boundary", "if (a == b) return 0;\nreturn a < b ? -1 : 1;"),
        ("comparison-boundary", "return a < 0 ? -a : a;"),
        ("comparison-boundary", "if (a > b) pad(a - b);"),
        ("comparison-boundary", "if (n > 1) { for (Row row : rest) use(row); }"),
        ("comparison-boundary", "return System.nanoTime() > end;"),
        ("comparison-boundary", "return rows.size() > 0;"),
        ("dropped-guard", "if (count == 0) return 0;\nreturn read(count);"),
        ("dropped-validation", "if (a == null) throw new IllegalArgumentException();\nreturn a.b;"),
    ],
)
def test_left_alone(name, body):
    assert planted("A.java", wrap("A.java", body), name) == []


def test_an_import_keeps_its_last_use():
    body = wrap("A.java", "if (late) throw new Expired();\nreturn pay();")
    assert planted("A.java", body, "dropped-validation")
    assert planted("A.java", "import shop.Expired;\n" + body, "dropped-validation") == []
