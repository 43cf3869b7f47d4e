"""Two parts with nothing in common, and no plant lost unreported."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.analysis.held_out import latest_part
from calibrate.analysis.overlap import ties_in
from calibrate.analysis.split import split_suite
from calibrate.errors import CalibrationError
from calibrate.schema.suite import Case, Suite
from mutants.plant import Edit, Exclusion, Plant, plant_id

HUNK = Edit(file="a.py", line=500, original="a", mutated="b")


def sha(number):
    return f"{number:07x}".ljust(40, "0")


def bug(function, line=1, category="off-by-one", file="a.py", **more):
    fields = {"file": file, "line": line, "original": f"{function}()", "mutated": ""}
    return Plant(
        **fields,
        id=plant_id(*fields.values()),
        function=function,
        category=category,
        operator="test",
        defect="A slip.",
        **more,
    )


def suite_of(*cases):
    return Suite(cases=[Case(commit=sha(commit), plants=plants) for commit, plants in cases])


def apart(commits, each=2):
    return suite_of(*((c, [bug(f"f{c}_{n}") for n in range(each)]) for c in range(commits)))


@st.composite
def suites(draw):
    row = st.tuples(st.integers(0, 25), st.sampled_from("abc"), st.integers(5, 60))
    cases = draw(st.lists(st.tuples(st.integers(0, 9), st.lists(row, min_size=1, max_size=3)), max_size=8))
    return suite_of(
        *(
            (
                commit,
                [
                    bug(f"f{name}", 10 * index + n + 1, category, source="history", fixed_by=sha(fix))
                    for n, (name, category, fix) in enumerate(rows)
                ],
            )
            for index, (commit, rows) in enumerate(cases)
        )
    )


def traits(suite):
    return {x for case in suite.cases for p in case.plants for x in (case.commit, p.fixed_by, p.function)}


@settings(max_examples=40, deadline=None, derandomize=True)
@given(suites(), st.sampled_from([0.3, 0.5, 0.7]), st.integers(0, 9))
def test_parts_share_nothing_and_only_bridges_are_left_out(suite, share, seed):
    try:
        parts = split_suite(suite, {}, share, seed)
    except CalibrationError as error:
        assert "cannot be split" in error.message
        return
    tune, holdout = traits(parts.tune), traits(parts.holdout)
    assert tune and holdout and not tune & holdout
    accounted = [*parts.tune.plants, *parts.holdout.plants, *parts.left_out]
    assert Counter(each.id for each in accounted) == Counter(each.id for each in suite.plants)
    assert 3 * len(parts.left_out) <= len(suite.plants)
    part, tuned = latest_part([parts.remembered("now")]), {plant.id for plant in parts.tune.plants}
    for case in suite.cases:
        for plant in case.plants:
            own = {case.commit, plant.fixed_by, plant.function}
            assert bool(own & tune and own & holdout) == any(plant.id == each.id for each in parts.left_out)
            assert plant.id in tuned or part(case.commit, plant) == "holdout"


@pytest.mark.parametrize(
    ("one", "other", "tied"),
    [
        (bug("f", 1), bug("f", 90), True),
        (bug("f"), bug("f", file="src/a.py"), True),
        (bug("A.f"), bug("A.f", file="b.py"), True),
        (bug("f"), bug("f.inner"), True),
        (bug(None, 1), bug(None, 90), True),
        (bug("f", fixed_by=sha(9)), bug("renamed", fixed_by=sha(9)), True),
        (bug("f", fixed_by=sha(2)[:7]), bug("g"), True),
        (bug("f", also=[HUNK]), bug("g"), True),
        (bug("f", also=[HUNK]), bug("h"), False),
        (bug("f", also=[HUNK.model_copy(update={"line": 7})]), bug("h"), True),
        (bug("A.f"), bug("A.g"), False),
        (bug("f"), bug("f", file="b.py"), False),
    ],
)
def test_what_ties_plants_of_two_commits(one, other, tied):
    first, second = ties_in(suite_of((1, [one]), (2, [other])), {(sha(1), "a.py", 500): "g"})
    assert bool(first & second) == tied


def test_categories_are_balanced_and_the_seed_decides():
    suite = suite_of(*((c, [bug(f"f{c}", category="abcd"[c // 6])]) for c in range(24)))
    first, again, other = (split_suite(suite, {}, 0.5, seed) for seed in (1, 1, 2))
    assert first == again != other
    for parts in (first, other):
        assert Counter(plant.category for plant in parts.holdout.plants) == dict.fromkeys("abcd", 3)
    assert len(split_suite(suite, {}, 1 / 3, 0).holdout.plants) == 8


def test_a_chain_is_cut_at_the_cost_of_one_plant():
    suite = suite_of(*((c, [bug(f"f{c}", 1), bug(f"f{c + 1}", 2), bug(f"own{c}")]) for c in range(8)))
    parts = split_suite(suite, {}, 0.5, 0)
    (bridge,) = parts.left_out
    assert sorted([len(parts.tune.plants), len(parts.holdout.plants)]) == [11, 12]
    assert {bridge.with_tune.split()[0], bridge.with_holdout.split()[0]} == {"commit", "function"}


@pytest.mark.parametrize(
    ("suite", "why"),
    [
        (suite_of(), "fewer than two commits"),
        (suite_of((1, [bug("f")]), (1, [bug("g")])), "fewer than two commits"),
        (suite_of(*((c, [bug("f", c + 1)]) for c in range(6))), "6 share function f in a.py"),
        (suite_of((1, [bug(f"f{n}") for n in range(19)]), (2, [bug("g")])), "19 share commit 0000001"),
    ],
)
def test_a_lump_is_refused(suite, why):
    with pytest.raises(CalibrationError, match=f"cannot be split.*{why}"):
        split_suite(suite, {}, 0.5, 0)


def test_uneven_sizes_are_said():
    suite = suite_of((1, [bug(f"f{n}") for n in range(7)]), (2, [bug(f"g{n}") for n in range(3)]))
    assert "of the plants, not 50%" in split_suite(suite, {}, 0.5, 0).warnings[0]


def test_a_part_tells_nothing_of_what_planning_excluded():
    excluded = (Exclusion(file="a.py", line=1, kind="equivalent", reason="no test tells it"),)
    assert split_suite(apart(4).model_copy(update={"exclusions": excluded}), {}, 0.5, 0).tune.exclusions == ()


def test_splitting_again_frees_no_held_out_plant_unsaid():
    first = split_suite(apart(8), {}, 0.5, 0)
    with pytest.raises(CalibrationError, match="is the held-out part"):
        split_suite(first.holdout, {}, 0.5, 0)
    earlier = [first.remembered("1")]
    second = split_suite(first.tune, {}, 0.5, 0)
    part = latest_part([second.remembered("2"), *earlier])
    for suite, expected in ((first.holdout, "holdout"), (second.holdout, "holdout"), (second.tune, "tune")):
        assert {part(case.commit, plant) for case in suite.cases for plant in case.plants} == {expected}
    assert split_suite(apart(8), {}, 0.5, 0, earlier).warnings == ()
    opened, known = split_suite(apart(8), {}, 0.5, 1, earlier).warnings
    assert "no fair gate" in opened and "flatters the prompt" in known
