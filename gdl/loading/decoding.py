"""Turns a file's bytes into text."""

from __future__ import annotations

import re
import unicodedata

from ..diagnostics import Diagnostic, warning
from ..source import Source, Span

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Every other code page that the detector was offered made it misread some short Western files. With Windows-1250 it
# read "£20" as "Ł20", and with Windows-1251 it read "Déjà vu" as "Dйjа vu".
_CODE_PAGES = {"cp1252": "Windows-1252 (Western)"}
_DOCUMENT_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF")


def encoding_of(data: bytes) -> str:
    """Returns Python's name for the encoding of a file."""
    import chardet  # a shared page reads no bytes, and goes without it

    found = chardet.detect(
        data, include_encodings=[*_UNICODE, *_CODE_PAGES], compat_names=False, max_bytes=len(data) + 1
    )
    return found["encoding"] or "utf-8"  # the detector names none for text that has control characters


def decode(name: str, data: bytes) -> Source:
    """Returns a file's text, with plain line ends and composed accents. Raises ValueError if it is not text."""
    if data.startswith(_DOCUMENT_SIGNATURES):
        raise ValueError("it is a word processor's or spreadsheet's own format; save it as plain text or CSV")
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise ValueError(
            f"it is not readable as {_CODE_PAGES.get(encoding, encoding)} text; save it as UTF-8"
        ) from None
    if "\x00" in text:
        raise ValueError("it is not a text file")
    return Source(name, normalized(text), _CODE_PAGES.get(encoding, ""))


def normalized(text: str) -> str:
    """Returns the text with plain line ends and composed accents."""
    text = re.sub(r"\r\r\n|\r\n?", "\n", text.replace("\ufeff", "").removesuffix("\x1a"))
    return unicodedata.normalize("NFC", text)


def encoding_warnings(source: Source) -> list[Diagnostic]:
    """Warns of a file that is not Unicode, at the first characters that another encoding would read differently."""
    found = source.code_page and re.search(r"[^\x00-\x7f]+", source.text)
    if not found:
        return []
    message = f"this file is not Unicode, so it is read as {source.code_page}"
    hint = 'Save the file as UTF-8 ("CSV UTF-8" in Excel), which is read rightly in every language.'
    return [warning(message, Span(source, *found.span()), hint)]
