"""Estimates how much room text takes. The reader's font is not known, so the widths are the widest common font's."""

from __future__ import annotations

import functools
import math
import unicodedata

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
    """Returns the width of a text, as a multiple of the type size."""
    return sum(map(_letter_width, unicodedata.normalize("NFD", text))) * (_BOLDER if is_bold else 1)


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if letter.isupper() or (not letter.isascii() and unicodedata.category(letter) == "So" and cell_len(letter) == 1):
        return 0.8
    return 0.64 * cell_len(letter)


def line_count(text: str, room: float) -> int:
    """Estimates how many lines a browser will break the text into, if each is `room` type sizes wide. It errs high."""
    return sum(_paragraph_lines(paragraph, room) for paragraph in text.split("\n"))


def _paragraph_lines(paragraph: str, room: float) -> int:
    if width(paragraph) <= room:
        return 1
    words = word_widths(paragraph)
    typical_word = sum(each**2 for each in words) / (sum(words) or 1)  # a long word is the likelier to end a line
    by_width = math.ceil(width(paragraph) / max(room - typical_word / 2, room / 2))
    return min(by_width, sum(math.ceil(each / room) for each in words))


def word_widths(text: str) -> list[float]:
    """Returns the width of each word. A Chinese or Japanese character counts as a word, as a line can end after it."""
    spaced = "".join(f" {letter} " if cell_len(letter) == 2 else letter for letter in text)
    return [width(word) for word in spaced.split()]
