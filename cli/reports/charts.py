"""Balance reports, as one page with charts."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally

from ..display.markup import Content, joined, page, tag
from . import balance, comparison
from .balance import Row, Topic

_STYLE = Path(__file__).with_name("report.css")
_WIDTH, _HEIGHT = 600, 170


def report(columns: Mapping[str, Simulation]) -> str:
    title = " / ".join(dict.fromkeys(each.experiment.game.title for each in columns.values()))
    tallies = [each.tally for each in columns.values()]
    sections = [_simulation(name if len(columns) > 1 else "", each, tallies) for name, each in columns.items()]
    side_by_side = _comparison(columns) if len(columns) > 1 else None
    return page(
        "report", title, _STYLE.read_text(encoding="utf-8"), tag("main", tag("h1", title), side_by_side, sections)
    )


def _simulation(name: str, simulation: Simulation, beside: list[Tally]) -> Content:
    advice = balance.advice(simulation)
    return [
        tag("h2", name) if name else None,
        tag("p", f"{balance.summary(simulation)}. Each whisker and range is a 95% interval."),
        (tag("p", caution, class_="caution") for caution in balance.cautions(simulation)),
        tag("p", advice, class_="caution") if advice and not name else None,
        (_topic(topic, simulation, beside) for topic in balance.topics(simulation, beside)),
    ]


def _topic(topic: Topic, simulation: Simulation, beside: list[Tally]) -> Markup:
    ends = [
        end
        for row in topic.rows
        for end in (row.estimate.low, row.estimate.value, row.estimate.high)
        if math.isfinite(end)
    ]
    low, high = min([0, *ends]), max([0, *ends])
    is_length = topic.title == balance.LENGTH
    has_bars = not is_length and len({row.is_share for row in topic.rows}) == 1
    rows = (
        tag(
            "tr",
            tag("th", row.label, scope="row"),
            tag("td", row.value),
            tag("td", row.interval, class_="aside"),
            tag("td", _bar(row, low, high) if has_bars else None, class_="chart"),
        )
        for row in topic.rows
    )
    chart = _histogram(simulation.tally, beside) if is_length else None
    return tag(
        "section", tag("h3", topic.title), tag("table", rows), chart, tag("p", topic.note) if topic.note else None
    )


def _bar(row: Row, low: float, high: float) -> Markup:
    def x(value: float) -> float:
        return 1 + 98 * (min(max(value, low), high) - low) / ((high - low) or 1)

    start, end = sorted((x(0), x(row.estimate.value)))
    left, right = x(row.estimate.low), x(row.estimate.high)
    whisker = tag("path", d=f"M{left:.2f} 3v10M{left:.2f} 8H{right:.2f}M{right:.2f} 3v10")
    bar = tag("rect", x=start, y=1, width=end - start, height=14)
    return tag("svg", bar, whisker, viewBox="0 0 100 16", preserveAspectRatio="none", aria_hidden="true")


def _histogram(tally: Tally, beside: list[Tally]) -> Markup | None:
    if not (bars := balance.histogram(tally, beside)):
        return None
    pitch = _WIDTH / max(len(bars), 6)
    most = max(bar.games / each.finished for each in beside for bar in balance.histogram(each, beside))
    shapes = []
    for place, bar in enumerate(bars):
        height = (_HEIGHT - 40) * bar.games / tally.finished / most
        middle = (place + 0.5) * pitch
        shapes += [
            tag("rect", x=place * pitch + 2.0, y=_HEIGHT - 20 - height, width=pitch - 4, height=height),
            tag("text", f"{bar.games / tally.finished:.1%}", x=middle, y=_HEIGHT - 25 - height),
            tag("text", bar.label, x=middle, y=_HEIGHT - 6),
        ]
    return tag(
        "svg",
        shapes,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        class_="histogram",
        role="img",
        aria_label=balance.histogram_title(beside),
    )


def _comparison(columns: Mapping[str, Simulation]) -> Markup:
    def shown(cell: comparison.Cell | None) -> Markup:
        if not cell:
            return tag("td", "-")
        return tag(
            "td",
            cell.row.value,
            tag("div", cell.change or cell.row.interval, class_="real" if cell.is_significant else "aside"),
        )

    rows = [tag("tr", tag("td"), (tag("th", name, scope="col") for name in columns))]
    for title, lines in comparison.compared(columns).items():
        rows.append(tag("tr", tag("th", tag("h3", title), colspan=len(columns) + 1)))
        rows += (tag("tr", tag("th", label, scope="row"), map(shown, cells)) for label, cells in lines.items())
    tallies = {name: each.tally for name, each in columns.items()}
    by_length = balance.histogram_title(tallies.values())
    legend = [tag("p", line) for line in comparison.legend(columns)]
    return joined(
        (tag("p", sentence) for sentence in comparison.summary(columns)),
        tag("section", tag("table", rows, class_="comparison"), legend),
        tag("section", tag("h3", by_length), lengths(tallies)) if by_length else None,
    )


def lengths(tallies: Mapping[str, Tally]) -> Markup:
    """Histograms side by side, on the same bars and to the same scale. They lie on their sides, to suit a phone."""
    drawn = {name: tally for name, tally in tallies.items() if tally.finished}
    labels, shares = balance.lengths(list(drawn.values()))
    most = max(map(max, shares), default=1)
    rows = [tag("tr", tag("td"), (tag("th", name, scope="col") for name in drawn))]
    for label, *row in zip(labels, *shares, strict=True):
        rows.append(tag("tr", tag("th", label, scope="row"), (filled(share, share / most) for share in row)))
    return tag("table", rows, class_="lengths")


def filled(share: float, length: float) -> Markup:
    """A cell with a percentage, over a bar whose length is from 0 to 1."""
    return tag("td", tag("div", f"{share:.1%}", style=f"background-size:{length:.0%} 100%"))
