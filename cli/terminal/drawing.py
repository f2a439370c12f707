"""Draws a whole view: the middle of the table, then each player's things."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from gdl import model as m
from gdl.interpreter.runtime.views import View

from ..display.looks import FACE_DOWN, Look, Looks, PieceShape, seat_color
from ..display.scene import PileView, ValueView, Zone, arrange
from ..display.wording import spoken
from . import boards
from .boards import Renderer
from .screen import Screen, packed, padded

_SPELLED_OUT = 110  # characters; a longer open pile is only counted
_LONG_NAME = 40  # characters; nor is an open pile of such pieces listed
_CARDS_NAMED = 4  # a larger hand of playing cards is shown by their signs
_PANEL = 20  # columns, at least
_SIZE_ORDER = {"small": 0, "medium": 1, "large": 2}


def draw(screen: Screen, looks: Looks, view: View) -> None:
    screen.lines([Text(), *picture(screen, looks, view), Text()])


def picture(screen: Screen, looks: Looks, view: View) -> list[Text]:
    renderer = Renderer(screen.has_unicode)
    scene = arrange(looks, view)
    middle, seats = scene.middle, scene.seats
    lines = screen.side_by_side([boards.draw(renderer, board, screen.width) for board in middle.boards])
    lines += _flowed(screen, _items(renderer, middle), screen.width)
    if any(zone.boards for zone in seats):
        if lines:
            lines.append(Text())
        lines += _panels(screen, renderer, looks, view, seats)
    else:
        lines += _rows(screen, renderer, looks, view, seats)
    legend = [Text(f"{sign} {meaning}", "dim") for sign, meaning in sorted(renderer.legend.items(), key=_legend_order)]
    return lines + packed(legend, screen.width, "  ")


def _legend_order(entry: tuple[str, str]) -> tuple[bool, bool, int, str]:
    """Shapes, then capitals, then small letters; sizes from the smallest."""
    sign, meaning = entry
    return sign.isalnum(), sign.islower(), _SIZE_ORDER.get(meaning.partition(" ")[0], len(_SIZE_ORDER)), meaning


def _flowed(screen: Screen, items: Sequence[Text], width: int) -> list[Text]:
    """As many items to a line as fit. One that is wider than a line is wrapped."""
    return [part for line in packed(items, width, "   ") for part in screen.wrapped(line, width)]


def _title(looks: Looks, view: View, seat: int) -> Text:
    mark = "> " if seat in view.to_move else "  "
    return Text.assemble(mark, (looks.game.names[seat], f"bold {seat_color(seat).terminal}"))


def _panels(screen: Screen, renderer: Renderer, looks: Looks, view: View, seats: Sequence[Zone]) -> list[Text]:
    """Players with boards of their own. If they take several rows, the viewer comes last, nearest the prompt."""
    panels = []
    for seat, zone in enumerate(seats):
        drawn = [line for board in zone.boards for line in boards.draw(renderer, board, screen.width)]
        width = max(_PANEL, *(line.cell_len for line in drawn))
        panels.append([_title(looks, view, seat), *drawn, *_flowed(screen, _items(renderer, zone), width)])
    nearest = view.seat
    if nearest is None and view.to_move:
        nearest = view.to_move[0]
    if nearest is not None and screen.across(panels) < len(panels):
        panels = panels[nearest + 1 :] + panels[: nearest + 1]
    return screen.side_by_side(panels)


def _rows(screen: Screen, renderer: Renderer, looks: Looks, view: View, seats: Sequence[Zone]) -> list[Text]:
    """Players with no board of their own, a line to each."""
    titles = [_title(looks, view, seat) for seat in range(len(seats))]
    indent = max(title.cell_len for title in titles) + 2
    lines = []
    for title, zone in zip(titles, seats, strict=True):
        for number, line in enumerate(_flowed(screen, _items(renderer, zone), screen.width - indent)):
            lines.append(padded(Text() if number else title, indent) + line)
    return lines


def _items(renderer: Renderer, zone: Zone) -> list[Text]:
    piles = [_pile(renderer, pile) for pile in zone.piles if pile.is_worth_showing]
    return [*(_value(renderer, value) for value in zone.values), *piles]


def _value(renderer: Renderer, value: ValueView) -> Text:
    if not value.token:
        return Text(f"{value.name}: {value.text}")
    sign = renderer.piece(value.token)
    renderer.legend.pop(sign.plain, None)  # this line says whose it is
    return Text.assemble(sign, f" {value.name}: {value.text}")


def _pile(renderer: Renderer, pile: PileView) -> Text:
    """A stack is listed from the top. An open pile that would take too much room is only counted."""
    is_deck = isinstance(pile.component, m.Stack) and pile.component.starts_shuffled
    name, count = spoken(pile.component.name), len(pile.pieces)
    is_stack, is_open = isinstance(pile.component, m.Stack), pile.component.is_open
    known = [look for look in pile.pieces if look is not FACE_DOWN]
    if not known:
        return Text(f"{name}: {count}" if is_deck else f"{name}: {count} hidden")
    if is_stack:
        known.reverse()
    else:
        known.sort(key=lambda look: look.suit)

    if known[0].shape is PieceShape.PYRAMID and not is_stack:
        items, gap = _pyramids(renderer, known), " "
    elif known[0].suit and (is_open or len(known) > _CARDS_NAMED):
        items, gap = [renderer.piece(look) for look in known], " "
    elif is_stack:
        items, gap = [_named(look, 1) for look in known], ", "
    else:
        items, gap = [_named(look, copies) for look, copies in Counter(known).items()], ", "
    if len(known) < count:
        items.append(Text(f"{count - len(known)} hidden"))

    listing = Text(gap).join(items)
    if is_open and (len(listing) > _SPELLED_OUT or len(known[0].name) > _LONG_NAME):
        return Text.assemble(f"{name}: {count}, ", items[0], " on top") if is_stack else Text(f"{name}: {count}")
    return Text.assemble(f"{name} (top first): " if is_stack and count > 1 else f"{name}: ", listing)


def _named(look: Look, count: int) -> Text:
    color = look.color.terminal if look.color and look.color.name != "black" else ""
    return Text(f"{count} x {look.name}" if count > 1 else look.name, color)


def _pyramids(renderer: Renderer, looks: Sequence[Look]) -> list[Text]:
    """Each size once, and then a letter for every pyramid of that size."""
    if any(len(look.sign) != 1 for look in looks):
        return [renderer.piece(look) for look in looks]
    sizes: dict[str, Text] = {}
    for look in sorted(looks, key=lambda look: look.size or 0):
        symbol = renderer.symbol(look)
        sizes.setdefault(symbol, Text(symbol)).append(renderer.piece(look)[len(symbol) :])
    return list(sizes.values())
