"""The report of `gdl compare`: several simulations side by side, each compared with the first, game for game."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from gdl.diagnostics import listed
from gdl.interpreter.studies.estimates import FEW, Estimate
from gdl.interpreter.studies.pairing import Measure
from gdl.interpreter.studies.simulating import Simulation

from . import balance, simulation
from .balance import Statistic, Topic
from .document import Block, Cell, Details, Document, Lines, Row, Section, Subheading, Table, Tone, paragraphs

_LEGEND = "Each difference is from the first column, with its 95% interval; * marks one that is not likely to be luck."
_SEATS_DIFFER = "Win shares are not compared between different numbers of players, since an even share is not the same."

_MOST_CHANGES = 4  # in a sentence
# The wording of a change in each topic, in the order in which changes are told.
_PHRASES = {
    Topic.LENGTH: "games last {new} {label} instead of {old}",
    Topic.WINS: "the {label} player wins {new} instead of {old}",
    Topic.WINS_BY_BOT: "bot {label} wins {new} instead of {old}",
    Topic.FIGURES: '"{label}" is {new} instead of {old}',
    Topic.ENDINGS: '{new} of games end by "{label}" instead of {old}',
    Topic.SCORES: "the {label} player scores {new} instead of {old}",
    Topic.SCORES_BY_BOT: "bot {label} scores {new} instead of {old}",
    Topic.STOPS: '{new} of games are stopped by "{label}" instead of {old}',
    Topic.CHOICES: '"{label}" comes to {new} a game instead of {old}',
}
_OWN_PHRASES = {
    Measure.UNFINISHED: "{new} of games are unfinished instead of {old}",
    Measure.NO_WINNER: "nobody wins {new} of games instead of {old}",
}
_LAST_IN_TOPIC = (Measure.NO_WINNER, Measure.IDLE)


@frozen
class Compared:
    statistic: Statistic
    difference: Estimate | None  # from the first column

    @property
    def is_significant(self) -> bool:
        return self.difference is not None and self.difference.excludes_zero


Rows = dict[str, list[Compared | None]]  # by label; None stands for a seat or an action that a column's game lacks


def compared(columns: Mapping[str, Simulation]) -> dict[Topic, Rows]:
    """Return the rows of each topic. A row has an entry for each simulation."""
    topics: dict[Topic, Rows] = {}
    tallies = [each.tally for each in columns.values()]
    for column, played in enumerate(columns.values()):
        for group in balance.groups(played, tallies):
            for each in group.statistics:
                row = topics.setdefault(group.topic, {}).setdefault(each.label, [None] * len(columns))
                is_comparable = played.tally.players == tallies[0].players or not each.is_seat_share
                row[column] = Compared(each, _difference(each, row[0].statistic) if row[0] and is_comparable else None)
    # A later column may have added seats or actions after the rows that belong last.
    return {topic: dict(sorted(rows.items(), key=lambda row: _goes_last(row[1]))) for topic, rows in topics.items()}


def _goes_last(row: list[Compared | None]) -> bool:
    return any(each and each.statistic.series.measure in _LAST_IN_TOPIC for each in row)


def _difference(other: Statistic, first: Statistic) -> Estimate:
    difference = other.estimate.minus(first.estimate, other.series.correlation(first.series))
    if not other.is_share:
        return difference
    # A continuity correction: shares move by whole games, which would otherwise earn too many stars in a few of them.
    games = min(int(each.series.games.sum()) for each in (other, first))
    return difference.widened(1 / games)


def summary(columns: Mapping[str, Simulation]) -> list[str]:
    """Return a sentence on what changed in each column after the first, allowing for the number of rows compared."""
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


def _changes(topics: Mapping[Topic, Rows], column: int) -> list[str]:
    """Describe the largest sure change in each topic.

    How games stopped mostly repeats how they ended, so it is left out if the endings changed.
    """
    later = [each for rows in topics.values() for row in rows.values() for each in row[1:]]
    looked_at = sum(bool(each and each.difference) for each in later)
    changes = {}
    for topic, phrase in _PHRASES.items():
        sure = []
        for label, row in topics.get(topic, {}).items():
            first, other = row[0], row[column]
            if first and other and other.difference and other.difference.among(looked_at).excludes_zero:
                old, new = first.statistic, other.statistic
                before, after = old.estimate.value, new.estimate.value
                size = abs(after - before) / (1 if new.is_share else max(abs(before), abs(after)))
                words = _OWN_PHRASES.get(new.series.measure, phrase)
                sure.append((size, words.format(label=label, old=old.value, new=new.value)))
        if sure and not (topic is Topic.STOPS and Topic.ENDINGS in changes):
            changes[topic] = max(sure)[1]
    return list(changes.values())


def _notes(columns: Mapping[str, Simulation]) -> list[str]:
    """Say what was left uncompared, and why."""
    return [_SEATS_DIFFER] if len({each.tally.players for each in columns.values()}) > 1 else []


def report(columns: Mapping[str, Simulation]) -> Document:
    blocks: list[Block] = []
    for name, played in columns.items():
        blocks.append(Lines([f"{name}: {balance.summary(played)}"]))
        blocks += paragraphs(*balance.cautions(played), tone=Tone.CAUTION)
    blocks += paragraphs(*dict.fromkeys(map(balance.advice, columns.values())), tone=Tone.ADVICE)
    rows: list[Row | Subheading] = []
    for topic, own in compared(columns).items():
        rows += [Subheading(topic), *(Row(label, list(map(_cell, row))) for label, row in own.items())]
    legend = paragraphs(_LEGEND, *_notes(columns), tone=Tone.ASIDE)
    tallies = [each.tally for each in columns.values()]
    blocks += [
        Section("What changed", [Lines(summary(columns))]),
        Section("Side by side", [Table(["", *columns], rows), *legend]),
        *balance.histogram_section(columns),
        *(Details(name, simulation.sections(played, tallies), is_open=True) for name, played in columns.items()),
    ]
    return Document(" / ".join(dict.fromkeys(each.experiment.game.title for each in columns.values())), blocks)


def _cell(entry: Compared | None) -> Cell:
    """Return the value, with its difference from the first column if it has one, and otherwise with its own margin."""
    if not entry:
        return Cell("-")
    statistic, difference = entry.statistic, entry.difference
    if not difference:
        return Cell(statistic.value, remark=statistic.margin)
    star = "*" if entry.is_significant else ""
    change = f"{statistic.points(difference.value, sign='+')} ±{statistic.points(difference.margin)}{star}"
    return Cell(statistic.value, remark=change, is_marked=entry.is_significant)


def as_json(columns: Mapping[str, Simulation]) -> dict[str, Any]:
    topics = compared(columns)
    tallies, written = [each.tally for each in columns.values()], []
    for column, (name, played) in enumerate(columns.items()):
        differences = {topic: _differences(rows, column) for topic, rows in topics.items()} if column else {}
        written.append({"name": name, **simulation.as_json(played, tallies), "differences": differences})
    return {"columns": written, "notes": _notes(columns), "summary": summary(columns)}


def _differences(rows: Rows, column: int) -> dict[str, Any]:
    entries = {label: row[column] for label, row in rows.items()}
    return {
        label: simulation.estimate_json(each.difference) for label, each in entries.items() if each and each.difference
    }
