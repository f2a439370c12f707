"""What a rulebook is made of, before it is text or HTML."""

from __future__ import annotations

from attrs import evolve, frozen

from ..display.scene import BoardView
from ..display.wording import sentence


@frozen
class Picture:
    caption: str
    board: BoardView


@frozen
class Paragraph:
    text: str
    under: tuple[Paragraph, ...] = ()
    table: tuple[tuple[str, str], ...] = ()  # its first row is the heading
    pictures: tuple[Picture, ...] = ()
    is_term: bool = False  # it defines a word, so a summary can do without it

    @property
    def is_plain(self) -> bool:
        return not (self.under or self.table or self.pictures)

    @property
    def is_finished(self) -> bool:
        return self.text.rstrip('"”)').endswith((".", "!", "?", ":"))


@frozen
class Section:
    title: str
    paragraphs: tuple[Paragraph, ...]


def finished(paragraph: Paragraph) -> Paragraph:
    """Returns the paragraph and its points with their capitals and closing marks added."""
    mark = ":" if paragraph.under or paragraph.table else "."
    text = paragraph.text if paragraph.is_finished else paragraph.text + mark
    return evolve(paragraph, text=sentence(text), under=tuple(map(finished, paragraph.under)))


def headed(opening: str, points: list[Paragraph], link: str = ", ") -> list[Paragraph]:
    """Puts points under an opening. A single short point joins the opening's sentence, and no points give nothing."""
    if len(points) == 1 and points[0].is_plain:
        text = points[0].text
        if not text[:1].isupper() and not (link == ", " and text.startswith("if ")):
            return [Paragraph(f"{opening}{link}{text}")]
    return [Paragraph(opening, tuple(points))] if points else []
