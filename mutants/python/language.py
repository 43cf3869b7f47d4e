"""Python. libcst and the equivalence check are slow to import, so they wait until they are needed."""

import ast
import re
from collections.abc import Iterator, Sequence

from mutants.apply import apply_edits
from mutants.candidate import Candidate, SourceFile
from mutants.language import Language
from mutants.operator import Operator
from mutants.outline import Outline, Span
from mutants.plant import Edit, Exclusion, Plant, Problem, Skip
from mutants.python import compiled
from mutants.python.ast_syntax import Function, line_span, statements_around
from mutants.python.giveaways import SKIP_MARK, layout_giveaway, lint_giveaway
from mutants.python.outline import PythonOutline
from mutants.python.plugins import added_operators
from mutants.text import decode


class Python(Language):
    names = ("Python",)
    suffixes = (".py",)
    other_suffixes = (".pyi", ".pyw")
    test_names = re.compile(r"(conftest|tests?)\.py")
    skip_mark = SKIP_MARK
    skipped = (
        ("a build script", r"(^|/)(setup|noxfile|versioneer)\.py$"),
        ("documentation settings", r"(^|/)docs?/([^/]+/)*conf\.py$"),
    )
    operator_package = "mutants.python.operators"
    has_outline = True

    def outline(self, path: str, data: bytes) -> Outline:
        return PythonOutline(data)

    def enclosing_function(self, path: str, data: bytes, first: int, last: int) -> tuple[str, Span] | None:
        try:
            around = statements_around(compiled.parse(data), first, last)
        except compiled.UNREADABLE:
            return None
        scopes = [node for node in around if isinstance(node, Function | ast.ClassDef)]
        while scopes and not isinstance(scopes[-1], Function):
            scopes.pop()
        return (".".join(node.name for node in scopes), line_span(scopes[-1])) if scopes else None

    def statement_lines(self, data: bytes, first: int, last: int) -> range:
        try:
            module = compiled.parse(data)
        except compiled.UNREADABLE:
            return super().statement_lines(data, first, last)
        top, bottom = first, last
        for node in ast.walk(module):
            if isinstance(node, ast.stmt | ast.ExceptHandler):
                body = getattr(node, "body", None)
                end = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or node.lineno
                if node.lineno <= last and first <= end:
                    top, bottom = min(top, node.lineno), max(bottom, end)
        return range(top, bottom + 1)

    def unchecked_reason(self, path: str, data: bytes) -> str | None:
        return None if compiled.compiles(data) else "this Python cannot compile its file"

    def problem(self, path: str, original: bytes, planted: bytes) -> Problem | None:
        return compiled.find_problem(original, planted)

    def giveaway(self, original: bytes, edit: Edit) -> str | None:
        planted = apply_edits(edit.file, original, [edit]).data
        return layout_giveaway(decode(original).lines, edit) or lint_giveaway(original, planted)

    def added_operators(self) -> Sequence[Operator]:
        return added_operators()

    def candidates(self, source: SourceFile, operators: Sequence[Operator]) -> Iterator[Candidate | Skip]:
        from mutants.python.candidates import python_candidates

        return python_candidates(source, operators)

    def examine(self, data: bytes, plant: Plant) -> Plant | Exclusion:
        from mutants.python.equivalence import examine

        return examine(data, plant)
