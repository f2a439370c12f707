"""The blocks that every report is made of. They hold plain text and numbers, and say nothing about layout."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence

from attrs import frozen

from gdl.interpreter.studies.estimates import Estimate

from ..display.geometry import Geometry


class Tone(enum.Enum):
    PLAIN = enum.auto()
    ASIDE = enum.auto()  # a footnote, which the reader may skip
    ADVICE = enum.auto()  # what the reader could do next
    CAUTION = enum.auto()  # what the reader must not miss


@frozen
class Paragraph:
    text: str
    tone: Tone = Tone.PLAIN


@frozen
class Lines:
    """Short items, such as the moves of a game. Each stays on one line when the output goes to a pipe."""

    lines: Sequence[str]


@frozen
class Verbatim:
    """Text that is never wrapped, because it is to be pasted or has marks under an excerpt."""

    lines: Sequence[str]


BLANK_LINE = Verbatim([""])


@frozen
class Bullets:
    items: Sequence[str]


@frozen
class Definitions:
    entries: Mapping[str, str]  # the text under each term or question


@frozen
class Cell:
    text: str
    margin: str = ""  # such as "±1.2"; a narrow page puts it under the text
    remark: str = ""  # set further apart than a margin: in brackets, or on a line of its own
    is_marked: bool = False  # the remark is emphasized


@frozen
class Row:
    label: str
    cells: Sequence[Cell]
    is_marked: bool = False


@frozen
class Subheading:
    """A row of a table that names the rows below it."""

    text: str


@frozen
class Table:
    headings: Sequence[str]  # the first is over the rows' labels
    rows: Sequence[Row | Subheading]
    is_numeric: bool = True  # if not, the cells are aligned left, and no label is cut short


@frozen
class Interval:
    """An estimate, with its value and its interval written out."""

    label: str
    estimate: Estimate
    value: str
    range: str


@frozen
class Intervals:
    rows: Sequence[Interval]
    has_one_scale: bool  # if so, a page draws each as a bar with whiskers


@frozen
class BarChart:
    """Shares from 0 to 1, as horizontal bars. Several series stand side by side, to the same scale."""

    title: str  # for screen readers
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]  # a share for each label, by the series' name; a lone series may have none
    longest: float  # the share that fills the chart's width


@frozen
class Spot:
    """One square of a heat map."""

    text: str
    warmth: float  # from -1 to 1, with the usual square at 0
    is_marked: bool


@frozen
class HeatMap:
    title: str  # for screen readers
    geometry: Geometry
    spots: Mapping[int, Spot]  # by square; a square with no figure is left out
    legend: str
    fallback: Sequence[Block]  # shown in a terminal that is too narrow for the board


@frozen
class Details:
    """Blocks that only a page has room for, under a summary that folds them. A terminal prints only the `pointer`."""

    summary: str
    blocks: Sequence[Block]
    is_open: bool = False
    pointer: str = ""


@frozen
class Section:
    title: str
    blocks: Sequence[Block]


Block = (
    Paragraph | Lines | Verbatim | Bullets | Definitions | Table | Intervals | BarChart | HeatMap | Details | Section
)


@frozen
class Document:
    title: str
    blocks: Sequence[Block]


def paragraphs(*texts: str, tone: Tone = Tone.PLAIN) -> list[Block]:
    """Return a paragraph for each text that is not empty."""
    return [Paragraph(text, tone) for text in texts if text]
