"""Words for a piece that has no name of its own. Records hold its plain name, so these are only for showing."""

from __future__ import annotations

from gdl import model as m
from gdl.interpreter.runtime.events import Wording
from gdl.model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, Piece, Word

from .wording import spoken


def shown_name(wording: Wording, family: m.Sort, code: int) -> str:
    """What a table calls a piece: its plain name, if a player would say that."""
    return piece_words(wording, family, code) if lacks_words(family, code) else wording.name(Piece(family), code)


def lacks_words(family: m.Sort, code: int) -> bool:
    """Whether its plain name would not be said, as "Ann 2" or "red true"."""
    sort = family.member(code)[0]
    return any(trait.type in (PLAYER, TRUTH) for trait in sort.traits) and not _has_a_name(sort)


def piece_words(wording: Wording, family: m.Sort, code: int) -> str:
    """Like "small red pyramid" or "Ann's size 2 pyramid", where the plain names are "small red" and "Ann 2"."""
    sort, own_code = family.member(code)
    types = [trait.type for trait in sort.traits]
    if _has_a_name(sort):
        return wording.name(Piece(family), code)
    owners, qualities = list[str](), list[str]()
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


def _has_a_name(sort: m.Sort) -> bool:
    types = [trait.type for trait in sort.traits]
    return bool(sort.called) or TEXT in types or types == [PLAYER] or set(types) <= {NUMBER}
