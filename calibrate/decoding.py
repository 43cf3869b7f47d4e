"""Turns a user's file into text, whichever editor or shell wrote it."""

import codecs

# UTF-32 LE comes first because its mark starts with that of UTF-16 LE.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_BYTES = 4096


def decode_text(data: bytes, *, errors: str = "strict") -> str:
    """Decode UTF-8, -16 or -32, with or without a byte order mark, and end every line with LF.

    Raises UnicodeDecodeError for other bytes, unless `errors` says otherwise.
    """
    return data.decode(_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, a wide encoding shows in where the zero bytes of its ASCII characters fall.
    sample = data[:_SAMPLE_BYTES]

    def zeros(offset: int, width: int) -> float:
        column = sample[offset::width]
        return column.count(0) / len(column) if column else 0.0

    if zeros(3, 4) == 1 and zeros(2, 4) >= 0.5 > zeros(0, 4):
        return "utf-32-le"
    if zeros(0, 4) == 1 and zeros(1, 4) >= 0.5 > zeros(3, 4):
        return "utf-32-be"
    if zeros(1, 2) > 0.2 + 2 * zeros(0, 2):
        return "utf-16-le"
    if zeros(0, 2) > 0.2 + 2 * zeros(1, 2):
        return "utf-16-be"
    return "utf-8"
