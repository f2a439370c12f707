"""Writes a report's blocks as one HTML page, which needs no other file and reads well on a phone."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import assert_never

from markupsafe import Markup

from gdl.interpreter.studies.estimates import Estimate
from gdl.model.topology import letters

from ..display.markup import Content, page, tag
from ..display.pictures.layouts import MARGIN, layout
from . import document as d

_STYLE = Path(__file__).with_name("report.css")
_CLASSES = {d.Tone.PLAIN: None, d.Tone.ASIDE: "aside", d.Tone.ADVICE: "caution", d.Tone.CAUTION: "caution"}
_WARM, _COOL = (232, 120, 60), (90, 150, 225)  # distinct in any kind of color blindness, and pale enough for dark text
_SMALLEST_SQUARE = 26  # pixels; a board that would need smaller squares scrolls sideways
_LARGEST_SQUARE = 64


def as_html(document: d.Document) -> str:
    body = tag("main", tag("h1", document.title), _blocks(document.blocks))
    return page("report", document.title, _STYLE.read_text(encoding="utf-8"), body)


def _blocks(blocks: Iterable[d.Block]) -> Content:
    return map(_block, blocks)


def _block(block: d.Block) -> Content:
    match block:
        case d.Section(title, blocks):
            return tag("section", tag("h2", title), _blocks(blocks))
        case d.Paragraph(text, tone):
            return tag("p", text, class_=_CLASSES[tone])
        case d.Lines(lines):
            return (tag("p", line) for line in lines)
        case d.Verbatim(lines):
            return tag("pre", ([line, tag("br")] for line in lines))
        case d.Bullets(items):
            return tag("ul", (tag("li", item) for item in items))
        case d.Definitions(entries):
            return tag("section", tag("dl", ([tag("dt", term), tag("dd", text)] for term, text in entries.items())))
        case d.Table():
            return _table(block)
        case d.Intervals():
            return _intervals(block)
        case d.BarChart():
            return _bar_chart(block)
        case d.HeatMap():
            legend = f"{block.legend} Orange is above the usual, and blue below."
            return [_heat_map(block), tag("p", legend, class_="aside")]
        case d.Details(summary, blocks, is_open):
            return tag("details", tag("summary", summary), _blocks(blocks), open=is_open)
        case _:
            assert_never(block)


def _headings(headings: Iterable[str]) -> Markup:
    return tag("tr", (tag("th", heading, scope="col") for heading in headings))


def _row(label: str, *cells: Content, is_marked: bool = False) -> Markup:
    return tag("tr", tag("th", label, scope="row"), cells, class_="marked" if is_marked else None)


def _table(table: d.Table) -> Markup:
    rows = [_headings(table.headings)]
    for row in table.rows:
        if isinstance(row, d.Subheading):
            rows.append(tag("tr", tag("th", row.text, colspan=len(table.headings)), class_="subheading"))
        else:
            rows.append(_row(row.label, map(_cell, row.cells), is_marked=row.is_marked))
    return tag("table", rows, class_="ruled" if table.is_numeric else "ruled words")


def _cell(cell: d.Cell) -> Markup:
    margin = tag("span", " ", cell.margin, class_="margin") if cell.margin else None
    remark = tag("div", cell.remark, class_="real" if cell.is_marked else "aside") if cell.remark else None
    return tag("td", cell.text, margin, remark)


def _intervals(intervals: d.Intervals) -> Markup:
    estimates = [row.estimate for row in intervals.rows]
    ends = [0, *(end for each in estimates for end in (each.low, each.value, each.high) if math.isfinite(end))]
    rows = []
    for row in intervals.rows:
        bar = _whiskered_bar(row.estimate, min(ends), max(ends)) if intervals.has_one_scale else None
        interval = tag("td", f"({row.range})", class_="aside range")
        rows.append(_row(row.label, tag("td", row.value), interval, tag("td", bar, class_="chart")))
    return tag("table", rows)


def _whiskered_bar(estimate: Estimate, low: float, high: float) -> Markup:
    """Draw an estimate as a bar from 0, with whiskers for its interval, on an axis from `low` to `high`."""

    def x(value: float) -> float:
        return 1 + 98 * (min(max(value, low), high) - low) / ((high - low) or 1)

    start, end = sorted((x(0), x(estimate.value)))
    left, right = x(estimate.low), x(estimate.high)
    whisker = tag("path", d=f"M{left:.2f} 3v10M{left:.2f} 8H{right:.2f}M{right:.2f} 3v10")
    bar = tag("rect", x=start, y=1, width=end - start, height=14)
    return tag("svg", bar, whisker, viewBox="0 0 100 16", preserveAspectRatio="none", aria_hidden="true")


def _bar_chart(chart: d.BarChart) -> Markup:
    def bar(share: float) -> Markup:
        return tag("td", tag("div", f"{share:.1%}", style=f"background-size:{share / chart.longest:.0%} 100%"))

    rows = [_headings(["", *chart.series])] if any(chart.series) else []
    rows += (_row(label, map(bar, shares)) for label, *shares in zip(chart.labels, *chart.series.values(), strict=True))
    return tag("table", rows, class_="bars", aria_label=chart.title)


def _heat_map(heat: d.HeatMap) -> Markup:
    geometry, places = heat.geometry, layout(heat.geometry)
    shapes = []
    for square, (x, y) in places.centers.items():
        (width, height), spot = places.size(square), heat.spots.get(square)
        fill = _color(spot.warmth) if spot else "none"
        frame = {"x": x - width / 2 + 2, "y": y - height / 2 + 2, "width": width - 4.0, "height": height - 4.0}
        shapes.append(tag("rect", **frame, rx=45 if geometry.is_hex else 6, style=f"fill:{fill}"))
        if not geometry.has_coordinates:
            shapes.append(tag("text", geometry.topology.name(square), x=x, y=y - 20.0, class_="name"))
        if spot:
            below = 15.0 if geometry.has_coordinates else 32.0
            star, marked = ("*", "marked") if spot.is_marked else (None, None)
            shapes.append(tag("text", spot.text, star, x=x, y=y + below, class_=marked))
    if geometry.has_coordinates:
        for square, (column, row) in geometry.cells.items():
            x, y = places.centers[square]
            if row == 0:
                shapes.append(tag("text", letters(geometry.columns[column]), x=x, y=places.height - 6.0, class_="name"))
            if column == 0:
                shapes.append(tag("text", geometry.rows[row], x=x - 50.0 - MARGIN / 2, y=y + 10.0, class_="name"))
    across = places.width / 100
    size = f"min-width:{across * _SMALLEST_SQUARE:.0f}px;max-width:{across * _LARGEST_SQUARE:.0f}px"
    box = f"0 0 {places.width:g} {places.height:g}"
    return tag("div", tag("svg", shapes, viewBox=box, role="img", aria_label=heat.title, style=size), class_="heat")


def _color(warmth: float) -> str:
    mixed = (round(250 + (channel - 250) * abs(warmth)) for channel in (_WARM if warmth > 0 else _COOL))
    return f"rgb({','.join(map(str, mixed))})"
