"""What a rulebook is made of, before it is text or HTML."""

from __future__ import annotations

from attrs import frozen

from ..display.scene import BoardView

Table = tuple[tuple[str, str], ...]  # the first row is the heading


@frozen
class Picture:
    caption: str
    board: BoardView


@frozen
class Paragraph:
    text: str
    under: tuple[Paragraph, ...] = ()
    table: Table = ()
    pictures: tuple[Picture, ...] = ()
    is_term: bool = False  # it defines a word, so a summary can do without it


@frozen
class Section:
    title: str
    paragraphs: tuple[Paragraph, ...]
