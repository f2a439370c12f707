"""How much room text takes. The reader's font is not known, so these widths are those of the widest common one."""

from __future__ import annotations

import functools
import unicodedata
from collections.abc import Iterator

from rich.cells import cell_len

_WIDTHS = {
    **dict.fromkeys("ijlIJ'.,:;|/ ", 0.33),
    **dict.fromkeys("frt!()[]-", 0.42),
    **dict.fromkeys("wM#&+<=>~^", 0.87),
    **dict.fromkeys("mW@%…—ÆŒæœЖШЩЮЫМФжшщю", 1.1),
}
_BOLDER = 1.15


@functools.lru_cache(maxsize=4096)
def width(text: str, is_bold: bool = False) -> float:
    """As a multiple of the type size."""
    return sum(map(_letter_width, unicodedata.normalize("NFD", text))) * (_BOLDER if is_bold else 1)


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if letter.isupper() or (not letter.isascii() and unicodedata.category(letter) == "So" and cell_len(letter) == 1):
        return 0.8
    return 0.64 * cell_len(letter)


def wrapped(text: str, room: float) -> list[str]:
    """Lines no wider than `room` type sizes. Line breaks are kept, and a word is split only if it is too long."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in (part for each in paragraph.split() for part in _parts(each, room)):
            if line and width(f"{line} {word}") > room:
                lines.append(line)
                line = ""
            line = f"{line} {word}".lstrip()
        lines.append(line)
    return lines


def _parts(word: str, room: float) -> Iterator[str]:
    part = ""
    for letter in word:
        if part and width(part + letter) > room:
            yield part
            part = ""
        part += letter
    yield part
