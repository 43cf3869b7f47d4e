import subprocess

import pytest

from tests.mutants.treesitter.examples import planted, wrap
from tests.tools import program

pytest.importorskip("tree_sitter_rust")

# Beside each kind of site stands one where the same edit would draw a warning, or be laid out anew.
SOURCE = """\
use std::io::{self, Write};

enum Step {
    Open,
    Shut,
}

pub struct Store {
    names: Vec<String>,
    limit: usize,
    pub count: usize,
}

impl Store {
    pub fn add(&mut self, name: &str, out: &mut dyn Write) -> io::Result<usize> {
        if self.count > self.limit {
            return Err(io::ErrorKind::Other.into());
        }
        if name.starts_with('.') && self.count > 0 {
            return Err(io::ErrorKind::Other.into());
        }
        out.write_all(name.as_bytes())?;
        self.names.push(name.trim().to_string());
        #[cfg(unix)]
        self.names.sort();
        self.count += 1;
        let written = out.write(&name.as_bytes()[..self.count])?;
        let more = out.write(self.names.concat().repeat(self.count * 1000).as_bytes())?;
        Ok(written.saturating_sub(more))
    }

    pub fn steps(&self, text: &str) -> usize {
        let mut steps = vec![Step::Open];
        steps.push(Step::Shut);
        steps.push(Step::Open);
        let mut all = self.names.clone();
        all.dedup();
        let size = text.len();
        let (text, size) = (text.trim_end(), size + 1);
        if text.is_empty() || all.iter().any(|name| name.len() == size) {
            return 0;
        }
        let text = text.parse::<usize>().unwrap_or(1);
        loop {
            if text < steps.len() {
                break;
            }
            steps.pop();
        }
        steps.len()
    }
}
"""


def test_no_plant_draws_a_warning_or_a_new_layout(tmp_path):
    plants = planted("a.rs", SOURCE)
    assert len(plants) >= 15
    for number, text in enumerate([SOURCE, *plants]):
        (tmp_path / f"a{number}.rs").write_text(text)
    (tmp_path / "lib.rs").write_text("".join(f"pub mod a{n};\n\n" for n in range(len(plants) + 1))[:-1])
    for command in (
        [program("rustc"), "--crate-type=lib", "--emit=metadata", "-Dwarnings"],
        [program("rustfmt"), "--check"],
    ):
        done = subprocess.run(
            [*command, "--edition=2021", "lib.rs"], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("unchecked-arithmetic", "a.saturating_sub(b).pow(2)", "(a - b).pow(2)"),
        ("unchecked-arithmetic", "a.checked_add(b).ok_or(full)?", "a + b"),
        ("dropped-offset", "2 * (n + 1)", "2 * n"),
        ("dropped-offset", "((k >> 3) + 1) as usize", "(k >> 3) as usize"),
        ("dropped-lock", "let _guard = LOCK.lock().unwrap();\nwork();", "work();"),
        (
            "swallowed-result",
            "fn port() -> Result<u16> { Ok(text.parse::<u16>()?) }",
            "fn port() -> Result<u16> { Ok(text.parse::<u16>().unwrap_or_default()) }",
        ),
    ],
)
def test_forms(name, before, after):
    assert planted("a.rs", wrap("a.rs", before), name) == [wrap("a.rs", after)]


@pytest.mark.parametrize(
    "text",
    [
        "#[cfg(test)]\nmod tests { fn less(a: u8) -> bool { a < 2 } }",
        "impl fmt::Debug for A { fn fmt(&self) { go(self.a < 2) } }",
        "impl Display for ParseError { fn fmt(&self) { go(self.a < 2) } }",
        'fn run() { if a < b { log::warn!("late"); } }',
        "fn run() { if ptr::eq(a, b) {\nreturn true;\n}\nsame(a, b) }",
    ],
)
def test_left_alone(text):
    assert planted("a.rs", text + "\n") == []
