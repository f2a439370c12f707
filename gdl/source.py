"""Files as text, and places in them."""

from __future__ import annotations

import codecs
import re
import unicodedata

from attrs import field, frozen

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@frozen(eq=False)
class Source:
    """A rule file or card file, under the name that messages and records give it."""

    name: str
    text: str = field(repr=False)


@frozen
class Span:
    """A stretch of a source, by character offsets."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        """What is written here, on one line."""
        return " ".join(self.source.text[self.start : self.end].split())

    @property
    def whole_line(self) -> str:
        return self.source.text[self.start - self.column + 1 :].partition("\n")[0]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


def decode(data: bytes) -> str:
    """The text of a file however an editor saved it. Raises ValueError, with the cause, if it is not text."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF")):
        raise ValueError("it is a word processor's or spreadsheet's own format; save it as plain text or CSV")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise ValueError(f"it is not readable as {encoding} text; save it as UTF-8") from None
    if "\x00" in text:
        raise ValueError("it is not a text file")
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.removesuffix("\x1a"))


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data.count(0) * 8 > len(data):
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    mended = data.decode("utf-8", "replace")
    if mended.encode() == data:
        return "utf-8"
    if not mended.replace("\ufffd", "").isascii():
        line = mended.count("\n", 0, mended.index("\ufffd")) + 1
        raise ValueError(f"it mixes UTF-8 with another encoding, first on line {line}; save it as UTF-8")
    return "cp1252"


def printable(text: str) -> str:
    """Users' text with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\n" else "\ufffd", text)
