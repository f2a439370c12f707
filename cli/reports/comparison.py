"""Several simulations side by side, each against the first, game for game."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from gdl.interpreter.studies.estimates import Estimate
from gdl.interpreter.studies.simulating import Simulation

from . import balance
from .balance import Row

_LEGEND = "Each difference is from the first column, with its 95% interval; * marks one that is not likely to be luck."
_SEATS_DIFFER = "Win shares are not compared between different numbers of players, since an even share is not the same."


@frozen
class Cell:
    row: Row
    difference: Estimate | None  # from the first column

    @property
    def is_significant(self) -> bool:
        return self.difference is not None and self.difference.excludes_zero

    @property
    def change(self) -> str:
        """The difference and its margin, as in '+1.20 ±0.40*'."""
        if not self.difference:
            return ""
        value = self.row.number(self.difference.value, signed=True)
        margin = self.row.number(self.difference.margin)
        star = "*" if self.is_significant else ""
        return f"{value} ±{margin}{star}".replace("%", "")


Lines = dict[str, list[Cell | None]]  # by label; a column has no cell for a seat or an action that it lacks


def compared(columns: Mapping[str, Simulation]) -> dict[str, Lines]:
    """The lines of each topic, by its title. A line has a cell for each simulation."""
    topics: dict[str, Lines] = {}
    players = next(iter(columns.values())).tally.players
    for column, simulation in enumerate(columns.values()):
        for topic in balance.topics(simulation):
            for row in topic.rows:
                lines = topics.setdefault(topic.title, {})
                cells = lines.setdefault(row.label, [None] * len(columns))
                first = cells[0]
                is_comparable = simulation.tally.players == players or not row.is_seat_share
                cells[column] = Cell(row, _difference(row, first.row) if first and is_comparable else None)
    # A later column may have added seats or actions after the rows that belong last.
    for lines in topics.values():
        for label in (balance.NOBODY, balance.NO_CHOICE):
            if label in lines:
                lines[label] = lines.pop(label)
    return topics


def _difference(row: Row, first: Row) -> Estimate:
    difference = row.estimate.minus(first.estimate, row.series.correlation(first.series))
    if not row.is_share:
        return difference
    # A continuity correction: shares move by whole games, which would otherwise earn too many stars in a few of them.
    games = min(int(each.series.games.sum()) for each in (row, first))
    return difference.widened(1 / games)


def notes(columns: Mapping[str, Simulation]) -> list[str]:
    """What was left uncompared, and why."""
    return [_SEATS_DIFFER] if len({each.tally.players for each in columns.values()}) > 1 else []


def legend(columns: Mapping[str, Simulation]) -> list[str]:
    return [_LEGEND, *notes(columns)]
