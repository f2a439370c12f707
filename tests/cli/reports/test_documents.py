"""The two renderers of a report's blocks."""

import io

import pytest
from support import load

from gdl.cli.display.geometry import Geometry
from gdl.cli.reports import document as d
from gdl.cli.reports.page import as_html
from gdl.cli.reports.terminal import plain_lines, show
from gdl.cli.terminal.screen import Screen
from gdl.interpreter.studies.estimates import Estimate

ODD = "<b>[red]x\x1b[2J"


def printed(block, width, is_terminal=False):
    file = io.StringIO()
    file.isatty = lambda: is_terminal
    show(Screen(file, width), block)
    return file.getvalue()


@pytest.mark.parametrize(
    "block",
    [
        d.Paragraph(ODD),
        d.Lines([ODD]),
        d.Verbatim([ODD]),
        d.Bullets([ODD]),
        d.Definitions({ODD: ODD}),
        d.Table([ODD, ODD], [d.Subheading(ODD), d.Row(ODD, [d.Cell(ODD)])]),
        d.Intervals([d.Interval(ODD, Estimate(1, 0, 2), "1", "0 to 2")], has_one_scale=True),
        d.BarChart(ODD, [ODD], {ODD: [0.5]}, longest=1),
        d.Details(ODD, [], pointer=ODD),
        d.Section(ODD, []),
    ],
    ids=lambda block: type(block).__name__,
)
def test_text_stays_text(block):
    text, page = "\n".join(plain_lines([block])), as_html(d.Document("Title", [block]))
    assert "<b>[red]x" in text and "\x1b" not in text
    assert "&lt;b&gt;[red]x" in page and "<b>" not in page and "\x1b" not in page


def test_a_table_that_is_too_wide_for_the_terminal_has_its_remarks_under_its_values(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    table = d.Table(["", "a", "b"], [d.Row("turns", [d.Cell("12.83", remark="+21.09 ±0.45*")] * 2)])
    assert printed(table, 80, is_terminal=True).splitlines()[1].split()[:3] == ["turns", "12.83", "(+21.09"]
    assert printed(table, 44, is_terminal=True).splitlines()[1].split() == ["turns", "12.83", "12.83"]


def test_a_heat_map_that_is_too_wide_gives_way_to_its_fallback():
    model = load("tic_tac_toe").model
    geometry = Geometry.of(model.components[0], model)
    heat = d.HeatMap("Squares", geometry, {4: d.Spot("71", 1, True)}, "Legend.", [d.Verbatim(["A table."])])
    assert "71*" in printed(heat, 80) and "A table." not in printed(heat, 80)
    assert printed(heat, 12) == "A table.\n"
