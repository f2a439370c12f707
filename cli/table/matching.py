"""Finds the options that a typed answer could mean."""

from __future__ import annotations

import re
from collections.abc import Sequence


def words(text: str) -> list[str]:
    """In lower case, without punctuation. A negative number keeps its sign."""
    return re.findall(r"(?<!\w)-?\w+", text.casefold())


def is_number(typed: str) -> bool:
    """Whether it is written as the list numbers its options: `3` or `3.`."""
    return typed.removesuffix(".").isdecimal()


def matching(typed: str, labels: Sequence[str]) -> list[int]:
    """The indices of the labels that an answer could mean. A bare number is always a place in the list."""
    if is_number(typed):
        number = typed.removesuffix(".")
        return [int(number) - 1] if len(number) < 9 and 1 <= int(number) <= len(labels) else []
    wanted = words(typed)
    if not wanted:
        return []
    offered = [words(label) for label in labels]
    exact = [index for index, label in enumerate(offered) if label == wanted]
    return exact or [index for index, label in enumerate(offered) if has_words(label, wanted)]


def has_words(label: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the words are all in the label. Squares and numbers must be in order too: d2 to d3 is not d3 to d2."""
    if not set(wanted) <= set(label):
        return False
    rest = iter(label)  # `in` uses up an iterator as far as the word, so the next search starts after it
    return all(word in rest for word in wanted if not word.isalpha())
