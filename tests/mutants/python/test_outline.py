"""Parsing a statement at a time gives what parsing the whole file gives."""

from hypothesis import given
from hypothesis import strategies as st

from mutants.languages import outline_of
from mutants.python import chunks

FILLER = "".join(f"    def m{n}(self):\n        return {n}\n\n" for n in range(150))
PARTS = [
    "import os\n",
    "x = 1; y = (2,\n3)\n",
    "@deco(\n    a,\n)\n@other\ndef f():\n    def inner():\n        pass\n",
    's = """\ndef not_code():\n    pass\n"""\n',
    'q = \'"""\'\n',
    "if x:\n    import a\nelse:\n    def g(): pass\n",
    "t = [\nitem,\n]\n",
    f"@deco\nclass Big(Base):  # big\n    '''Doc.'''\n    a = 1\n{FILLER}"
    "    @property\n    def p(self):\n        return '''\n    def no():'''\n",
    f"class Tabs:\n{FILLER.replace('    ', chr(9))}\tclass In:\n\t\tz = 1\n",
    "class Small: v = 1\n",
    "# a comment\n\n",
]


@given(st.lists(st.sampled_from(PARTS), max_size=6))
def test_units_and_classes_are_those_of_the_whole_file(parts):
    text = "".join(parts)
    outline, whole = outline_of("a.py", text.encode()), chunks._whole(text)
    assert (outline.units, outline.classes, outline.imports()) == (
        list(whole.units),
        list(whole.classes),
        dict(whole.imports),
    )


def test_a_new_version_parses_only_what_changed():
    text = f"class Once:\n{FILLER}"
    outline_of("a.py", text.encode())
    before = chunks._parse.cache_info().misses
    outline_of("a.py", text.replace("return 77\n", "return -77\n").encode())
    assert chunks._parse.cache_info().misses == before + 1
