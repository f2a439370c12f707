"""A seat's options for the page, each with what is tapped to make it; and the reason against taps that make none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gdl.interpreter.core.reference import declines
from gdl.interpreter.runtime import rehearsals, views
from gdl.interpreter.runtime.state import Option, State

from ..display.looks import Looks
from ..display.naming import option_words
from ..display.pictures.pieces import standalone
from .gestures import Gesture, Gestures
from .protocol import Json


def described(state: State, seat: int, looks: Looks) -> list[Json]:
    """Return the options as JSON.

    `taps` are the keys of what must be tapped, and `optional` of what may be. A `free` option is tapped in any order
    and then confirmed. One tap on any key in `shortcuts` makes the whole move. `picture` is of the tile that is
    chosen, as it is turned.
    """
    gestures = iter(Gestures(looks, views.components_view(state, seat)).of_options(rehearsals.of_options(state, seat)))
    return [_described(option, next(gestures, Gesture()), looks) for option in state.options(seat)]


def _described(option: Option, gesture: Gesture, looks: Looks) -> Json:
    tile = looks.tile_in(option)
    always = {
        "label": option_words(option),
        "taps": [touch.key for touch in gesture.needed],
        "free": gesture.is_several,
    }
    if_any = {
        "optional": [touch.key for touch in gesture.path if touch in gesture.optional],
        "shortcuts": gesture.shortcuts,
        "keeps_dice": gesture.keeps_dice,
        "preview": gesture.preview,
        "picture": tile and standalone(tile),
        "declines": declines(option.encoding),
    }
    return always | {name: value for name, value in if_any.items() if value}


def objection(state: State, seat: int, looks: Looks, taps: Sequence[str]) -> str:
    """Return the rules' reason against the move that these taps mean, or "" if they mean none.

    If the taps fit several moves, the reason is for the one that met the most needs. After that, an action with few
    candidates, such as castling, is likelier to be meant than one with many.
    """
    gestures, refused = Gestures(looks, views.components_view(state, seat)), rehearsals.of_refused(state, seat)
    candidates = Counter(each.action for each in refused)
    meant = [each for each in refused if _begins_with(gestures.of_move(each), taps)]
    return max(meant, key=lambda each: (each.needs_met, -candidates[each.action])).reason if meant else ""


def _begins_with(gesture: Gesture, taps: Sequence[str]) -> bool:
    """Return whether the taps are all part of the gesture, and the squares among them are its first squares."""
    squares = [touch.key for touch in gesture.path if touch.square]
    tapped = [key for key in taps if key in squares]
    return set(taps) <= {touch.key for touch in gesture.path} and tapped == squares[: len(tapped)]
