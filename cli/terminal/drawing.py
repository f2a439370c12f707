"""Draws a whole view: the middle of the table, then each player's things."""

from __future__ import annotations

from collections import Counter

from rich.text import Text

from gdl.interpreter.views import View

from ..looks import FACE_DOWN, Looks, seat_color
from ..narrowing import spoken
from ..scene import Heap, Spread, arrange
from . import boards
from .boards import Pen
from .screen import Screen

_SPELLED_OUT = 110  # characters; a longer open pile is only counted


def draw(screen: Screen, looks: Looks, view: View) -> None:
    screen.lines([Text(), *picture(screen, looks, view), Text()])


def picture(screen: Screen, looks: Looks, view: View) -> list[Text]:
    pen, (middle, seats) = Pen(screen.fancy), arrange(looks, view)
    lines = screen.side_by_side([boards.draw(pen, board, screen.width) for board in middle.boards])
    lines += _listed(screen, _things(pen, middle, view), screen.width)
    if any(spread.boards for spread in seats):
        lines += [Text()] * bool(lines) + screen.side_by_side(
            [_panel(screen, pen, looks, spread, view) for spread in seats]
        )
    else:
        for spread in seats:
            if things := _things(pen, spread, view):
                lines += screen.wrapped(
                    Text.assemble(_title(looks, spread, view), "  ", Text("; ").join(things)), screen.width, 4
                )
    key = [
        Text(f"{sign}\u00a0{meaning}".replace(" ", "\u00a0"), "dim")
        for sign, meaning in sorted(pen.key.items(), key=_key_order)
    ]
    return [_spaced(line) for line in (*lines, *_packed(key, screen.width, "  "))]


def _key_order(pair: tuple[str, str]) -> tuple[bool, bool, str]:
    return pair[0].isalnum(), pair[0].islower(), {"small": "1", "mediu": "2", "large": "3"}.get(pair[1][:5], pair[1])


def _spaced(line: Text) -> Text:
    line.plain = line.plain.replace("\u00a0", " ")
    return line


def _packed(items: list[Text], width: int, gap: str) -> list[Text]:
    lines: list[Text] = []
    for item in items:
        if not lines or lines[-1].cell_len + len(gap) + item.cell_len > width:
            lines.append(Text.assemble(item))
        else:
            lines[-1] = Text.assemble(lines[-1], gap, item)
    return lines


def _listed(screen: Screen, things: list[Text], width: int) -> list[Text]:
    return [line for packed in _packed(things, width, ";  ") for line in screen.wrapped(packed, width)]


def _title(looks: Looks, spread: Spread, view: View) -> Text:
    assert spread.seat is not None
    mark = ">" if spread.seat in view.to_move else " "
    return Text.assemble(f"{mark} ", (looks.game.names[spread.seat], f"bold {seat_color(spread.seat).terminal}"))


def _panel(screen: Screen, pen: Pen, looks: Looks, spread: Spread, view: View) -> list[Text]:
    drawn = [line for board in spread.boards for line in boards.draw(pen, board, screen.width)]
    width = max(20, *(line.cell_len for line in drawn))
    return [_title(looks, spread, view), *drawn, *_listed(screen, _things(pen, spread, view), width)]


def _things(pen: Pen, spread: Spread, view: View) -> list[Text]:
    readings = [Text(f"{reading.name}: {reading.text}") for reading in spread.readings]
    return [*readings, *(_heap(pen, heap) for heap in spread.heaps if heap.pieces or heap.store.shuffled)]


def _heap(pen: Pen, heap: Heap) -> Text:
    """A stack is listed from the top."""
    name, stack = spoken(heap.store.name), heap.store.form == "stack"
    known = [look for look in (heap.pieces[::-1] if stack else heap.pieces) if look is not FACE_DOWN]
    if not known:
        return Text(f"{name}: {len(heap.pieces)}")
    unseen = [Text(f"{len(heap.pieces) - len(known)} hidden")] * (len(known) < len(heap.pieces))
    if known[0].shape == "pyramid":
        return Text(" ").join([Text(f"{name}:"), *map(pen.piece, known), *unseen])
    runs = [(look, 1) for look in known] if stack else list(Counter(known).items())
    texts = [
        Text(
            f"{many} x " * (many > 1) + look.name,
            look.color.terminal if look.color and look.color.name != "black" else "",
        )
        for look, many in runs
    ]
    if (
        heap.store.sight == "open"
        and sum(len(text) + 2 for text in texts) > _SPELLED_OUT
        or len(known[0].name) > 40
        and heap.store.sight == "open"
    ):
        return Text.assemble(f"{name}: {len(heap.pieces)}", Text.assemble(", ", texts[0], " on top") if stack else "")
    return Text.assemble(f"{name}{' (top first)' * (stack and len(texts) > 1)}: ", Text(", ").join([*texts, *unseen]))
