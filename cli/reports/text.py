"""Balance reports, in the terminal."""

from __future__ import annotations

from collections.abc import Mapping

from rich.console import JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally
from gdl.source import printable

from ..terminal.screen import Screen
from . import balance, comparison

_LONGEST_BAR = 40  # columns


def columns_of(*sides: JustifyMethod) -> RichTable:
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
    if advice := balance.advice(simulation):
        screen.say(advice)
    for topic in balance.topics(simulation):
        screen.say(f"\n{topic.title}", "bold")
        rows = columns_of("left", "right", "left")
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
    rows = columns_of("right", "right", "left")
    for bar in bars:
        length = round(_LONGEST_BAR * bar.games / most)
        rows.add_row(bar.label, f"{bar.games / simulation.tally.finished:.1%}", Text(block * length, "cyan"))
    screen.tabulate(rows)


def show_comparison(screen: Screen, columns: Mapping[str, Simulation]) -> None:
    for name, simulation in columns.items():
        screen.say(Text.assemble((printable(name), "bold"), f": {balance.summary(simulation)}"))
        for caution in balance.cautions(simulation):
            screen.say(f"  {caution}", "bold")
    screen.say("")
    for sentence in comparison.summary(columns):
        screen.say(printable(sentence))
    sides: list[JustifyMethod] = ["right"] * len(columns)
    rows = columns_of("left", *sides)
    rows.add_row()
    rows.add_row("", *(Text(printable(name), "bold") for name in columns))
    for title, lines in comparison.compared(columns).items():
        rows.add_row(Text(title, "bold"))
        for label, cells in lines.items():
            rows.add_row(Text(f"  {label}"), *(_cell(screen, cell) for cell in cells))
    screen.tabulate(rows)
    show_lengths(screen, {name: each.tally for name, each in columns.items()})
    screen.say("")
    for line in comparison.legend(columns):
        screen.say(line)


def show_lengths(screen: Screen, tallies: Mapping[str, Tally]) -> None:
    """Histograms side by side, on the same bars and to the same scale, under a heading."""
    if not (title := balance.histogram_title(tallies.values())):
        return
    screen.say(f"\n{title}", "bold")
    drawn = {name: tally for name, tally in tallies.items() if tally.finished}
    labels, shares = balance.lengths(list(drawn.values()))
    if not shares:
        return
    room = max(4, min(_LONGEST_BAR // 2, (screen.width - 12) // len(drawn) - 10))
    scale, block = room / max(map(max, shares)), "█" if screen.has_unicode else "#"
    sides: list[JustifyMethod] = ["left"] * len(drawn)
    rows = columns_of("right", *sides)
    rows.add_row("", *(Text(printable(name)) for name in drawn))
    for label, *row in zip(labels, *shares, strict=True):
        rows.add_row(label, *(Text.assemble(f"{each:6.1%} ", (block * round(each * scale), "cyan")) for each in row))
    screen.tabulate(rows)


def _cell(screen: Screen, cell: comparison.Cell | None) -> Text:
    if not cell:
        return Text("-", "dim")
    aside = cell.change or f"±{cell.row.number(cell.row.estimate.margin)}".replace("%", "")
    style = "bold" if cell.is_significant else "dim"
    if not screen.has_unicode:
        aside = aside.replace("±", "+/-")
    return Text.assemble(cell.row.value, " ", (f"({aside})", style))
