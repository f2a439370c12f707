"""Draws the pieces and tokens that stand on a square, around its middle."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

from markupsafe import Markup

from gdl.model.looks import BoardStyle

from ..geometry import Geometry
from ..looks import Look, Marking, PieceShape
from ..markup import Content, joined, tag
from .grounds import hangs_down
from .layouts import SQUARE, Size, layout
from .pieces import label, piece, placed, reading, text_at

_STACK_SHOWN = 3  # pieces of a stack, from the top
_SPIKE_SHOWN = 5
_SEEDS_SHOWN = 48
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@functools.lru_cache(maxsize=4096)
def standing(geometry: Geometry, index: int, stack: tuple[Look, ...], tokens: tuple[Look, ...]) -> Markup:
    """Draws what stands on a square.

    On a grid, pieces are stacked and tokens stand on top. Elsewhere all stand side by side, or along a spike.
    """
    looks, room = stack + tokens, layout(geometry).size(index)[0]
    drawn: Content
    if geometry.style is BoardStyle.SPIKES:
        drawn = _along_a_spike(looks, -1 if hangs_down(geometry, index) else 1)
    elif geometry.is_map:
        drawn = _in_a_place(looks, room)
    elif room > SQUARE:  # a track's start, where they stand to the right of the word "Start"
        drawn = placed(50, 0, 1, _in_a_row(looks, room - 110))
    elif geometry.is_track or geometry.style is BoardStyle.PITS or not stack:
        drawn = _side_by_side(looks)
    else:
        drawn = _stacked(stack, tokens)
    return joined(tag("title", ", ".join(look.name for look in looks)), drawn)


def on_a_tile(markings: list[Marking]) -> Content:
    """Draws a square's markings over the tile that would hide them. One that has a color is drawn as a disc."""
    discs = tuple(
        Look(each.text, PieceShape.DISC, each.symbol or each.sign, each.color) for each in markings if each.color
    )
    words = " ".join(each.symbol or each.text for each in markings if not each.color)
    return [
        placed(0, -6 if words else 0, 0.55, _side_by_side(discs)) if discs else None,
        label(words, 0, 19 if discs else 0, 22, 70) if words else None,
    ]


def seeds(count: int, size: Size) -> Markup:
    """Draws a number in a pit as that many seeds, with the figure under them."""
    shown, stretch = min(count, _SEEDS_SHOWN), max(1, size[1] / 190)
    spread = min(12.5, 31 / math.sqrt(shown))
    dots = (
        tag(
            "circle",
            cx=spread * math.sqrt(at + 0.5) * math.cos(at * _GOLDEN_ANGLE),
            cy=spread * math.sqrt(at + 0.5) * math.sin(at * _GOLDEN_ANGLE) * stretch + 2,
            r=min(9.0, spread * 0.95),
        )
        for at in range(shown)
    )
    heap = tag("g", dots, fill="#6b4226", stroke="#f3e0bb", stroke_width=1)
    return joined(heap, label(str(count), 0, size[1] / 2 - 36, 42, 64))


def _stacked(stack: tuple[Look, ...], tokens: tuple[Look, ...]) -> Content:
    shown = stack[-_STACK_SHOWN:]
    beneath = len(shown) - 1
    drop, scale = 0, 0.92
    if shown[0].shape is PieceShape.PYRAMID:  # it stands on its outline
        drop, scale = 6, 0.82
    elif shown[0].sides:  # it fills its square, so that it meets the tiles around it
        scale = 1.155 if len(shown[0].sides) == 6 else 1
    elif shown[0].is_stone:
        scale = 1.08
    drawn = [
        placed(0, drop + (beneath / 2 - at) * 14, scale - 0.12 * beneath, _movable(look))
        for at, look in enumerate(shown)
    ]
    count = label(f"×{len(stack)}", 30, -36, 24, 38) if beneath else None
    return [drawn, count, placed(14, 14, 0.7, _side_by_side(tokens)) if tokens else None]


def _in_a_place(looks: tuple[Look, ...], room: float) -> Content:
    """Draws the pieces in a place on a map. A piece that is only a word is written out, and the rest stand below."""
    worded = [look for look in looks if look.shape is PieceShape.LETTER and len(look.symbol) > 2 and not look.picture]
    others = tuple(look for look in looks if look not in worded)
    words = " ".join(look.symbol + look.badge for look in worded)
    return [
        text_at(words, 0, 36, 32, room - 10, font_style="italic") if words else None,
        placed(0, 80 if words else 54, 0.8, _in_a_row(others, room / 0.8)) if others else None,
    ]


def _along_a_spike(looks: tuple[Look, ...], toward_base: int) -> Iterator[Markup]:
    shown = looks[-_SPIKE_SHOWN:]
    for at, look in enumerate(shown):
        yield placed(0, toward_base * (203 - 90 * at), 1.08, _movable(look))
    if len(looks) > len(shown):
        yield label(str(len(looks)), 0, toward_base * (203 - 90 * (len(shown) - 1)), 54, 70)


def _in_a_row(looks: tuple[Look, ...], width: float) -> Iterator[Markup]:
    return _side_by_side(looks, len(looks), width)


def _side_by_side(looks: tuple[Look, ...], across: int = 0, width: float = 92) -> Iterator[Markup]:
    across = across or math.ceil(math.sqrt(len(looks)))
    down = math.ceil(len(looks) / across)
    pitch = min(72, width / across)
    for at, look in enumerate(looks):
        row, column = divmod(at, across)
        x = (column - (across - 1) / 2) * pitch
        y = (row - (down - 1) / 2) * pitch
        yield placed(x, y, min(0.92, pitch / 68), _movable(look))


def _movable(look: Look) -> Markup:
    """Draws a piece with its name attached, so that the page can recognize it on another square and slide it there."""
    return tag("g", piece(look), data_piece=look.name, data_reading=reading(look))
