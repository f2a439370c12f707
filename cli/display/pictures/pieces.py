"""Draws pieces, cards and dice, each around the origin. Whatever a color says is also said in letters."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from markupsafe import Markup
from rich.cells import cell_len

from gdl.model.looks import Picture
from gdl.model.topology import Hex

from ..colors import COLORS, Color, shaded
from ..looks import FACE_DOWN, RANKS, Look, Note, PieceShape
from ..markup import Content, joined, tag
from . import lettering

INK, FAINT, PAPER = "#22252b", "#5f5a4e", "#fffdf7"
PYRAMIDS = 0.56, 0.78, 1.0  # the widths of the three sizes
OUTLINE = 0.8  # the scale of a pyramid's outline on a square
CARD = 98, 138  # the size of a card's edge
_CARD_ROOM = 84  # the width of a card's text
_TYPE_SIZES = 22, 17, 14, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3
_SPLITS_WORDS = 8  # at this type size, a long word is split and does not make the type any smaller
_LINE_HEIGHT = 1.22  # as in the `.card-text` rule of each style sheet
_DETAILS_IN_A_LINE = 24  # characters; more would be too small to read
_MAGNIFIED = 10  # a card's text is set this much larger and scaled down, since browsers have a least type size
_AS_TEXT = "\ufe0e"  # after a chess pawn, which phones would otherwise draw as an emoji
_PLAIN = Color("", "", "", "#e3d5b8")
_NOTE = Color("", "", "", "#7a2d12")
_PAWN = "M-13-12a21 21 0 1 1 26 0Q17 14 34 30v12h-68V30Q-17 14-13-12z"
# For each face, which places of a three-by-three grid have a pip.
_PIPS = {"1": [4], "2": [2, 6], "3": [2, 4, 6], "4": [0, 2, 6, 8], "5": [0, 2, 4, 6, 8], "6": [0, 2, 3, 5, 6, 8]}


def picture(width: float, height: float, name: str, *contents: Content, **attributes: str | None) -> Markup:
    """Returns an SVG element whose origin is its middle."""
    box = f"{-width / 2:g} {-height / 2:g} {width:g} {height:g}"
    return tag("svg", tag("title", name), contents, viewBox=box, role="img", **attributes)


def placed(x: float, y: float, scale: float, *contents: Content) -> Markup:
    return tag("g", contents, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3f})")


def text_at(text: str, x: float, y: float, size: float, room: float = 1000, fill: str = INK, **more: str) -> Markup:
    """Draws one line of text centered on a point, in smaller type if it would be wider than `room`."""
    size = min(size, room / (lettering.width(text, "font_weight" in more) or 1))
    return tag(
        "text", text, x=float(x), y=y + 0.35 * size, font_size=float(size), fill=fill, text_anchor="middle", **more
    )


def _bold(text: str, y: float, size: float, room: float, color: Color) -> Markup:
    """Draws bold text in an ink that is readable on the given color."""
    return text_at(text, 0, y, size, room, INK if color.is_pale else "#fff", font_weight="700")


def label(text: str, x: float, y: float, size: float, room: float, fill: str = INK) -> Markup:
    """Draws bold text with a pale halo, so that it stays readable where an arrow crosses it."""
    return text_at(
        text, x, y, size, room, fill, font_weight="700", stroke=PAPER, stroke_width="5", paint_order="stroke"
    )


def glyph(symbol: str, color: Color | None, size: float) -> Markup:
    """Draws a symbol by itself. A symbol of a pale color is filled in, and has a dark edge."""
    is_pale = color is not None and color.is_pale
    text = (shaded(symbol, "BLACK") if is_pale else symbol).replace("♟", f"♟{_AS_TEXT}")
    edge = {"stroke": INK, "stroke_width": f"{size / 20:g}", "paint_order": "stroke"} if is_pale else {}
    size = min(size, 96 / (0.55 * max(cell_len(symbol), 1)))
    return text_at(text, 0, 0, size, 1000, color.ink if color else INK, stroke_linejoin="round", **edge)


def gallery(pictures: Iterable[Picture]) -> Markup:
    """Defines the game's pictures once for a whole page, so that pieces can refer to them."""
    images = [
        tag("symbol", tag("image", href=each.address, width="100%", height="100%"), id=f"picture-{each.number}")
        for each in pictures
    ]
    return tag("svg", images, class_="gallery", width=0, height=0, aria_hidden="true") if images else Markup("")


