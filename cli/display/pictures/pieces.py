"""Pieces, cards and dice. Each is drawn around the origin, and says in letters whatever its color says."""

from __future__ import annotations

import textwrap
from typing import assert_never

from markupsafe import Markup
from rich.cells import cell_len

from ..looks import COLORS, FACE_DOWN, RANKS, Color, Look, PieceShape
from ..markup import Content, joined, tag

INK, PAPER = "#22252b", "#fffdf7"
PYRAMIDS = 0.56, 0.78, 1.0  # the widths of the three sizes
_PALE = {"yellow", "white", "pink", "cyan", "orange", "gray"}
_PLAIN = Color("", "", "", "#e3d5b8")
_PAWN = "M-13-12a21 21 0 1 1 26 0Q17 14 34 30v12h-68V30Q-17 14-13-12z"
# For each face, which places of a three-by-three grid have a pip.
_PIPS = {"1": [4], "2": [2, 6], "3": [2, 4, 6], "4": [0, 2, 6, 8], "5": [0, 2, 4, 6, 8], "6": [0, 2, 3, 5, 6, 8]}


def picture(width: float, height: float, name: str, *contents: Content, **attributes: str | None) -> Markup:
    """A drawing whose origin is its middle."""
    box = f"{-width / 2:g} {-height / 2:g} {width:g} {height:g}"
    return tag("svg", tag("title", name), contents, viewBox=box, role="img", **attributes)


def placed(x: float, y: float, scale: float, *contents: Content) -> Markup:
    return tag("g", contents, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3f})")


def text_at(text: str, x: float, y: float, size: float, room: float = 1000, fill: str = INK, **more: str) -> Markup:
    """Centered on a point, and smaller if it would be wider than the room."""
    letter_width = 0.7 if "font_weight" in more else 0.6  # as a share of the type size
    size = min(size, room / (letter_width * max(cell_len(text), 1)))
    return tag(
        "text", text, x=float(x), y=y + 0.35 * size, font_size=float(size), fill=fill, text_anchor="middle", **more
    )


def _bold(text: str, y: float, size: float, room: float, color: Color) -> Markup:
    """Text that is readable on the given color."""
    is_pale = color is _PLAIN or color.name in _PALE
    return text_at(text, 0, y, size, room, INK if is_pale else "#fff", font_weight="700")


def triangle(size: int, **attributes: str | float) -> Markup:
    width = PYRAMIDS[size]
    return tag(
        "path",
        d=f"M0 {40 - 86 * width:.0f}L{42 * width:.0f} 40H{-42 * width:.0f}z",
        stroke_linejoin="round",
        **attributes,
    )


def piece(look: Look) -> Markup:
    """Draws a piece within a box of 100 by 100."""
    color = look.color or _PLAIN
    paint: dict[str, str | float] = {"fill": color.ink, "stroke": INK, "stroke_width": 2.5}
    match look.shape:
        case PieceShape.CARD | PieceShape.HIDDEN:
            return placed(0, 0, 0.66, card(look))
        case PieceShape.PYRAMID:
            size = 2 if look.size is None else look.size
            pips = (
                tag("circle", cx=(pip - size / 2) * 11, cy=35, r=2.6, fill=PAPER, stroke=INK) for pip in range(size + 1)
            )
            sign = _bold(look.sign, 19 - 4 * size, 21 + 5 * size, 26 + 8 * size, color)
            return joined(triangle(size, **paint), sign, pips if look.size is not None else None)
        case PieceShape.PAWN:
            return joined(placed(0, 5, 0.95, tag("path", d=_PAWN, **paint)), _bold(look.sign, -22, 30, 34, color))
        case PieceShape.TILE:
            return joined(
                tag("rect", x=-40, y=-40, width=80, height=80, rx=10, **paint), _bold(look.sign, 0, 46, 68, color)
            )
        case PieceShape.LETTER:
            return text_at(look.name, 0, 0, 84, 90, look.color.ink if look.color else INK, font_weight="700")
        case PieceShape.DISC:
            rim = tag("circle", r=32, fill="none", stroke="#fff", stroke_opacity=0.45, stroke_width=2)
            return joined(tag("circle", r=41, **paint), rim, _bold(look.sign, 0, 40, 56, color))
        case _:
            assert_never(look.shape)


def card(look: Look) -> Markup:
    """Draws a card within a box of 100 by 140."""
    edge = tag("rect", x=-49, y=-69, width=98, height=138, rx=8, fill=PAPER, stroke=INK, stroke_width=1.2)
    if look is FACE_DOWN:
        back = tag("rect", x=-42, y=-62, width=84, height=124, rx=4, fill="#35578f")
        return joined(edge, back, tag("path", d="M0-44 28 0 0 44-28 0z", fill="none", stroke="#c9d8f2", stroke_width=3))
    ink = look.color.ink if look.color and look.color.name not in _PALE else INK
    if look.suit:
        corner = [
            text_at(look.sign, -28, -50, 30, 36, ink, font_weight="700"),
            text_at(look.suit, -28, -22, 28, fill=ink),
        ]
        return joined(edge, corner, text_at(look.suit, 12, 28, 68, fill=ink))
    is_numbered = look.sign.isdigit() and len(look.name) <= 12 and not look.details
    if look.name in RANKS or is_numbered:
        return joined(
            edge,
            text_at(RANKS.get(look.name, look.sign), 0, -12, 64, 80, ink, font_weight="700"),
            text_at(look.name, 0, 46, 20, 88),
        )
    band = tag("rect", x=-43, y=-63, width=86, height=9, rx=3, fill=(look.color or _PLAIN).ink)
    return joined(edge, band, _paragraph(look.name), text_at(look.details, 0, 59, 8, 88) if look.details else None)


def _paragraph(text: str) -> Content:
    """In the largest type that fits a card."""
    wide = cell_len(text) / max(len(text), 1)
    for size in (22, 17, 14, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3):
        across = int(86 / (0.56 * size * wide))
        lines = textwrap.wrap(text, across)
        fits = len(lines) * 1.22 * size <= 102
        splits_a_word = any(len(word) > across for word in text.split())
        if fits and (size <= 12 or not splits_a_word):
            break
    return [text_at(line, 0, 2 + (at - (len(lines) - 1) / 2) * 1.22 * size, size) for at, line in enumerate(lines)]


def is_wordy(look: Look) -> bool:
    """Whether it is a card that has to be read."""
    return look.shape is PieceShape.CARD and not look.suit and len(look.name) > 12


def standalone(look: Look, **attributes: str | None) -> Markup:
    """A piece as a picture of its own."""
    if look.shape in (PieceShape.CARD, PieceShape.HIDDEN):
        kind = "card wordy" if is_wordy(look) else "card"
        return picture(100, 140, look.name, card(look), class_=kind, **attributes)
    return picture(100, 100, look.name, piece(look), class_="piece", **attributes)


def die(face: str, name: str = "") -> Markup:
    color = COLORS.get(face)
    body = tag(
        "rect", x=-46, y=-46, width=92, height=92, rx=18, fill=color.ink if color else PAPER, stroke=INK, stroke_width=3
    )
    pips = _PIPS.get(face, [])
    marks = [tag("circle", cx=(pip % 3 - 1) * 24, cy=(pip // 3 - 1) * 24, r=8.5, fill=INK) for pip in pips]
    return picture(
        100,
        100,
        f"{name}: {face}" if name else face,
        body,
        marks or _bold(face, 0, 44, 78, color or _PLAIN),
        class_="die",
    )
