import pytest
from hypothesis import given
from hypothesis import strategies as st

from mutants.apply import Drift, apply_edits, overlap
from mutants.authored import check_plant, make_plant
from mutants.plant import Edit, Plant
from mutants.text import decode


def edit(line, original, mutated, file="a.py"):
    return Edit(file=file, line=line, original=original, mutated=mutated)


@given(st.binary(), st.sampled_from([b"", b"\xef\xbb\xbf", b"# coding: cp1252\n", b"# coding: rot13\n"]))
def test_any_bytes_survive_being_read_and_written(data, head):
    data = head + data
    lines = decode(data).lines
    same = [edit(number, line, line) for number, line in enumerate(lines, 1) if line]
    assert apply_edits("a.py", data, same).data == data
    assert all(Edit.model_validate_json(one.model_dump_json()) == one for one in same)


@given(
    st.lists(
        st.tuples(st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from([None, "", "x", "x\ny\nz"])),
        min_size=1,
    )
)
def test_spans_and_shifts_point_at_the_right_lines(rows):
    data = "".join(f"line {number}{end}" for number, (end, _) in enumerate(rows, 1)).encode()
    edits = [edit(n, f"line {n}", new) for n, (_, new) in enumerate(rows, 1) if new is not None][::-1]
    applied = apply_edits("a.c", data, edits)
    planted = decode(applied.data)
    for one, (first, last) in zip(edits, applied.spans, strict=True):
        assert 1 <= first <= last <= max(1, len(planted.lines))
        assert not one.mutated or "\n".join(planted.lines[first - 1 : last]) == one.mutated
    for number, (end, new) in enumerate(rows, 1):
        if new is None:
            assert planted.raw[applied.shift(number) - 1] == f"line {number}{end}".encode()


@pytest.mark.parametrize(
    ("data", "change", "expected"),
    [
        (b"a\r\nb", edit(2, "b", "x\ny"), b"a\r\nx\r\ny"),
        (b"a\r\nb\nc\r", edit(1, "a\nb\nc", "a\nc"), b"a\r\nc\r"),
        (b"a\nb", edit(2, "b", ""), b"a\n"),
        (b"\xef\xbb\xbfa\nb\n", edit(1, "a", ""), b"\xef\xbb\xbfb\n"),
        (b"a\rb\n\nc\n", edit(2, "b", ""), b"a\r\r\nc\n"),
        (b"a < 1 // \xe9\n\xc3\xa9\n", edit(1, "a < 1 // é", "a > 1 // é"), b"a > 1 // \xe9\n\xc3\xa9\n"),
    ],
)
def test_line_ends_and_encodings_are_kept(data, change, expected):
    assert apply_edits("a.c", data, [change]).data == expected


def test_a_removal_above_another_plant_moves_it():
    applied = apply_edits("a.py", b"a\nb\nc\nd\ne\n", [edit(5, "e", "E"), edit(1, "a\nb", "")])
    assert applied.spans == [(3, 3), (1, 1)]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([edit(2, "b", "x")], "expected 'b' but found 'a'. That text is at line 3"),
        ([edit(9, "z", "x")], "the end of the file, which has 3 lines"),
        ([edit(2, "a", "€")], "cannot be written in the file's encoding"),
        ([edit(2, "a\nb", "x"), edit(3, "b", "y")], "two plants change this line"),
    ],
)
def test_drift_names_the_cause(edits, message):
    with pytest.raises(Drift, match=message):
        apply_edits("a.py", b"# coding: latin-1\na\nb\n", edits)


def test_overlap_means_a_shared_line():
    assert overlap(edit(1, "a\nb", ""), edit(2, "b", ""))
    assert not overlap(edit(1, "a\nb", ""), edit(3, "c", ""))
    assert not overlap(edit(1, "a", ""), edit(1, "a", "", file="b.py"))


CART = b"class Cart:\n    def add(self, n):\n        self.check(n)\n        return n + 1\n"


@pytest.mark.parametrize(
    ("mutated", "function_lines", "defect"),
    [
        ("", (2, 4), "`self.check(n)` is missing."),
        ("        pass", (2, 4), "`self.check(n)` is missing."),
        ("        self.check(0)", None, "`self.check(0)` should be `self.check(n)`."),
    ],
)
def test_an_authored_plant_knows_its_function(mutated, function_lines, defect):
    plant = make_plant("a.py", CART, line=3, original="        self.check(n)", mutated=mutated)
    assert (plant.function, plant.function_lines, plant.defect) == ("Cart.add", function_lines, defect)
    assert Plant.model_validate_json(plant.model_dump_json()) == plant


def test_a_lone_surrogate_is_refused():
    with pytest.raises(Drift, match="not valid Unicode"):
        make_plant("a.go", b"a\n", line=1, original="a", mutated="\udce9")


@pytest.mark.parametrize(
    ("mutated", "kind"),
    [
        ("break", "invalid"),
        ("return f(a=1, a=2)", "invalid"),
        ("return (n + 1)  # same", "equivalent"),
        ("pass\n        return (\n n + (2 - 1))", "equivalent"),
        ("return n + 1.0", None),
        ("return n + True", None),
        ("return n is 1", None),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_compiler_has_the_last_word(mutated, kind):
    plant = make_plant("a.py", CART, line=4, original="        return n + 1", mutated="        " + mutated)
    exclusion = check_plant(CART, plant)
    assert (exclusion and exclusion.kind) == kind


def test_another_language_is_only_checked_for_a_change():
    def check(mutated):
        return check_plant(b"a\n", make_plant("a.swift", b"a\n", line=1, original="a", mutated=mutated))

    assert check("a {") is None
    assert check("a").kind == "equivalent"


def test_a_stray_byte_is_never_rewritten():
    data = b"a < b // \xc3\xa9 \xe9\n"
    [line] = decode(data).lines
    with pytest.raises(Drift, match="cannot be written"):
        apply_edits("a.c", data, [edit(1, line, line.replace("<", ">"))])
    as_released = edit(1, "a < b // Ã© é", "a > b // Ã© é")
    assert apply_edits("a.c", data, [as_released]).data == data.replace(b"<", b">")


@pytest.mark.parametrize("name", [b"utf-16", b"rot13", b"unicode_escape", b"no-such"])
def test_a_coding_line_that_cannot_hold_is_passed_over(name):
    assert decode(b"# coding: " + name + b"\nx = '\xc3\xa9\\n'\n").lines[1] == "x = 'é\\n'"


def test_a_coding_line_may_follow_text_in_that_coding():
    assert decode(b"# \xdf\n# coding: cp1251\nx = '\xdf'\n").lines[2] == "x = 'Я'"


@pytest.mark.parametrize(
    ("head", "encoding"),
    [(b"# coding: euc-jp\n", "euc-jp"), (b"# coding: ascii\n", "utf-8"), (b"# encoding: binary\n", "utf-8")],
)
def test_a_stored_plant_is_written_as_it_was_quoted(head, encoding):
    data = head + "a < '日本'\n".encode(encoding)
    planted = apply_edits("a.rb", data, [edit(2, "a < '日本'", "a > '日本'")]).data
    assert planted == data.replace(b"<", b">")


@given(st.binary(), st.sampled_from([b"utf-16", b"utf-16-le", b"cp037", b"hz", b"iso2022_jp", b"shift_jis"]))
def test_no_coding_line_moves_a_line(data, name):
    source = decode(b"# coding: " + name + b"\nx = 1\n" + data)
    assert len(source.lines) == len(source.raw)
