"""Several simulations side by side, each against the first."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from gdl.interpreter.studies.estimates import Estimate
from gdl.interpreter.studies.simulating import Simulation

from . import balance
from .balance import Row

KEY = "Each difference is from the first column, with its 95% interval; * marks one that is not likely to be luck."


@frozen
class Cell:
    row: Row
    difference: Estimate | None

    @property
    def change(self) -> str:
        if not self.difference:
            return ""
        value, margin = self.row.number(self.difference.value, signed=True), self.row.number(self.difference.margin)
        return f"{value} ±{margin}{'*' * self.difference.excludes_zero}".replace("%", "")


Lines = dict[str, list[Cell | None]]  # by label; a column has no cell for a seat or an action that it lacks


def compared(columns: Mapping[str, Simulation]) -> dict[str, Lines]:
    """By the title of each group."""
    table: dict[str, Lines] = {}
    for place, simulation in enumerate(columns.values()):
        for group in balance.groups(simulation):
            for row in group.rows:
                cells = table.setdefault(group.title, {}).setdefault(row.label, [None] * len(columns))
                cells[place] = Cell(row, row.estimate - cells[0].row.estimate if cells[0] else None)
    for lines in table.values():
        for label in lines.keys() & {"nobody", "turns with no choice"}:
            lines[label] = lines.pop(label)
    return table


def as_json(columns: Mapping[str, Simulation]) -> dict[str, Any]:
    table = compared(columns)

    def differences(place: int) -> dict[str, Any]:
        return {
            title: {
                label: balance.detailed(cell.difference)
                for label, cells in lines.items()
                if (cell := cells[place]) and cell.difference
            }
            for title, lines in table.items()
        }

    return {
        "columns": [
            {"name": name, **balance.as_json(simulation), "differences": differences(place) if place else {}}
            for place, (name, simulation) in enumerate(columns.items())
        ]
    }
