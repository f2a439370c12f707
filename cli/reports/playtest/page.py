"""A playtest's report, as one page that reads well on a phone."""

from __future__ import annotations

from pathlib import Path

from markupsafe import Markup

from gdl.interpreter.studies.playtest.verdicts import Ranking, Verdicts
from gdl.model.topology import letters

from ...display.markup import Content, page, tag
from ...display.pictures.layouts import MARGIN, layout
from .. import balance, charts
from . import answers, tables
from .findings import findings
from .heat import Heat, heat
from .phrases import NONE_STANDS_OUT, Results
from .tables import Table

_STYLE = Path(__file__).parents[1] / "report.css"
_MOST_LINES = 300  # of one family
_SHORT = 14  # lines; a longer table starts folded
_WARM, _COOL = (232, 120, 60), (90, 150, 225)  # apart in any kind of color blindness, and pale enough for dark text
_SMALLEST_SQUARE = 26  # pixels; a board that would need smaller ones scrolls sideways
_LARGEST_SQUARE = 64


def report(verdicts: Verdicts) -> str:
    playtest = verdicts.playtest
    title, found = playtest.sensible.experiment.game.title, findings(verdicts)
    questions = ([tag("dt", each.question), tag("dd", each.text)] for each in answers.answers(verdicts))
    listing = tag("ul", (tag("li", each.text) for each in found))
    tallies = {kind: each.tally for kind, each in tables.simulations(playtest).items()}
    by_length = balance.histogram_title(tallies.values())
    body = [
        tag("h1", title),
        tag("p", f"{answers.heading(verdicts)}.", class_="aside"),
        (tag("p", caution, class_="caution") for caution in answers.cautions(verdicts)),
        tag("section", tag("dl", questions)),
        _section("Findings", listing if found else tag("p", "Nothing stands out in these games.")),
        _titled(tables.side_by_side(playtest)),
        _section(by_length, charts.lengths(tallies)) if by_length else None,
        map(_titled, (tables.ladder(verdicts), tables.actions(verdicts), tables.handicaps(verdicts))),
        (_ranking(ranking, verdicts) for ranking in verdicts.rankings),
        _lead(tables.leader_wins(verdicts)),
        _section("How to read this", (tag("p", paragraph) for paragraph in answers.method(verdicts))),
    ]
    return page(
        "report", f"Playtest of {title}", _STYLE.read_text(encoding="utf-8"), tag("main", body, class_="playtest")
    )


def _section(title: str, *contents: Content) -> Markup:
    return tag("section", tag("h2", title), contents)


def _titled(table: Table) -> Markup | None:
    return _section(table.title, _table(table)) if table.lines else None


def _table(table: Table) -> Content:
    rows = [tag("tr", (tag("th", heading, scope="col") for heading in table.headings))]
    for line in table.lines:
        label, *cells = line.cells
        if line.is_heading:
            rows.append(tag("tr", tag("th", label, colspan=len(table.headings)), class_="heading"))
        else:
            marked = "marked" if line.is_marked else None
            rows.append(tag("tr", tag("th", label, scope="row"), map(_cell, cells), class_=marked))
    return [tag("table", rows), tag("p", table.note, class_="aside") if table.note else None]


def _cell(text: str) -> Markup:
    """On a narrow screen, the margin goes under its figure."""
    figure, sign, margin = text.partition(" ±")
    return tag("td", figure, tag("span", sign, margin, class_="margin") if sign else None)


def _ranking(ranking: Ranking, verdicts: Verdicts) -> Markup:
    words, model = Results.of(verdicts.playtest.yardstick), verdicts.playtest.sensible.experiment.game.model
    whole = tables.ranked(ranking, words, _MOST_LINES)
    folded = tag("details", tag("summary", f"A table of {len(whole.lines)}"), _table(whole))
    if board := heat(ranking, model, words):
        legend = tag("p", f"{board.legend} Orange is above the usual, and blue below.", class_="aside")
        return _section(whole.title, _board(board, whole.title), legend, folded)
    if len(whole.lines) <= _SHORT:
        return _section(whole.title, _table(whole))
    if not any(each.stands_out for each in ranking.standings):
        return _section(whole.title, tag("p", NONE_STANDS_OUT), folded)
    return _section(whole.title, _table(tables.ranked(ranking, words, _SHORT // 2 + 1)), folded)


def _board(board: Heat, name: str) -> Markup:
    geometry, places = board.geometry, layout(board.geometry)
    shapes = []
    for square, (x, y) in places.centers.items():
        (width, height), spot = places.size(square), board.spots.get(square)
        fill = _color(spot.warmth) if spot else "none"
        frame = {"x": x - width / 2 + 2, "y": y - height / 2 + 2, "width": width - 4.0, "height": height - 4.0}
        shapes.append(tag("rect", **frame, rx=45 if geometry.is_hex else 6, style=f"fill:{fill}"))
        if not geometry.has_coordinates:
            shapes.append(tag("text", geometry.topology.name(square), x=x, y=y - 20.0, class_="name"))
        if spot:
            below = 15.0 if geometry.has_coordinates else 32.0
            shapes.append(
                tag("text", spot.text, x=x, y=y + below, class_="marked" if spot.standing.stands_out else None)
            )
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
    return tag("div", tag("svg", shapes, viewBox=box, role="img", aria_label=name, style=size), class_="heat")


def _color(warmth: float) -> str:
    mixed = (round(250 + (channel - 250) * abs(warmth)) for channel in (_WARM if warmth > 0 else _COOL))
    return f"rgb({','.join(map(str, mixed))})"


def _lead(curve: dict[str, float]) -> Markup | None:
    if not curve:
        return None
    rows = (tag("tr", tag("th", stage, scope="row"), charts.filled(share, share)) for stage, share in curve.items())
    return _section(tables.LEAD_TITLE, tag("table", rows, class_="lengths"), tag("p", tables.LEAD_NOTE, class_="aside"))
