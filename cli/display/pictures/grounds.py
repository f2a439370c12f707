"""Draws a bare board: what its squares lie on, the lines between them, and their shapes."""

from __future__ import annotations

from collections.abc import Iterator

from markupsafe import Markup

from gdl.model.looks import BoardStyle
from gdl.model.topology import letters

from ..colors import Color
from ..geometry import Geometry
from ..markup import Content, tag
from .layouts import MARGIN, RIM, SQUARE, layout, row_spacing
from .pieces import FAINT, INK, PAPER, text_at

_HEXAGON = "M0-57.7 50-28.9V28.9L0 57.7-50 28.9V-28.9z"
_SHADED, _LINE = "#efe6d2", "#8d8470"
_WOOD, _DARK_WOOD, _PALE_WOOD, _LAND = "#e2bd7f", "#b58863", "#f3e0bb", "#e4ecdf"


def outline(geometry: Geometry, index: int, **attributes: str | float) -> Markup:
    """Draws the outline of a square's whole area, around the origin."""
    if geometry.is_hex:
        return tag("path", d=_HEXAGON, **attributes)
    width, height = map(float, layout(geometry).size(index))
    rounding = {BoardStyle.POINTS: 50, BoardStyle.PITS: 50, BoardStyle.CHECKERED: 0}.get(geometry.style)
    if rounding is None:
        rounding = 10 if geometry.is_track or geometry.is_map else 0
    return tag("rect", x=-width / 2, y=-height / 2, width=width, height=height, rx=rounding, **attributes)


def hangs_down(geometry: Geometry, index: int) -> bool:
    """Whether a spike has its base at the top of the board."""
    return 2 * geometry.cells[index][1] >= len(geometry.rows)


def ground(geometry: Geometry) -> Content:
    """Draws the background, which shows where there is no square."""
    places, margin = layout(geometry), MARGIN if geometry.has_coordinates else 0
    if geometry.style in (BoardStyle.POINTS, BoardStyle.PITS, BoardStyle.SPIKES):
        fill = _WOOD
    elif geometry.is_map or (geometry.links and not geometry.is_hex):
        fill = _LAND
    elif geometry.topology.holes and geometry.has_coordinates and not (geometry.is_hex or geometry.has_rims):
        fill = _LINE
    else:
        return _links(geometry)
    size = {"width": float(places.width - margin), "height": float(places.height - margin)}
    rounding = {_WOOD: 50 if geometry.style is BoardStyle.PITS else 12, _LAND: 12}.get(fill, 0)
    return [tag("rect", x=margin, rx=rounding, fill=fill, **size), _links(geometry)]


def _links(geometry: Geometry) -> Markup | None:
    if not geometry.links:
        return None
    centers = layout(geometry).centers
    lines = "".join("M{:g} {:g}L{:g} {:g}".format(*centers[one], *centers[other]) for one, other in geometry.links)
    stroke, width = (INK, 4) if geometry.style is BoardStyle.POINTS else (_LINE, 9)
    return tag("path", d=lines, stroke=stroke, stroke_width=width, stroke_linecap="square", class_="links")


def square(geometry: Geometry, index: int, tint: Color | None, strength: float) -> Iterator[Markup]:
    """Draws one square around the origin. A `tint` is laid over it, with `strength` as its opacity."""
    is_dark = geometry.is_dark(index)
    match geometry.style:
        case BoardStyle.POINTS:
            if tint:
                yield tag("circle", r=36, fill=tint.ink, fill_opacity=strength)
            if geometry.topology.paths is not None or geometry.is_track:
                yield tag("circle", r=12, fill=INK)
            return
        case BoardStyle.PITS:
            fill = _PALE_WOOD
        case BoardStyle.CHECKERED | BoardStyle.SPIKES:
            fill = _DARK_WOOD if is_dark and not tint else _PALE_WOOD
        case BoardStyle.SQUARES:
            is_shaded = is_dark and not tint and not geometry.is_map and (geometry.is_track or not geometry.links)
            fill = _SHADED if is_shaded else PAPER
    yield _shape(geometry, index, fill=fill, stroke=_LINE, stroke_width=1.5)
    if tint:
        yield _shape(geometry, index, fill=tint.ink, fill_opacity=strength)


def _shape(geometry: Geometry, index: int, **paint: str | float) -> Markup:
    height = layout(geometry).size(index)[1]
    if geometry.style is BoardStyle.PITS:
        return tag("rect", x=-45, y=9 - height / 2, width=90, height=height - 18.0, rx=45, **paint)
    if geometry.style is BoardStyle.SPIKES:
        base = -height / 2 if hangs_down(geometry, index) else height / 2
        return tag("path", d=f"M-48 {base:g}H48L0 {-0.8 * base:g}z", **paint)
    return outline(geometry, index, **paint)


def edges(geometry: Geometry) -> Content:
    if geometry.is_winding:
        return _walls(geometry)
    return list(_coordinates(geometry)) if geometry.has_coordinates and not geometry.is_honeycomb else None


def _coordinates(geometry: Geometry) -> Iterator[Markup]:
    """Draws the numbers of the rows, and the letters of the columns."""
    spacing, pad = row_spacing(geometry), RIM * geometry.has_rims
    for place, row in enumerate(geometry.rows):
        x = MARGIN / 2 - 2 + spacing.slant * place
        y = pad + spacing.top + (len(geometry.rows) - 1 - place) * spacing.pitch
        yield text_at(str(row), x, y, 30, 34, FAINT)
    bottom = layout(geometry).height - MARGIN / 2
    for place, column in enumerate(geometry.columns):
        yield text_at(letters(column), MARGIN + pad + (place + 0.5) * SQUARE, bottom, 30, fill=FAINT)


def _walls(geometry: Geometry) -> Markup:
    """Draws a wall below each row of a track, with a gap where the track turns."""
    places = layout(geometry)
    rows = int(places.height // SQUARE)
    if places.start is None:
        first = 1  # nothing lies below the bottom row
    else:
        first = 0
        rows -= 1
    walls = []
    for row in range(first, rows):
        left = 0 if row % 2 else SQUARE
        walls.append(f"M{left} {(rows - row) * SQUARE}h{places.width - SQUARE:g}")
    return tag("path", d="".join(walls), stroke=INK, stroke_width=5, stroke_linecap="round", fill="none")
