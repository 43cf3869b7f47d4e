"""Bytes into text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.system.text import decode_text


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\r\0"), max_size=10),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_decoding_gives_back_the_text(words, encoding, mark):
    text = f'[\n  {{"message": "{words}"}}\n]\n'
    assert decode_text((mark + text.replace("\n", "\r\n")).encode(encoding)) == text


def test_decoding_is_strict_unless_told():
    with pytest.raises(UnicodeDecodeError):
        decode_text(b"a\xff")
    assert decode_text(b"a\xff", errors="replace") == "a\ufffd"
