import pytest

from mutants.catalogue import CATEGORIES
from mutants.languages import LANGUAGES, language_of
from mutants.treesitter.language import TreeSitterLanguage
from tests.mutants.operator_docs import SECOND_PAGE, second_reference
from tests.mutants.treesitter.examples import WRAPPERS, planted, wrap
from tests.project import ROOT

pytest.importorskip("tree_sitter")

CASES = [
    pytest.param(path, operator, id=f"{path}-{operator.name}")
    for path in WRAPPERS
    for operator in language_of(path).operators()
]
# Where the type checker would object to JavaScript's plant.
TYPED = {
    "dropped-default": "return options.tags!.length",
    "dropped-none-clause": "return user!.name",
    "dropped-optional-chain": "return user!.name",
}


@pytest.mark.parametrize(("path", "operator"), CASES)
def test_examples(path, operator):
    before, after = operator.fires
    after = TYPED.get(operator.name, after) if path.endswith((".ts", ".tsx")) else after
    assert wrap(path, after) in planted(path, wrap(path, before), operator.name)
    assert planted(path, wrap(path, operator.spares), operator.name) == []


def test_every_language_with_operators_is_tested_and_varied():
    for language in LANGUAGES:
        if isinstance(language, TreeSitterLanguage) and (operators := language.operators()):
            assert language in map(language_of, WRAPPERS)
            assert len({each.name for each in operators}) == len(operators)
            categories = {each.category for each in operators}
            assert len(categories) >= 8
            assert categories <= set(CATEGORIES)


def test_the_second_page_of_the_reference_is_current():
    page = (ROOT / SECOND_PAGE).read_text(encoding="utf-8")
    assert page == second_reference(), "run `python -m tests.mutants.operator_docs`"