def _image(shown: Picture, y: float, width: float, height: float) -> Markup:
    return tag("use", href=f"#picture-{shown.number}", x=-width / 2, y=y - height / 2, width=width, height=height)


def _emblem(look: Look, y: float, size: float, room: float, color: Color) -> Markup:
    """Draws what is on a piece's shape: its picture, its symbol, or else its sign."""
    if look.picture:
        return _image(look.picture, y, room, room)
    return _bold(look.symbol + look.badge if look.symbol else look.sign, y, size, room, color)


def _bare(look: Look) -> Markup:
    """Draws a piece with no shape."""
    if not (look.picture or look.symbol):
        return text_at(look.name, 0, 0, 84, 90, look.color.ink if look.color else INK, font_weight="700")
    drawn = _image(look.picture, 0, 96, 96) if look.picture else glyph(look.symbol, look.color, 100)
    ink = look.color.ink if look.color and not look.color.is_pale else INK
    return joined(drawn, label(look.badge, 32, 34, 32, 44, ink) if look.badge else None)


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
    if look.without_notes:
        return joined(piece(look.without_notes), _ribbons(look.notes, 50, 22))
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
            sign = _emblem(look, 21 - 4 * size, 21 + 5 * size, 24 + 9 * size, color)
            return joined(triangle(size, **paint), sign, pips if look.size is not None else None)
        case PieceShape.PAWN:
            is_long = len(look.sign) > 1 and not (look.symbol or look.picture)  # too long for its head
            sign = label(look.sign, 0, 28, 38, 76) if is_long else _emblem(look, -22, 30, 34, color)
            return joined(placed(0, 5, 0.95, tag("path", d=_PAWN, **paint)), sign)
        case PieceShape.TILE if look.sides:
            return joined(_with_sides(look))
        case PieceShape.TILE:
            return joined(
                tag("rect", x=-40, y=-40, width=80, height=80, rx=10, **paint), _emblem(look, 0, 46, 68, color)
            )
        case PieceShape.LETTER:
            return _bare(look)
        case PieceShape.DISC:
            rim = tag("circle", r=32, fill="none", stroke="#fff", stroke_opacity=0.45, stroke_width=2)
            return joined(tag("circle", r=41, **paint), rim, _emblem(look, 0, 40, 56, color))
        case _:
            assert_never(look.shape)


def _with_sides(look: Look) -> Iterator[Markup]:
    """Draws a square or a hexagon as a wedge for each side, with the word for what that side shows."""
    is_hex = len(look.sides) == len(Hex.SIDES)
    depth, half = (25 * math.sqrt(3), 25) if is_hex else (50, 50)
    for side in look.sides:
        angle = 30 + 60 * Hex.SIDES.index(side.direction) if is_hex else 45 * side.direction
        wedge = tag("path", d=f"M0 0 {-half} {-depth:.1f}H{half}z", fill=side.color.ink)
        edge = tag("path", d=f"M{-half} {-depth:.1f}H{half}", stroke=INK, stroke_width=1.5)
        words = _bold(side.text if len(side.text) <= half / 5 else side.sign, 0, 17, 1.25 * half, side.color)
        upright = tag("g", words, transform=f"translate(0 {11 - depth:.1f}) rotate({180 * (90 < angle < 270)})")
        yield tag("g", wedge, edge, upright, transform=f"rotate({angle})")
    if look.picture or look.symbol or look.sign:
        color = look.color or _PLAIN
        yield joined(tag("circle", r=19, fill=color.ink, stroke=INK), _emblem(look, 0, 24, 32, color))


