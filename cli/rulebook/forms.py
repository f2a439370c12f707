"""A rulebook's sections as plain text, or as HTML."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Iterable, Iterator

from markupsafe import Markup

from gdl.model.topology import letters
from gdl.source import printable

from ..display.markup import Content, joined, tag
from ..display.pictures import boards
from ..display.wording import spoken
from .document import Paragraph, Picture, Section

_WIDEST_DIAGRAM = 12  # columns


def as_text(sections: Iterable[Section], width: int) -> str:
    def wrapped(text: str, indent: str) -> list[str]:
        room = max(width, len(indent) + 20)
        return textwrap.wrap(printable(text), room, initial_indent=indent, subsequent_indent=" " * len(indent))

    def lines(paragraph: Paragraph, depth: int) -> Iterator[str]:
        margin = "  " * depth
        yield from wrapped(paragraph.text, f"{margin}- " if depth else "")
        room = min(max((len(name) for name, _ in paragraph.table), default=0), width // 2)
        for name, value in paragraph.table:
            *above, last = textwrap.wrap(printable(name), room) or [""]
            yield from (f"{margin}    {each}" for each in above)
            yield from wrapped(value, f"{margin}    {last:<{room}}  ")
        for inner in paragraph.under:
            yield from lines(inner, depth + 1)
        yield from _diagrams(paragraph.pictures, width)

    blocks = []
    for index, section in enumerate(sections):
        title = printable(section.title)
        blocks.append(f"{title}\n{('-' if index else '=') * min(len(title), width)}")
        blocks += ("\n".join(lines(paragraph, 0)) for paragraph in section.paragraphs)
    return "\n\n".join(blocks)


def _diagrams(pictures: tuple[Picture, ...], width: int) -> Iterator[str]:
    """Draws small grids in characters, side by side if there is room, with a key.

    Other boards are left to the words.
    """
    grids = [each for each in pictures if _is_a_small_grid(each)]
    squares = [square for each in grids for square in each.board.squares.values()]
    key = _marks(sorted({look.name for square in squares for look in [*square.pieces, *square.tokens][-1:]}))
    drawn = [_diagram(each, key) for each in grids]
    room = max((len(line) for each in drawn for line in each), default=0) + 4
    across = max(1, (width - 4) // room)
    for start in range(0, len(drawn), across):
        yield ""
        for row in itertools.zip_longest(*drawn[start : start + across], fillvalue=""):
            yield printable("    " + "".join(line.ljust(room) for line in row)).rstrip()
    meanings = "; ".join(f"{mark}: {name}" for name, mark in key.items() if mark != name)
    yield from textwrap.wrap(printable(meanings), max(width, 24), initial_indent="    ", subsequent_indent="    ")


def _is_a_small_grid(picture: Picture) -> bool:
    board = picture.board.component
    return not board.track and not board.topology.names and board.topology.shape.width <= _WIDEST_DIAGRAM


def _diagram(picture: Picture, key: dict[str, str]) -> list[str]:
    shape, squares = picture.board.component.topology.shape, picture.board.squares

    def cell(column: int, row: int) -> str:
        at = shape.at(column, row)
        if at is None or at not in squares:
            return ""
        standing = [*squares[at].pieces, *squares[at].tokens]
        return key[standing[-1].name] if standing else "."

    columns = range(1, shape.width + 1)
    rows = [
        f"{row:>2} " + "".join(f"{cell(column, row):<3}" for column in columns) for row in range(shape.height, 0, -1)
    ]
    return [picture.caption, *rows, "   " + "".join(f"{letters(column):<3}" for column in columns)]


def _marks(names: list[str]) -> dict[str, str]:
    """Gives each piece one or two letters that no other has.

    The names are taken in order, so that a king gets its k.
    """
    key: dict[str, str] = {}
    for name in names:
        *before, last = name.split() or ["?"]
        first = before[-1][0].upper() if before else ""
        tried = [name] if len(name) <= 2 else [first + letter for letter in last]
        key[name] = next((each for each in tried if each not in key.values()), str(len(key) + 1))
    return key


def as_html(sections: Iterable[Section]) -> Markup:
    def beneath(paragraph: Paragraph) -> Iterator[Content]:
        if paragraph.table:
            heading, *rows = paragraph.table
            cells = [[tag("th", each) for each in heading], *([tag("td", each) for each in row] for row in rows)]
            yield tag("table", (tag("tr", row) for row in cells))
        if paragraph.under:
            yield tag("ul", (tag("li", each.text, beneath(each)) for each in paragraph.under))
        for picture in paragraph.pictures:
            drawing = boards.board(picture.board, spoken(picture.board.component.name), class_="example")
            yield tag("figure", drawing, tag("figcaption", picture.caption))

    def block(paragraph: Paragraph) -> Content:
        """An example is kept together, so that its pictures stay with its words."""
        contents = [tag("p", paragraph.text), beneath(paragraph)]
        return tag("div", contents, class_="illustrated") if paragraph.pictures else contents

    return joined([tag("h2", section.title), map(block, section.paragraphs)] for section in sections)
