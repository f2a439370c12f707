"""A view as HTML: the middle of the table, and each player's things."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup

from gdl import model as m
from gdl.model.looks import PileStyle
from gdl.model.types import TRUTH, Square

from ..display.looks import FACE_DOWN, Decor, Look, Looks, PieceShape
from ..display.markup import Content, joined, tag
from ..display.pictures import boards, pieces
from ..display.pictures.layouts import layout
from ..display.scene import BoardView, GroupView, PileView, ValueView, Zone
from ..display.wording import spoken
from ..table.briefing import Glimpse
from ..table.chronicle import Roll

_MOST_LAID_OUT = 30  # different pieces of an open pile; more are only counted
_STACK_SHOWN = 5
_MOST_IN_PLACE = 10  # pieces of a stack that has notes; in a taller one, the plain backs are drawn as one
_NOTE_WORDS = {"bot": "bot playing", "empty": "empty seat"}  # any other note is shown by its key
_MOST_GLIMPSED = 10
_LONGEST_FIGURE = 8  # characters of a value that is set in large type
_WIDEST_WHOLE = 2000  # in a picture's units


def piece_key(component: str, copy: int, name: str) -> str:
    """Return the key by which the page taps a piece in a pile."""
    return f"piece:{component}:{copy}:{name}"


def seat_key(seat: int) -> str:
    """Return the key by which the page taps a player's name."""
    return f"seat:{seat}"


def thing_key(component: str, copy: int) -> str:
    """Return the key by which the page taps or marks a whole pile, a die or a value."""
    return f"thing:{component}:{copy}"


def dice(looks: Looks, zone: Zone, rolls: list[Roll], throws: Mapping[str, int]) -> Markup:
    """Draw the open dice of the middle as they last fell, even if the rules have no more use for them."""
    shown = (die for die in looks.model.components if isinstance(die, m.Die) and _is_shared_die(die))
    faces: dict[m.Component | None, int] = {roll.die: roll.code for roll in rolls}
    faces |= {each.component: each.code for each in zone.values}
    return joined(
        _labelled(
            spoken(die.name),
            _die(looks.value(die, faces[die]) if die in faces else Decor("?"), spoken(die.name)),
            key=thing_key(die.name, 0),
            class_=None if die in faces else "spare",
            data_throw=throws.get(die.name, 0),
        )
        for die in shown
        if looks.is_on_table(die)
    )


def _die(face: Decor, name: str) -> Markup:
    return pieces.die(face.name, name, face.symbol, face.color)


def _is_shared_die(component: m.Component | None) -> bool:
    return isinstance(component, m.Die) and component.is_open and isinstance(component.owner, m.Shared)


def middle(zone: Zone, glimpses: list[Glimpse]) -> Markup:
    """Draw the middle of the table, but not its dice.

    On a small screen, things of class `minor` give way to a board.
    """
    values = [each for each in zone.values if not _is_shared_die(each.component)]
    return joined(_boards(zone, "the"), _things(zone, values, glimpses))


def seat(looks: Looks, zone: Zone, note: str, glimpses: list[Glimpse]) -> Markup:
    """Draw a player's name and things. `note` is a key for how they stand, such as "away", which scripts also read."""
    assert zone.seat is not None
    name = looks.game.names[zone.seat]
    badge = pieces.standalone(
        Look(name, PieceShape.DISC, looks.seat_signs[zone.seat], looks.seat_color(zone.seat)), aria_hidden="true"
    )
    heading = tag(
        "h2",
        badge,
        tag("span", name),
        tag("small", _NOTE_WORDS.get(note, note)) if note else None,
        data_key=seat_key(zone.seat),
        data_name=name,
        data_note=note,
        data_tally=_tally(zone),
    )
    return joined(heading, _boards(zone, f"{name}'s"), _things(zone, zone.values, glimpses))


def _tally(zone: Zone) -> str:
    """Return the one number that says most of how a player stands, for where there is no room for their things."""
    numbers = [each for each in zone.values if each.text.removeprefix("-").isdecimal()]
    if numbers:
        return next((each for each in numbers if each.name == "score"), numbers[0]).text
    if zone.boards:
        return str(sum(len(square.pieces) for square in zone.boards[0].places))
    return str(len(zone.piles[0].pieces)) if zone.piles else ""


def _things(zone: Zone, values: list[ValueView], glimpses: list[Glimpse]) -> Markup | None:
    piles = [_pile(pile) for pile in zone.piles]
    shown = {each.component for each in values}
    past = [_glimpse(each) for each in glimpses if each.component not in shown and not _is_shared_die(each.component)]
    things = [*filter(None, map(_value, values)), *map(_group, zone.groups), *piles, *past]
    return tag("div", things, class_="things") if things else None


def _boards(zone: Zone, whose: str) -> Markup | None:
    return tag("div", (_board(each, whose) for each in zone.boards), class_="boards") if zone.boards else None


def _board(board: BoardView, whose: str) -> Markup:
    """Draw a board. If it is too large to tap when it is shown whole, it can be panned instead."""
    places, name = layout(board.geometry), f"{whose} {spoken(board.component.name)}"
    style = board.geometry.style.value
    if max(places.width, places.height) > _WIDEST_WHOLE:
        drawn = boards.board(board, name, class_="board large", data_style=style, width=f"{places.width * 0.4:.0f}")
    else:
        drawn = boards.board(board, name, class_="board", data_style=style)
    return tag("div", drawn, class_="scroller")


def _labelled(label: str, *contents: Content, key: str | None = None, **attributes: str | int | None) -> Markup:
    row = tag("div", contents, class_="row")
    return tag("figure", row, tag("figcaption", label), data_key=key, data_place=key, data_name=label, **attributes)


