"""A view as HTML: the middle of the table, and each player's things."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup

from gdl import model as m
from gdl.model.types import TRUTH, Square

from ..display.looks import FACE_DOWN, Look, Looks, PieceShape, seat_color
from ..display.markup import Content, joined, tag
from ..display.pictures import boards, pieces
from ..display.pictures.layouts import layout
from ..display.scene import BoardView, PileView, ValueView, Zone
from ..display.wording import spoken
from ..table.briefing import Glimpse
from ..table.chronicle import Roll

_MOST_LAID_OUT = 30  # different pieces of an open pile; more are only counted
_STACK_SHOWN = 5
_MOST_GLIMPSED = 10
_LONGEST_FIGURE = 8  # characters of a value that is set in large type
_WIDEST_WHOLE = 1300  # in a picture's units


def piece_key(component: str, copy: int, name: str) -> str:
    """What a tap on a piece in a pile is called."""
    return f"piece:{component}:{copy}:{name}"


def seat_key(seat: int) -> str:
    """What a tap on a player's name is called."""
    return f"seat:{seat}"


def thing_key(component: str, copy: int) -> str:
    """What a whole pile, a die or a value is called, to tap it or to mark it."""
    return f"thing:{component}:{copy}"


def dice(model: m.Model, zone: Zone, rolls: list[Roll], throws: Mapping[str, int]) -> Markup:
    """The open dice of the middle as they last fell, even if the rules have no more use for that."""
    faces: dict[m.Component | None, str] = {roll.die: roll.face for roll in rolls}
    faces |= {each.component: each.text for each in zone.values}
    return joined(
        _labelled(
            spoken(die.name),
            pieces.die(faces.get(die, "?"), spoken(die.name)),
            key=thing_key(die.name, 0),
            class_=None if die in faces else "spare",
            data_throw=throws.get(die.name, 0),
        )
        for die in model.components
        if _is_shared_die(die)
    )


def _is_shared_die(component: m.Component | None) -> bool:
    return isinstance(component, m.Die) and component.is_open and not (component.per_player or component.on_board)


def middle(zone: Zone, glimpses: list[Glimpse]) -> Markup:
    """All but the dice. On a small screen, things of the class `minor` give way to a board."""
    values = [each for each in zone.values if not _is_shared_die(each.component)]
    return joined(_boards(zone, "the"), _things(zone, values, glimpses))


def seat(looks: Looks, zone: Zone, note: str, glimpses: list[Glimpse]) -> Markup:
    assert zone.seat is not None
    name = looks.game.names[zone.seat]
    badge = pieces.standalone(
        Look(name, PieceShape.DISC, looks.seat_signs[zone.seat], seat_color(zone.seat)), aria_hidden="true"
    )
    heading = tag(
        "h2",
        badge,
        tag("span", name),
        tag("small", note) if note else None,
        data_key=seat_key(zone.seat),
        data_name=name,
        data_note=note,
        data_tally=_tally(zone),
    )
    return joined(heading, _boards(zone, f"{name}'s"), _things(zone, zone.values, glimpses))


def _tally(zone: Zone) -> str:
    """The one number that says most of how a player stands, for where there is no room for their things."""
    numbers = [each for each in zone.values if each.text.removeprefix("-").isdecimal()]
    if numbers:
        return next((each for each in numbers if each.name == "score"), numbers[0]).text
    if zone.boards:
        return str(sum(len(square.pieces) for square in zone.boards[0].squares.values()))
    return str(len(zone.piles[0].pieces)) if zone.piles else ""


def _things(zone: Zone, values: list[ValueView], glimpses: list[Glimpse]) -> Markup | None:
    copy = zone.seat or 0
    piles = [_pile(pile, copy) for pile in zone.piles if pile.is_worth_showing]
    shown = {each.component for each in values}
    past = [_glimpse(each) for each in glimpses if each.component not in shown and not _is_shared_die(each.component)]
    things = [*filter(None, (_value(each, copy) for each in values)), *piles, *past]
    return tag("div", things, class_="things") if things else None


def _boards(zone: Zone, whose: str) -> Markup | None:
    return tag("div", (_board(each, whose) for each in zone.boards), class_="boards") if zone.boards else None


