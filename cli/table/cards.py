"""Answers a player who asks about a card by its name.

The answer comes from the printed cards, which everyone may know, and from the reader's own view, which adds the copies
that are marked or written on. So it cannot depend on where a hidden card is, or on which card a face-down one is.
"""

from __future__ import annotations

from gdl.diagnostics import listed
from gdl.interpreter.runtime.views import View
from gdl.model.types import Piece

from ..display.looks import Look, Looks
from ..display.naming import shown_name
from .moves import has_words, words

_MOST_READ = 3  # cards; more are only named
_MOST_NAMED = 12


def read(looks: Looks, view: View, typed: str) -> list[str]:
    """Return the lines that describe the cards which some words name. They never repeat the words."""
    found = _named(looks, view, words(typed))
    if not found:
        return ["No card or piece has that name. To make a move, leave out the question mark."]
    names = list(dict.fromkeys(look.name for look in found))
    if len(names) > _MOST_READ:
        rest = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
        return [f"That fits {listed([*names[:_MOST_NAMED], *rest])}. Type more of the name."]
    return [line for look in found for line in (look.name, *(f"  {line}" for line in look.reading))]


def _named(looks: Looks, view: View, wanted: list[str]) -> list[Look]:
    """Return the pieces with this very name, or else with these words in their names, or else named among the words."""
    printed = [(sort, code) for sort in looks.model.sorts for code in range(sort.count)]
    changed = [
        (each.holds.sort, code)
        for each in looks.model.components
        if isinstance(each.holds, Piece)
        for copy in range(each.copies)
        for code in view.codes(each, copy)
        if code >= each.holds.sort.count
    ]
    names = {piece: words(shown_name(looks.game.wording, *piece)) for piece in (*printed, *changed)}
    found = (
        [piece for piece, name in names.items() if name == wanted]
        or [piece for piece, name in names.items() if has_words(name, wanted)]
        or [piece for piece, name in names.items() if name and has_words(wanted, name)]
    )
    return list(dict.fromkeys(looks.of_sort(*piece) for piece in found))
