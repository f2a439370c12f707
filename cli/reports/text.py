"""Balance reports, in the terminal."""

from __future__ import annotations

from collections.abc import Mapping

from rich.console import JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from gdl.interpreter.studies.simulating import Simulation
from gdl.source import printable

from ..terminal.screen import Screen
from . import balance, comparison

_LONGEST_BAR = 40  # columns


def _columns(*sides: JustifyMethod) -> RichTable:
    """Empty columns with no borders, each justified to the side given."""
    columns = RichTable(box=None, show_header=False, padding=(0, 0, 0, 2))
    for side in sides:
        columns.add_column(justify=side, overflow="fold")
    return columns


def show_simulation(screen: Screen, simulation: Simulation) -> None:
    screen.say(simulation.experiment.game.title, "bold")
    screen.say(f"{balance.summary(simulation)}, in {simulation.seconds:.1f} s. In brackets, 95% intervals.")
    for caution in balance.cautions(simulation):
        screen.say(caution, "bold")
    for topic in balance.topics(simulation):
        screen.say(f"\n{topic.title}", "bold")
        rows = _columns("left", "right", "left")
        for row in topic.rows:
            rows.add_row(Text(row.label), Text(row.value), Text(f"({row.interval})", "dim"))
        screen.tabulate(rows)
        if topic.note:
            screen.lines(screen.wrapped(Text(f"  {topic.note}"), screen.width))
        if topic.title == balance.LENGTH:
            _histogram(screen, simulation)


def _histogram(screen: Screen, simulation: Simulation) -> None:
    bars = balance.histogram(simulation.tally)
    most = max((bar.games for bar in bars), default=0)
    block = "█" if screen.has_unicode else "#"
    rows = _columns("right", "right", "left")
    for bar in bars:
        length = round(_LONGEST_BAR * bar.games / most)
        rows.add_row(bar.label, f"{bar.games / simulation.tally.finished:.1%}", Text(block * length, "cyan"))
    screen.tabulate(rows)


def show_comparison(screen: Screen, columns: Mapping[str, Simulation]) -> None:
    for name, simulation in columns.items():
        screen.say(Text.assemble((printable(name), "bold"), f": {balance.summary(simulation)}"))
        for caution in balance.cautions(simulation):
            screen.say(f"  {caution}", "bold")
    sides: list[JustifyMethod] = ["right"] * len(columns)
    rows = _columns("left", *sides)
    rows.add_row()
    rows.add_row("", *(Text(printable(name), "bold") for name in columns))
    for title, lines in comparison.compared(columns).items():
        rows.add_row(Text(title, "bold"))
        for label, cells in lines.items():
            rows.add_row(Text(f"  {label}"), *(_cell(screen, cell) for cell in cells))
    screen.tabulate(rows)
    screen.say("")
    for line in comparison.legend(columns):
        screen.say(line)


def _cell(screen: Screen, cell: comparison.Cell | None) -> Text:
    if not cell:
        return Text("-", "dim")
    aside = cell.change or f"±{cell.row.number(cell.row.estimate.margin)}".replace("%", "")
    style = "bold" if cell.is_significant else "dim"
    if not screen.has_unicode:
        aside = aside.replace("±", "+/-")
    return Text.assemble(cell.row.value, " ", (f"({aside})", style))
