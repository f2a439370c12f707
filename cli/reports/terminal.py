"""Lays out a report's blocks as lines of text, with Rich."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from attrs import evolve, frozen
from rich.console import Console, JustifyMethod
from rich.table import Table as Grid
from rich.text import Text

from gdl.model.topology import letters
from gdl.source import printable

from ..terminal.screen import Screen
from . import document as d

_STYLES = {d.Tone.PLAIN: "", d.Tone.ASIDE: "dim", d.Tone.ADVICE: "", d.Tone.CAUTION: "bold"}
_INDENT = 2  # columns, for what is under a heading
_WIDEST_PROSE = 110
_UNLIMITED = 10_000  # columns, for a line that is not to be wrapped
_LONGEST_LABEL = 44
_LONGEST_BAR = 40
_WARM = 1 / 3  # a square of a heat map is colored if it is further than this from the usual


def show(screen: Screen, *blocks: d.Block) -> None:
    screen.lines(list(_Layout(screen.width, screen.is_terminal, screen.has_unicode).blocks(blocks)))


def show_document(screen: Screen, document: d.Document) -> None:
    show(screen, d.Paragraph(document.title, d.Tone.CAUTION), *document.blocks)


def plain_lines(blocks: Sequence[d.Block]) -> list[str]:
    """Return the lines for a file: they have no color, and none is wrapped."""
    return [line.plain.rstrip() for line in _Layout(_UNLIMITED, False, True).blocks(blocks)]


def _text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


@frozen
class _Layout:
    """A terminal wraps everything but verbatim text. In a pipe, only the prose under a heading is wrapped."""

    width: int
    is_terminal: bool
    has_unicode: bool
    indent: int = 0

    def blocks(self, blocks: Iterable[d.Block]) -> Iterator[Text]:
        for block in blocks:
            yield from self._block(block)

    def _block(self, block: d.Block) -> Iterator[Text]:
        match block:
            case d.Section(title, blocks):
                yield Text()
                yield from self._wrapped(_text(title, "bold"), self._room)
                yield from evolve(self, indent=self.indent + _INDENT).blocks(blocks)
            case d.Paragraph(text, tone):
                yield from self._wrapped(_text(text, _STYLES[tone]), self._prose_room)
            case d.Lines(lines):
                for line in lines:
                    yield from self._wrapped(_text(line), self._room)
            case d.Verbatim(lines):
                yield from map(_text, lines)
            case d.Bullets(items):
                for item in items:
                    yield from self._wrapped(_text(item), self._prose_room, bullet="- ")
            case d.Definitions(entries):
                yield from self.blocks(d.Section(term, [d.Paragraph(text)]) for term, text in entries.items())
            case d.Table():
                yield from self._table(block)
            case d.Intervals(rows):
                cells = [[_text(row.label), Text(row.value), Text(f"({row.range})", "dim")] for row in rows]
                yield from self._columns(["left", "right", "left"], cells)
            case d.BarChart():
                yield from self._bar_chart(block)
            case d.HeatMap():
                board = _heat_map(block)
                if max(line.cell_len for line in board) <= self.width:
                    yield from (*board, *self._block(d.Paragraph(block.legend, d.Tone.ASIDE)))
                else:
                    yield from self.blocks(block.fallback)
            case d.Details(pointer=pointer):
                if pointer:
                    yield from (Text(), *self._block(d.Paragraph(pointer)))
            case _:
                assert_never(block)

    @property
    def _room(self) -> int:
        return self.width if self.is_terminal else _UNLIMITED

    @property
    def _prose_room(self) -> int:
        return min(self.width, _WIDEST_PROSE) if self.indent else self._room

    def _wrapped(self, text: Text, width: int, bullet: str = "") -> Iterator[Text]:
        first = " " * self.indent + bullet
        for place, line in enumerate(text.wrap(_console(width), max(width - len(first), 10))):
            yield Text.assemble(" " * len(first) if place else first, line)

    def _columns(self, sides: Sequence[JustifyMethod], rows: Iterable[Sequence[Text]]) -> Iterator[Text]:
        grid = Grid(box=None, show_header=False, padding=(0, 0, 0, _INDENT))
        for side in sides:
            grid.add_column(justify=side, overflow="fold")
        for row in rows:
            grid.add_row(*row)
        for segments in _console(self._room).render_lines(grid, pad=False):
            yield Text.assemble(*((segment.text, segment.style or "") for segment in segments))

    def _table(self, table: d.Table) -> Iterator[Text]:
        """Lay out a table. If that takes more than a line for each row, every remark goes under its value."""
        lines = list(self._rows(table, before_remark=" "))
        yield from lines if len(lines) <= len(table.rows) + 1 else self._rows(table, before_remark="\n")

    def _rows(self, table: d.Table, before_remark: str) -> Iterator[Text]:
        indent = " " * _INDENT if any(isinstance(row, d.Subheading) for row in table.rows) else ""
        rows = [[_text(heading, "dim") for heading in table.headings]] if any(table.headings) else []
        for row in table.rows:
            if isinstance(row, d.Subheading):
                rows.append([_text(row.text, "bold")])
                continue
            style = "bold" if row.is_marked else ""
            is_long = table.is_numeric and len(row.label) > _LONGEST_LABEL
            label = f"{row.label[: _LONGEST_LABEL - 3]}..." if is_long else row.label
            rows.append([_text(indent + label, style), *(self._cell(cell, style, before_remark) for cell in row.cells)])
        sides: list[JustifyMethod] = ["right" if table.is_numeric else "left"] * (len(table.headings) - 1)
        return self._columns(["left", *sides], rows)

    def _cell(self, cell: d.Cell, style: str, before_remark: str) -> Text:
        margin, remark = (each if self.has_unicode else each.replace("±", "+/-") for each in (cell.margin, cell.remark))
        text = _text(f"{cell.text} {margin}" if margin else cell.text, style)
        return text.append(f"{before_remark}({remark})", "bold" if cell.is_marked else "dim") if remark else text

    def _bar_chart(self, chart: d.BarChart) -> Iterator[Text]:
        most = _LONGEST_BAR if len(chart.series) == 1 else _LONGEST_BAR // 2
        scale = max(4, min(most, (self.width - 12) // len(chart.series) - 10)) / chart.longest
        block = "█" if self.has_unicode else "#"
        rows = [[Text(), *map(_text, chart.series)]] if any(chart.series) else []
        for label, *shares in zip(chart.labels, *chart.series.values(), strict=True):
            bars = (Text.assemble(f"{share:6.1%} ", (block * round(share * scale), "cyan")) for share in shares)
            rows.append([_text(label), *bars])
        sides: list[JustifyMethod] = ["left"] * len(chart.series)
        return self._columns(["right", *sides], rows)


def _console(width: int) -> Console:
    """Return a console that is used only to measure and wrap."""
    return Console(file=io.StringIO(), width=width, height=_UNLIMITED)


def _heat_map(heat: d.HeatMap) -> list[Text]:
    """Draw the board with a figure on each square. If it has no coordinates, each square's name precedes its figure."""
    geometry, placed = heat.geometry, {}
    for square, cell in geometry.cells.items():
        spot = heat.spots.get(square)
        figure = Text(spot.text, _color(spot.warmth)) if spot else Text(".", "dim")
        name = "" if geometry.has_coordinates else f"{geometry.topology.name(square)}:"
        placed[cell] = Text.assemble(_text(name, "dim"), figure, "*" if spot and spot.is_marked else " ")
    width = max((each.cell_len for each in placed.values()), default=0) + 1
    lines = []
    for row, number in reversed(list(enumerate(geometry.rows))):
        line = Text(f"{number:>4} " if geometry.has_coordinates else " ")
        line.append(" " * (row * width // 2 if geometry.is_hex else 0))
        for column in range(len(geometry.columns)):
            shown = placed.get((column, row), Text())
            line.append(" " * (width - shown.cell_len)).append(shown)
        lines.append(line)
    if geometry.has_coordinates:
        lines.append(Text("    " + "".join(letters(column).rjust(width) for column in geometry.columns)))
    return lines


def _color(warmth: float) -> str:
    if abs(warmth) < _WARM:
        return ""
    strength = "bold reverse " if abs(warmth) > 2 * _WARM else ""
    return strength + ("red" if warmth > 0 else "blue")
