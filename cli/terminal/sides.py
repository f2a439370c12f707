"""Draws a tile that has sides. Each side has the color and the sign of what it shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from gdl.model import topology as t

from ..display.looks import Look, Side
from .palette import painted
from .text import cut, shelved

if TYPE_CHECKING:
    from .boards import Renderer

LEAST_WIDTH = 7  # columns, on a board
_IN_A_LIST = 6  # columns, so that the six turnings of a hexagon fit in 80
_TOP, _BOTTOM = (t.NORTHWEST, t.NORTH, t.NORTHEAST), (t.SOUTHWEST, t.SOUTH, t.SOUTHEAST)
_ARROWS = {True: "↑↗→↘↓↙←↖", False: ("N:", "NE:", "E:", "SE:", "S:", "SW:", "W:", "NW:")}


def block(renderer: Renderer, look: Look, width: int, tall: int, middle: Text) -> list[Text]:
    """Draw a tile of two lines or more. With two, what is in its middle is written over the end of its top side."""
    sides, inner = {side.direction: side for side in look.sides}, width - 2
    renderer.legend.update((side.sign, side.text) for side in look.sides if side.sign != side.text)

    def band(directions: Sequence[int], room: int) -> Text:
        shown = [sides[each] for each in directions if each in sides]
        shares = [(room + at) // len(shown) for at in range(len(shown))]
        has_words = tall > 2 and all(len(side.text) <= min(shares) for side in look.sides)
        return Text().join(_patch(side, share, has_words=has_words) for side, share in zip(shown, shares, strict=True))

    west, east = _patch(sides[t.WEST], 1), _patch(sides[t.EAST], 1)
    if tall == 2:
        return [west + band(_TOP, inner - middle.cell_len) + middle + east, west + band(_BOTTOM, inner) + east]
    spare = width - middle.cell_len
    waist = _patch(sides[t.WEST], spare // 2, "<") + middle + _patch(sides[t.EAST], spare - spare // 2, ">")
    left, right = (Text.styled(" ", painted(sides[each].color)) for each in (t.WEST, t.EAST))
    top, bottom = (left + band(each, inner) + right for each in (_TOP, _BOTTOM))
    return [top, waist, bottom]


def _patch(side: Side, width: int, align: str = "^", has_words: bool = False) -> Text:
    """Draw a side in so many columns: with its word or its sign."""
    words = side.text if has_words else side.sign
    return cut(Text.styled(f"{words:{align}{width}}", painted(side.color)), 0, width)


def in_a_line(look: Look, has_unicode: bool, is_brief: bool = False) -> Text:
    """Draw a tile within a line of text, with an arrow for each side."""
    arrows = _ARROWS[has_unicode]
    return Text("" if is_brief else " ").join(
        Text.styled(arrows[side.direction] + (side.sign if is_brief else side.text), painted(side.color))
        for side in look.sides
    )


def numbered(renderer: Renderer, looks: Sequence[Look], room: int, tall: int) -> list[Text]:
    """Draw tiles side by side, each after the number of the answer that lays it."""
    panels = []
    for number, look in enumerate(looks, 1):
        heads = [f" {number}. ", *["    "] * (tall - 1)]
        lines = block(renderer, look, _IN_A_LIST, tall, Text())
        panels.append([Text.assemble((head, "cyan"), line) for head, line in zip(heads, lines, strict=True)])
    return shelved(panels, room)
