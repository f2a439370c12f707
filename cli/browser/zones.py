"""A view as HTML: the middle of the table, and each player's things."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup

from gdl import model as m
from gdl.model.types import TRUTH

from ..display.looks import FACE_DOWN, Look, Looks, PieceShape, seat_color
from ..display.markup import Content, joined, tag
from ..display.pictures import boards, pieces
from ..display.pictures.layouts import layout
from ..display.scene import BoardView, PileView, ValueView, Zone
from ..display.wording import spoken

_MOST_LAID_OUT = 30  # different pieces of an open pile; more are only counted
_STACK_SHOWN = 5


def piece_key(component: str, copy: int, name: str) -> str:
    """What a tap on a piece in a pile is called."""
    return f"piece:{component}:{copy}:{name}"


def seat_key(seat: int) -> str:
    """What a tap on a player's name is called."""
    return f"seat:{seat}"


def middle(zone: Zone, rolls: Mapping[str, str]) -> Markup:
    """`rolls` are the open dice as they last fell, which the rules may have no more use for."""
    values = [each for each in zone.values if not (each.component and each.component.name in rolls)]
    dice = [_labelled(spoken(name), pieces.die(face, spoken(name))) for name, face in rolls.items()]
    things = [*dice, *map(_value, values), *(_pile(pile, 0) for pile in _worth_showing(zone))]
    return joined(
        tag("div", things, class_="things") if things else None, (_board(each, "the") for each in zone.boards)
    )


def seat(looks: Looks, zone: Zone, note: str) -> Markup:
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
    )
    things = [*map(_value, zone.values), *(_pile(pile, zone.seat) for pile in _worth_showing(zone))]
    return joined(
        heading,
        (_board(each, f"{name}'s") for each in zone.boards),
        tag("div", things, class_="things") if things else None,
    )


def _worth_showing(zone: Zone) -> list[PileView]:
    return [pile for pile in zone.piles if pile.is_worth_showing]


def _board(board: BoardView, whose: str) -> Markup:
    width = layout(board.geometry).width
    if width > 1250:
        size = "large"
        width *= 0.3
    elif width < 450:
        size = "small"
    else:
        size = "medium"
    drawn = boards.board(board, f"{whose} {spoken(board.component.name)}", class_=f"board {size}", width=f"{width:.0f}")
    return tag("div", drawn, class_="scroller")


def _labelled(label: str, *contents: Content, class_: str | None = None) -> Markup:
    return tag("figure", tag("div", contents, class_="row"), tag("figcaption", label), class_=class_)


def _value(value: ValueView) -> Markup | None:
    if value.component and value.component.holds is TRUTH:
        return tag("mark", value.name) if value.text == "true" else None
    if value.piece:
        return _labelled(value.name, _standalone(value.piece), class_="featured")
    if value.component and isinstance(value.component, m.Die):
        return _labelled(value.name, pieces.die(value.text, value.name))
    return _labelled(value.name, tag("b", value.text))


@functools.lru_cache(maxsize=4096)
def _standalone(look: Look, key: str | None = None) -> Markup:
    return pieces.standalone(look, data_key=key, data_name=look.name if key else None)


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
    label = f"{spoken(component.name)}: {len(pile.pieces)}"
    if len(known) < len(pile.pieces):
        return _labelled(label, tag("span", _standalone(FACE_DOWN)), drawn)
    if not laid_out:
        return _labelled(spoken(component.name), tag("b", len(pile.pieces)), drawn)
    return _labelled(label, drawn, class_=None if component.is_open else "hand")


def _is_bulky(different: list[Look]) -> bool:
    """Whether these pieces would take too much room if each were shown."""
    has_cards = any(look.shape is PieceShape.CARD for look in different)
    most = _STACK_SHOWN if has_cards else _MOST_LAID_OUT
    return len(different) > most or any(len(look.name) > 40 for look in different)