def bar(look: Look, length: float, angle: float = 0) -> Markup:
    """Draws a piece as it lies along an edge. Its sign stays upright."""
    color = look.color or COLORS["brown"]
    paint: dict[str, str | float] = {"fill": color.ink, "stroke": INK, "stroke_width": 1.5}
    body = tag("rect", x=-length / 2, y=-8, width=length, height=16, rx=4, transform=f"rotate({angle:.0f})", **paint)
    return joined(
        body, _emblem(look, 0, 15, 16, color), label(look.note_signs, 16, -14, 16, 30) if look.notes else None
    )


def card(look: Look) -> Markup:
    """Draws a card within a box of 100 by 140."""
    width, height = CARD
    if look.without_notes:
        return joined(card(look.without_notes), _ribbons(look.notes, height / 2, 15 if is_wordy(look) else 28))
    edge = tag(
        "rect", x=-width / 2, y=-height / 2, width=width, height=height, rx=8, fill=PAPER, stroke=INK, stroke_width=1.2
    )
    if look is FACE_DOWN:
        back = tag("rect", x=-42, y=-62, width=84, height=124, rx=4, fill="#35578f")
        return joined(edge, back, tag("path", d="M0-44 28 0 0 44-28 0z", fill="none", stroke="#c9d8f2", stroke_width=3))
    ink = look.color.ink if look.color and not look.color.is_pale else INK
    if look.text:
        return joined(edge, _titled(look))
    if look.picture or look.symbol:
        return joined(edge, _illustrated(look, ink))
    if look.suit:
        corner = [
            text_at(look.sign, -26, -48, 30, 34, ink, font_weight="700"),
            text_at(look.suit, -26, -20, 28, fill=ink),
        ]
        return joined(edge, corner, text_at(look.suit, 12, 28, 68, fill=ink))
    is_numbered = look.sign.isdigit() and len(look.name) <= 12 and not look.details
    if look.name in RANKS or is_numbered:
        return joined(
            edge,
            text_at(RANKS.get(look.name, look.sign), 0, -12, 64, 80, ink, font_weight="700"),
            text_at(look.name, 0, 46, 20, _CARD_ROOM),
        )
    band = tag("rect", x=-43, y=-63, width=86, height=9, rx=3, fill=(look.color or _PLAIN).ink)
    if len(look.details) > _DETAILS_IN_A_LINE:
        return joined(edge, band, _paragraph(look.heading or look.name, -13, 72), _paragraph(look.details, 43, 38, 9))
    return joined(
        edge,
        band,
        _paragraph(look.heading or look.name),
        text_at(look.details, 0, 59, 8, _CARD_ROOM) if look.details else None,
    )


def _ribbons(notes: Sequence[Note], bottom: float, height: float) -> Content:
    """Draws each note on a ribbon across the foot of a piece. Many ribbons are thinner, so the top stays in sight."""
    height = min(height, 1.3 * bottom / len(notes))
    return [
        placed(
            0,
            bottom - (len(notes) - at - 0.5) * height,
            1,
            tag("rect", x=-49, y=-height / 2, width=98, height=height, rx=4, fill=color.ink, stroke=PAPER),
            _bold(note.words, 0, 0.8 * height, 94, color),
        )
        for at, note in enumerate(notes)
        for color in [note.color or _NOTE]
    ]


def printed_back(title: str) -> Markup:
    """Draws the back of a card on paper.

    It has a white margin and no edge, as the two sides are never quite in line.
    """
    panel = tag("rect", x=-41, y=-61, width=82, height=122, rx=4, fill="#35578f")
    diamond = tag("path", d="M0-52 34 0 0 52-34 0z", fill="none", stroke="#c9d8f2", stroke_width=2)
    return joined(panel, diamond, text_at(title, 0, 0, 11, 52, "#fff", font_weight="700"))


