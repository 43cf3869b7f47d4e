"""Plant in the body of a function, in any tree-sitter language."""

from mutants.apply import apply_edits
from mutants.candidate import SourceFile
from mutants.languages import language_of
from mutants.plant import Plant, Skip

# By file name, the text around the body of a function.
WRAPPERS = {
    "a.js": ("async function run() {\n", "\n}\n"),
    "a.ts": ("async function run() {\n", "\n}\n"),
    "a.tsx": ("async function run() {\n", "\n}\n"),
    "a.go": ("package a\n\nfunc run() {\n", "\n}\n"),
    "A.java": ("class A {\nObject run() throws Exception {\n", "\n}\n}\n"),
    "a.rs": ("fn run() {\n", "\n}\n"),
}
# An example that starts like this is a whole function, for an operator that reads the signature.
WHOLE = {
    "a.go": ("func ", "package a\n\n", "\n"),
    "A.java": (("public ", "private ", "static "), "class A {\n", "\n}\n"),
    "a.rs": (("fn ", "pub ", "impl "), "", "\n"),
}


def wrap(path, body):
    start, *whole = WHOLE.get(path, ((),))
    before, after = whole if body.startswith(start) else WRAPPERS[path]
    return before + body + after


def planted(path, text, name=None):
    """The file with each plant that the operator of this name, or any, makes in it."""
    data = text.encode()
    language = language_of(path)
    operators = [each for each in language.operators() if name in (None, each.name)]
    found = list(language.candidates(SourceFile(path, data), operators))
    assert not any(isinstance(each, Skip) for each in found), found
    results = [each.render() for each in found]
    return [apply_edits(path, data, [each]).data.decode() for each in results if isinstance(each, Plant)]
