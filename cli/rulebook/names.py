"""Pieces and options that have no name of their own, in words that a player would say.

Records hold `str(option)` and a piece's plain name, so those never change. These are only for showing.
"""

from __future__ import annotations

from gdl import model as m
from gdl.model.types import Piece
from gdl.interpreter.runtime.events import Wording
from gdl.model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, Word

from ..display.wording import spoken


def piece_words(wording: Wording, family: m.Sort, code: int) -> str:
    """Like "small red pyramid" or "Ann's size 2 pyramid", where the plain names are "small red" and "Ann 2"."""
    sort, own_code = family.member(code)
    types = [trait.type for trait in sort.traits]
    if sort.called or TEXT in types or types == [PLAYER] or set(types) <= {NUMBER}:
        return wording.name(Piece(family), code)
    owners, qualities = [], []
    for index, trait in enumerate(sort.traits):
        value = sort.trait(own_code, index)
        if value == NONE or (trait.type is TRUTH and not value):
            continue
        word = wording.name(trait.type, value)
        if trait.type is PLAYER and not owners:
            owners.append(f"{word}'s")
        elif isinstance(trait.type, Word):
            qualities.append(word)
        else:
            qualities.append(spoken(trait.name) if trait.type is TRUTH else f"{spoken(trait.name)} {word}")
    is_named_by_a_word = len(types) == 1 and isinstance(types[0], Word)
    return " ".join([*owners, *qualities, *([] if is_named_by_a_word else [spoken(sort.name).lower()])])