def _titled(look: Look) -> Content:
    """Draws a card with its name on a band, then any picture or symbol, and its text."""
    color = look.color or _PLAIN
    top = [
        tag("rect", x=-45, y=-65, width=90, height=24, rx=5, fill=color.ink),
        _bold(look.name, -53, 15, _CARD_ROOM, color),
    ]
    if not (look.picture or look.symbol):
        return [top, _paragraph(look.text, 13, 100, 14)]
    drawn = _image(look.picture, -16, 88, 44) if look.picture else placed(0, -18, 1, glyph(look.symbol, None, 38))
    return [top, drawn, _paragraph(look.text, 37, 58, 14)]


def _illustrated(look: Look, ink: str) -> Content:
    """Draws a card's picture or symbol, with its words below, or its rank and suit in the corner."""
    y, height = (14, 84) if look.suit else (-34, 58)
    drawn = _image(look.picture, y, 86, height) if look.picture else placed(0, y, 1, glyph(look.symbol, look.color, 52))
    if look.suit:
        return [drawn, text_at(look.sign + look.suit, -17, -50, 28, 52, ink, font_weight="700")]
    return [
        drawn,
        _paragraph(look.heading or look.name, 26, 54),
        text_at(look.details, 0, 60, 8, _CARD_ROOM) if look.details else None,
    ]


def _paragraph(text: str, y: float = 2, height: float = 102, largest: int = 22) -> Markup:
    """Draws text in a box on a card, in the largest type that fits. The browser breaks the lines."""
    longest_word = max(lettering.word_widths(text), default=0)
    for size in (each for each in _TYPE_SIZES if each <= largest):
        fits = lettering.line_count(text, _CARD_ROOM / size) * _LINE_HEIGHT * size <= height
        if fits and (size <= _SPLITS_WORDS or longest_word * size <= _CARD_ROOM):
            break
    lines = (tag("div", line or "\u00a0", dir="auto") for line in text.split("\n"))
    box = tag(
        "foreignObject",
        tag("div", lines, class_="card-text"),
        width=_CARD_ROOM * _MAGNIFIED,
        height=height * _MAGNIFIED,
        font_size=size * _MAGNIFIED,
        color=INK,
    )
    return placed(-_CARD_ROOM / 2, y - height / 2, 1 / _MAGNIFIED, box)


def is_wordy(look: Look) -> bool:
    """Returns whether a piece is a card whose words have to be read."""
    look = look.without_notes or look
    return look.shape is PieceShape.CARD and not look.suit and bool(look.text or len(look.name) > 12)


def reading(look: Look) -> str | None:
    """Returns the lines that the page shows when a card is held, as JSON. Other pieces have them only if marked."""
    is_read = look.shape is PieceShape.CARD or look.text or look.notes
    return json.dumps([look.caption, *look.reading]) if is_read else None


def standalone(look: Look, **attributes: str | None) -> Markup:
    """Draws a piece as a picture of its own."""
    if look.shape in (PieceShape.CARD, PieceShape.HIDDEN):
        kind = "card wordy" if is_wordy(look) else "card"
        return picture(100, 140, look.caption, card(look), class_=kind, **attributes)
    return picture(100, 100, look.caption, piece(look), class_="piece sided" if look.sides else "piece", **attributes)


def die(face: str, name: str = "", symbol: str = "", color: Color | None = None) -> Markup:
    color = color or COLORS.get(face)
    body = tag(
        "rect", x=-46, y=-46, width=92, height=92, rx=18, fill=color.ink if color else PAPER, stroke=INK, stroke_width=3
    )
    pips = [] if symbol else _PIPS.get(face, [])
    ink = INK if not color or color.is_pale else "#fff"
    marks = [tag("circle", cx=(pip % 3 - 1) * 24, cy=(pip // 3 - 1) * 24, r=8.5, fill=ink) for pip in pips]
    return picture(
        100,
        100,
        f"{name}: {face}" if name else face,
        body,
        marks or _bold(symbol or face, 0, 64 if symbol else 44, 78, color or _PLAIN),
        class_="die",
    )