def _board(board: BoardView, whose: str) -> Markup:
    """One that is too large to tap when it is shown whole can be panned instead."""
    places, name = layout(board.geometry), f"{whose} {spoken(board.component.name)}"
    if max(places.width, places.height) > _WIDEST_WHOLE:
        drawn = boards.board(board, name, class_="board large", width=f"{places.width * 0.4:.0f}")
    else:
        drawn = boards.board(board, name, class_="board")
    return tag("div", drawn, class_="scroller")


def _labelled(label: str, *contents: Content, key: str | None = None, **attributes: str | int | None) -> Markup:
    row = tag("div", contents, class_="row")
    return tag("figure", row, tag("figcaption", label), data_key=key, data_place=key, data_name=label, **attributes)


def _value(value: ValueView, copy: int) -> Markup | None:
    key = thing_key(value.component.name, copy) if value.component else None
    if value.component and value.component.holds is TRUTH:
        return tag("mark", value.name) if value.text == "true" else None
    if value.piece and pieces.is_wordy(value.piece):
        details = tag("small", value.piece.details) if value.piece.details else None
        return _labelled(value.name, tag("q", value.piece.name), details, key=key, class_="wording")
    if value.piece:
        return _labelled(value.name, _standalone(value.piece), key=key)
    if value.component and isinstance(value.component, m.Die):
        return _labelled(value.name, pieces.die(value.text, value.name), key=key)
    is_phrase = len(value.text) > _LONGEST_FIGURE
    kind = "phrase" if is_phrase else "number"
    is_on_a_board = value.token and value.component and isinstance(value.component.holds, Square)
    return _labelled(value.name, tag("b", value.text), key=key, class_=f"{kind} minor" if is_on_a_board else kind)


def _glimpse(glimpse: Glimpse) -> Markup:
    """What was there a moment ago, such as a finished trick."""
    label = f"last {spoken(glimpse.component.name)}"
    if glimpse.pieces and not any(map(pieces.is_wordy, glimpse.pieces)):
        return _labelled(label, map(pieces.standalone, glimpse.pieces[-_MOST_GLIMPSED:]), class_="glimpse")
    return _labelled(label, tag("b", glimpse.text), class_="glimpse phrase minor")


@functools.lru_cache(maxsize=4096)
def _standalone(look: Look, key: str | None = None) -> Markup:
    name = None if look is FACE_DOWN else look.name
    return pieces.standalone(look, data_key=key, data_name=name if key else None, data_piece=name)


def _pile(pile: PileView, copy: int) -> Markup:
    """A stack has its top on the right. Pieces not laid out are `spare`: they appear when they can be chosen."""
    component = pile.component
    known = [look for look in pile.pieces if look is not FACE_DOWN]
    if isinstance(component, m.Stack):
        counts = [(look, 1) for look in known]
        laid_out = min(len(counts), _STACK_SHOWN)
    else:
        copies = Counter(known)
        counts = [(look, copies[look]) for look in sorted(copies, key=lambda look: (look.suit, look.size or 0))]
        laid_out = 0 if component.is_open and _is_bulky(list(copies)) else len(counts)
    drawn = [
        tag(
            "span",
            _standalone(look, piece_key(component.name, copy, look.name)),
            tag("i", f"×{count}") if count > 1 else None,
            class_="spare" if at < len(counts) - laid_out else None,
        )
        for at, (look, count) in enumerate(counts)
    ]
    label, key = f"{spoken(component.name)}: {len(pile.pieces)}", thing_key(component.name, copy)
    if len(known) < len(pile.pieces):
        return _labelled(label, tag("span", _standalone(FACE_DOWN)), drawn, key=key, class_=None if known else "minor")
    if not laid_out:
        return _labelled(spoken(component.name), tag("b", len(pile.pieces)), drawn, key=key, class_="number minor")
    return _labelled(label, drawn, key=key, class_="pile" if component.is_open else "hand")


def _is_bulky(different: list[Look]) -> bool:
    """Whether these pieces would take too much room if each were shown."""
    has_cards = any(look.shape is PieceShape.CARD for look in different)
    most = _STACK_SHOWN if has_cards else _MOST_LAID_OUT
    return len(different) > most or any(len(look.name) > 40 for look in different)
