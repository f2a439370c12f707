"""Balance reports, in the terminal."""

from __future__ import annotations

from collections.abc import Mapping

from rich.table import Table
from rich.text import Text

from gdl.interpreter.studies.simulating import Simulation
from gdl.source import printable

from ..terminal.screen import Screen
from . import balance, comparison

_BAR = 40  # columns


def _table(*justified: str) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for side in justified:
        table.add_column(justify="right" if side == "right" else "left", overflow="fold")
    return table


def show_simulation(screen: Screen, simulation: Simulation) -> None:
    screen.say(simulation.experiment.game.title, "bold")
    screen.say(f"{balance.summary(simulation)}, in {simulation.seconds:.1f} s. In brackets, 95% intervals.")
    for caution in balance.cautions(simulation):
        screen.say(caution, "bold")
    for group in balance.groups(simulation):
        screen.say(f"\n{group.title}", "bold")
        table = _table("left", "right", "left")
        for row in group.rows:
            table.add_row(Text(row.label), Text(row.value), Text(f"({row.interval})", "dim"))
        screen.table(table)
        if group.note:
            screen.lines(screen.wrapped(Text(f"  {group.note}"), screen.width))
        if group.title == "Length":
            _histogram(screen, simulation)


def _histogram(screen: Screen, simulation: Simulation) -> None:
    bars, table = balance.histogram(simulation.tally), _table("right", "right", "left")
    for label, many in bars:
        bar = ("█" if screen.fancy else "#") * round(_BAR * many / max(most for _, most in bars))
        table.add_row(label, f"{many / simulation.tally.finished:.1%}", Text(bar, "cyan"))
    screen.table(table)


def show_comparison(screen: Screen, columns: Mapping[str, Simulation]) -> None:
    for name, simulation in columns.items():
        screen.say(Text.assemble((printable(name), "bold"), f": {balance.summary(simulation)}"))
        for caution in balance.cautions(simulation):
            screen.say(f"  {caution}", "bold")
    table = _table("left", *["right"] * len(columns))
    table.add_row()
    table.add_row("", *(Text(printable(name), "bold") for name in columns))
    for title, lines in comparison.compared(columns).items():
        table.add_row(Text(title, "bold"))
        for label, cells in lines.items():
            table.add_row(Text(f"  {label}"), *(_cell(screen, cell) for cell in cells))
    screen.table(table)
    screen.say(f"\n{comparison.KEY}")


def _cell(screen: Screen, cell: comparison.Cell | None) -> Text:
    if not cell:
        return Text("-", "dim")
    aside = cell.change or f"±{cell.row.number(cell.row.estimate.margin)}".replace("%", "")
    style = "bold" if cell.difference and cell.difference.excludes_zero else "dim"
    return Text.assemble(cell.row.value, " ", (f"({aside if screen.fancy else aside.replace('±', '+/-')})", style))
