"""Several simulations side by side, each against the first, game for game."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from gdl.diagnostics import listed
from gdl.interpreter.studies.estimates import FEW, Estimate
from gdl.interpreter.studies.simulating import Simulation

from . import balance
from .balance import Row

_LEGEND = "Each difference is from the first column, with its 95% interval; * marks one that is not likely to be luck."
_SEATS_DIFFER = "Win shares are not compared between different numbers of players, since an even share is not the same."

_MOST_CHANGES = 4  # in a sentence
# How a change in each topic is put, in the order in which they are told.
_PHRASES = {
    balance.LENGTH: "games last {new} {label} instead of {old}",
    balance.WINS: "the {label} player wins {new} instead of {old}",
    balance.WINS_BY_BOT: "bot {label} wins {new} instead of {old}",
    balance.FIGURES: '"{label}" is {new} instead of {old}',
    balance.ENDINGS: '{new} of games end by "{label}" instead of {old}',
    balance.SCORES: "the {label} player scores {new} instead of {old}",
    balance.SCORES_BY_BOT: "bot {label} scores {new} instead of {old}",
    balance.STOPS: '{new} of games are stopped by "{label}" instead of {old}',
    balance.CHOICES: '"{label}" comes to {new} a game instead of {old}',
}
_OWN_PHRASES = {
    (balance.LENGTH, balance.UNFINISHED): "{new} of games are unfinished instead of {old}",
    (balance.WINS, balance.NOBODY): "nobody wins {new} of games instead of {old}",
}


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
    tallies = [each.tally for each in columns.values()]
    players = tallies[0].players
    for column, simulation in enumerate(columns.values()):
        for topic in balance.topics(simulation, tallies):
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


def summary(columns: Mapping[str, Simulation]) -> list[str]:
    """For each column after the first, a sentence on what changed. It allows for how many lines were compared."""
    topics, (first, *others) = compared(columns), columns
    sentences = []
    for column, name in enumerate(others, 1):
        if min(columns[each].tally.games for each in (first, name)) < FEW:
            sentences.append(f"These are too few games to tell {name} from {first}.")
        elif changes := _changes(topics, column):
            sentences.append(f"With {name}, against {first}, {listed(changes[:_MOST_CHANGES])}.")
        else:
            sentences.append(f"Between {first} and {name}, nothing changed that these games can tell from luck.")
    return sentences


def _changes(topics: Mapping[str, Lines], column: int) -> list[str]:
    """The largest sure change in each topic. Stops mostly repeat endings, so they are told only in their place."""
    looked_at = sum(bool(cell and cell.difference) for lines in topics.values() for cell in _later_cells(lines))
    changes = {}
    for title, phrase in _PHRASES.items():
        sure = []
        for label, cells in topics.get(title, {}).items():
            old, new = cells[0], cells[column]
            if old and new and new.difference and new.difference.among(looked_at).excludes_zero:
                before, after = old.row.estimate.value, new.row.estimate.value
                size = abs(after - before) / (1 if new.row.is_share else max(abs(before), abs(after)))
                words = _OWN_PHRASES.get((title, label), phrase)
                sure.append((size, words.format(label=label, old=old.row.value, new=new.row.value)))
        if sure and not (title == balance.STOPS and balance.ENDINGS in changes):
            changes[title] = max(sure)[1]
    return list(changes.values())


def _later_cells(lines: Lines) -> list[Cell | None]:
    return [cell for cells in lines.values() for cell in cells[1:]]


def notes(columns: Mapping[str, Simulation]) -> list[str]:
    """What was left uncompared, and why."""
    return [_SEATS_DIFFER] if len({each.tally.players for each in columns.values()}) > 1 else []


def legend(columns: Mapping[str, Simulation]) -> list[str]:
    advice = dict.fromkeys(filter(None, map(balance.advice, columns.values())))
    return [_LEGEND, *notes(columns), *advice]