def _value(value: ValueView) -> Markup | None:
    key = thing_key(value.component.name, value.copy) if value.component else None
    if value.component and value.component.holds is TRUTH:
        return tag("mark", value.symbol or value.name) if value.code == 1 else None
    if value.piece and pieces.is_wordy(value.piece):
        words = [[tag("br") if at else None, line] for at, line in enumerate(_lines(value.piece))]
        details = tag("small", value.piece.details) if value.piece.details else None
        return _labelled(
            value.name, tag("q", words), details, key=key, class_="wording", data_reading=pieces.reading(value.piece)
        )
    if value.piece:
        return _labelled(value.name, _standalone(value.piece), key=key)
    if value.component and isinstance(value.component, m.Die):
        return _labelled(value.name, pieces.die(value.text, value.name, value.symbol, value.color), key=key)
    is_phrase = len(value.text) > _LONGEST_FIGURE
    kind = "phrase" if is_phrase else "number"
    is_on_a_board = value.token and value.component and isinstance(value.component.holds, Square)
    return _labelled(
        value.name, tag("b", value.symbol or value.text), key=key, class_=f"{kind} minor" if is_on_a_board else kind
    )


def _lines(card: Look) -> list[str]:
    """Return a card's lines. A space ends each but the last, so that they read as the card's name does in the story."""
    *others, last = "\n".join(filter(None, (card.name if card.notes else card.heading or card.name, card.text))).split(
        "\n"
    )
    return [*(f"{line} " for line in others), last]


def _group(group: GroupView) -> Markup:
    """Draw a group of dice, values or tokens. Each member can be tapped by itself."""
    members = []
    for each in group.members:
        key, name = thing_key(group.component.name, each.copy), f"{group.name} {each.name}"
        shown: Content = tag("b", each.symbol or each.text)
        if isinstance(group.component, m.Die) and each.text:
            shown = pieces.die(each.text, name, each.symbol, each.color)
        elif each.piece:
            shown = _standalone(each.piece)
        if group.is_sheet or each.text:
            caption = tag("small", each.name) if group.is_sheet else None
            members.append(tag("div", caption, shown, class_="member", data_key=key, data_name=name))
    if isinstance(group.component, m.Token):
        return _labelled(group.name, members, class_="phrase tokens minor")
    return _labelled(group.name, members, class_="sheet" if isinstance(group.component, m.Variable) else "dice")


def _glimpse(glimpse: Glimpse) -> Markup:
    """Draw what was there a moment ago, such as a finished trick."""
    label = f"last {spoken(glimpse.component.name)}"
    if glimpse.pieces and not any(map(pieces.is_wordy, glimpse.pieces)):
        return _labelled(label, map(_readable, glimpse.pieces[-_MOST_GLIMPSED:]), class_="glimpse")
    return _labelled(label, tag("b", glimpse.text), class_="glimpse phrase minor")


def _readable(look: Look, **attributes: str | None) -> Markup:
    return pieces.standalone(look, data_reading=pieces.reading(look), **attributes)


@functools.lru_cache(maxsize=4096)
def _standalone(look: Look, key: str | None = None) -> Markup:
    if look.shape is PieceShape.HIDDEN:
        return _readable(look)
    return _readable(look, data_key=key, data_name=look.name if key else None, data_piece=look.name)


def _pile(pile: PileView) -> Markup:
    """Draw a pile, or a stack with its top on the right.

    What is `spare` appears only when a move involves it. A piece with a note is spare only under the top of its pile.
    """
    component, copy = pile.component, pile.copy
    known = [look for look in pile.pieces if look is not FACE_DOWN]
    if any(look.notes for look in known) and isinstance(component, m.Stack) and len(pile.pieces) <= _MOST_IN_PLACE:
        known = pile.pieces  # a shown part is of use only with its card's place among the other backs
        counts, laid_out = [(look, 1) for look in known], len(known)
    elif isinstance(component, m.Stack):
        counts = [(look, 1) for look in known]
        laid_out = min(len(counts), _STACK_SHOWN)
    else:
        copies = Counter(known)
        counts = [(look, copies[look]) for look in sorted(copies, key=lambda look: (look.suit, look.size or 0))]
        laid_out = 0 if component.is_open and _is_bulky(list(copies)) else len(counts)
    if pile.style:
        laid_out = len(counts) if pile.style is PileStyle.SPREAD else min(len(counts), 1)
    is_shown = [
        at >= len(counts) - laid_out or bool(look.notes and not pile.style) for at, (look, _) in enumerate(counts)
    ]
    drawn = [
        tag(
            "span",
            _standalone(look, piece_key(component.name, copy, look.name)),
            tag("i", f"×{count}") if count > 1 else None,
            class_=None if is_shown[at] else "spare",
        )
        for at, (look, count) in enumerate(counts)
    ]
    label, key = f"{pile.name}: {len(pile.pieces)}", thing_key(component.name, copy)
    if not pile.is_worth_showing:
        return _labelled(pile.name, tag("b", 0), key=key, class_="number spare")
    if len(known) < len(pile.pieces):
        return _labelled(label, tag("span", _standalone(FACE_DOWN)), drawn, key=key, class_=None if known else "minor")
    if not any(is_shown):
        return _labelled(pile.name, tag("b", len(pile.pieces)), drawn, key=key, class_="number minor")
    kind = "spread" if pile.style is PileStyle.SPREAD else "pile"
    return _labelled(label, drawn, key=key, class_=kind if component.is_open else "hand")


def _is_bulky(different: list[Look]) -> bool:
    """Whether these pieces would take too much room if each were shown."""
    has_cards = any(look.shape is PieceShape.CARD for look in different)
    most = _STACK_SHOWN if has_cards else _MOST_LAID_OUT
    return len(different) > most or any(len(look.name) > 40 or look.text for look in different)
