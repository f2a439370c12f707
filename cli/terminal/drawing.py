"""Draws a whole view: the middle of the table, then each player's things."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from gdl.interpreter.runtime.views import View

from ..display.looks import FACE_DOWN, Look, Looks, seat_color
from ..display.scene import Heap, Reading, Spread, arrange
from ..display.wording import spoken
from . import boards
from .boards import Pen
from .screen import Screen, packed, padded

_SPELLED_OUT = 110  # characters; a longer open pile is only counted
_LONG_NAME = 40  # characters; nor is an open pile of such pieces listed
_CARDS_NAMED = 4  # a larger hand of playing cards is shown by their signs
_PANEL = 20  # columns, at least
_SIZE_ORDER = {"small": 0, "medium": 1, "large": 2}


def draw(screen: Screen, looks: Looks, view: View) -> None:
    screen.lines([Text(), *picture(screen, looks, view), Text()])


def picture(screen: Screen, looks: Looks, view: View) -> list[Text]:
    pen = Pen(screen.fancy)
    middle, seats = arrange(looks, view)
    lines = screen.side_by_side([boards.draw(pen, board, screen.width) for board in middle.boards])
    lines += _listed(screen, _things(pen, middle), screen.width)
    if any(spread.boards for spread in seats):
        lines += [Text()] if lines else []
        lines += _panels(screen, pen, looks, view, seats)
    else:
        lines += _rows(screen, pen, looks, view, seats)
    key = [Text(f"{sign} {meaning}", "dim") for sign, meaning in sorted(pen.key.items(), key=_key_order)]
    return lines + packed(key, screen.width, "  ")


def _key_order(entry: tuple[str, str]) -> tuple[bool, bool, int, str]:
    """Shapes, then capitals, then small letters; sizes from the smallest."""
    sign, meaning = entry
    return sign.isalnum(), sign.islower(), _SIZE_ORDER.get(meaning.partition(" ")[0], len(_SIZE_ORDER)), meaning


def _listed(screen: Screen, things: Sequence[Text], width: int) -> list[Text]:
    return [part for line in packed(things, width, "   ") for part in screen.wrapped(line, width)]


def _title(looks: Looks, view: View, seat: int) -> Text:
    mark = "> " if seat in view.to_move else "  "
    return Text.assemble(mark, (looks.game.names[seat], f"bold {seat_color(seat).terminal}"))


def _panels(screen: Screen, pen: Pen, looks: Looks, view: View, seats: Sequence[Spread]) -> list[Text]:
    """Players with boards of their own. If they take several rows, the viewer comes last, nearest the prompt."""
    panels = []
    for seat, spread in enumerate(seats):
        drawn = [line for board in spread.boards for line in boards.draw(pen, board, screen.width)]
        width = max(_PANEL, *(line.cell_len for line in drawn))
        panels.append([_title(looks, view, seat), *drawn, *_listed(screen, _things(pen, spread), width)])
    nearest = view.to_move[0] if view.seat is None and view.to_move else view.seat
    if nearest is not None and screen.across(panels) < len(panels):
        panels = panels[nearest + 1 :] + panels[: nearest + 1]
    return screen.side_by_side(panels)


def _rows(screen: Screen, pen: Pen, looks: Looks, view: View, seats: Sequence[Spread]) -> list[Text]:
    """Players with no board of their own, a line to each."""
    titles = [_title(looks, view, seat) for seat in range(len(seats))]
    indent = max(title.cell_len for title in titles) + 2
    lines = []
    for title, spread in zip(titles, seats, strict=True):
        for number, line in enumerate(_listed(screen, _things(pen, spread), screen.width - indent)):
            lines.append(padded(Text() if number else title, indent) + line)
    return lines


def _things(pen: Pen, spread: Spread) -> list[Text]:
    heaps = [_heap(pen, heap) for heap in spread.heaps if heap.pieces or heap.store.refill]
    return [*(_reading(pen, reading) for reading in spread.readings), *heaps]


def _reading(pen: Pen, reading: Reading) -> Text:
    if not reading.token:
        return Text(f"{reading.name}: {reading.text}")
    sign = pen.piece(reading.token)
    pen.key.pop(sign.plain, None)  # this line says whose it is
    return Text.assemble(sign, f" {reading.name}: {reading.text}")


def _heap(pen: Pen, heap: Heap) -> Text:
    """A stack is listed from the top."""
    name, count = spoken(heap.store.name), len(heap.pieces)
    is_stack, is_open = heap.store.form == "stack", heap.store.sight == "open"
    known = [look for look in (heap.pieces[::-1] if is_stack else heap.pieces) if look is not FACE_DOWN]
    if not known:
        return Text(f"{name}: {count}" if heap.store.shuffled else f"{name}: {count} hidden")
    if not is_stack:
        known.sort(key=lambda look: look.suit)
    if known[0].shape == "pyramid" and not is_stack:
        items, gap = _pyramids(pen, known), " "
    elif known[0].suit and (is_open or len(known) > _CARDS_NAMED):
        items, gap = [pen.piece(look) for look in known], " "
    else:
        runs = [(look, 1) for look in known] if is_stack else list(Counter(known).items())
        items, gap = [_named(look, many) for look, many in runs], ", "
    if len(known) < count:
        items.append(Text(f"{count - len(known)} hidden"))
    listing = Text(gap).join(items)
    if is_open and (len(listing) > _SPELLED_OUT or len(known[0].name) > _LONG_NAME):
        return Text.assemble(f"{name}: {count}, ", items[0], " on top") if is_stack else Text(f"{name}: {count}")
    return Text.assemble(f"{name} (top first): " if is_stack and count > 1 else f"{name}: ", listing)


def _named(look: Look, many: int) -> Text:
    color = look.color.terminal if look.color and look.color.name != "black" else ""
    return Text(f"{many} x {look.name}" if many > 1 else look.name, color)


def _pyramids(pen: Pen, looks: Sequence[Look]) -> list[Text]:
    """Each size once, and then a letter for every pyramid of that size."""
    if any(len(look.sign) != 1 for look in looks):
        return [pen.piece(look) for look in looks]
    sizes: dict[str, Text] = {}
    for look in sorted(looks, key=lambda look: look.size or 0):
        figure = pen.figure(look)
        sizes.setdefault(figure, Text(figure)).append(pen.piece(look)[len(figure) :])
    return list(sizes.values())
