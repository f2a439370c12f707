"""Sums over any number of games, in a space that does not grow with the games."""

from __future__ import annotations

import enum
import functools
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from attrs import Factory, define, frozen

from gdl.model import Model
from gdl.model.types import NONE, TRUTH

from ..engines.protocol import CHOSEN, ENDING, FIRST, SCORES, STATUS, STOPPED_BY, TURNS, WINNERS, Matrix, Status, Vector
from .estimates import TAIL, Estimate, Sample
from .pairing import Groups, Measure

_WHOLE_WIN = 232_792_560  # every number of winners up to 20 divides it


class Unit(enum.StrEnum):
    """What the length of a game is counted in."""

    TURNS = "turns"
    CHOICES = "choices"  # those of all the players together

    @property
    def singular(self) -> str:
        return self.removesuffix("s")


@define
class Choices:
    """Samples, with a value for each game, of how often each action was offered and taken, and of idle turns."""

    offered: dict[str, Sample] = Factory(dict)
    taken: dict[str, Sample] = Factory(dict)
    idle: Sample = Sample()

    def add(self, other: Choices) -> None:
        for mine, theirs in ((self.offered, other.offered), (self.taken, other.taken)):
            mine.update({name: mine.get(name, Sample()) + sample for name, sample in theirs.items()})
        self.idle += other.idle

    def per_game(self, counts: dict[str, Sample], name: str) -> Estimate:
        found = counts.get(name, Sample())
        return Sample(self.idle.count, found.total, found.squares).mean()


class ChoiceLog:
    """The choices of one game, as it is played."""

    def __init__(self) -> None:
        self._offered = Counter[str]()
        self._taken = Counter[str]()
        self._busy: set[int] = set()  # the turns that held a real choice

    def note(self, turn: int, offered: list[str], taken: str) -> None:
        """Count one choice. `offered` has the name of each option's action."""
        self._offered.update(set(offered))
        self._taken[taken] += 1
        if turn and len(offered) > 1:
            self._busy.add(turn)

    def summary(self, turns: int) -> Choices:
        """Return the counts of a game that has ended after so many turns."""
        return Choices(
            offered={name: Sample.of([(times, 1)]) for name, times in self._offered.items()},
            taken={name: Sample.of([(times, 1)]) for name, times in self._taken.items()},
            idle=Sample.of([(turns - len(self._busy), 1)]),
        )


@define
class Tally:
    """The sums over some games. From `turn_counts` on, they count only the games that finished.

    A place is a seat counted from whoever took the first turn.
    """

    players: int
    games: int = 0
    failed: int = 0
    turn_counts: Counter[int] = Factory(Counter)  # how many games had each number of turns
    choice_counts: Counter[int] = Factory(Counter)  # and each number of choices
    by_place: Counter[int] = Factory(Counter)  # how often each set of places won
    by_bot: Counter[int] = Factory(Counter)  # likewise, for the bots, which change seats from game to game
    endings: Counter[int] = Factory(Counter)
    stops: Counter[int] = Factory(Counter)  # by their index in `Lowered.stops`
    columns: dict[int, Sample] = Factory(dict)  # each place's score, then the file's figures where they apply
    bot_scores: dict[int, Sample] = Factory(dict)
    choices: Choices = Factory(Choices)
    groups: Groups = Factory(Groups)  # empty unless the games are to be paired with another simulation's

    @classmethod
    def of(cls, rows: Matrix, first_game: int, players: int, has_scores: bool) -> Tally:
        """Tally an engine's rows of results. `first_game` is the number of the game in the first row."""
        status = rows[:, STATUS]
        tally = cls(players, games=len(rows), failed=int(np.count_nonzero(status == Status.FAULT)))
        first_bot = _first_bot_seats(first_game, len(rows), players)
        if status.any():
            is_finished = status == Status.FINISHED
            rows, first_bot = rows[is_finished], first_bot[is_finished]
        tally.turn_counts = _counted(rows[:, TURNS])
        tally.choice_counts = _counted(rows[:, CHOSEN])
        tally.endings = _counted(rows[:, ENDING])
        tally.stops = _counted(rows[:, STOPPED_BY])
        tally.by_place = _counted(_rotated(rows[:, WINNERS], rows[:, FIRST], players))
        tally.by_bot = _counted(_rotated(rows[:, WINNERS], first_bot, players))
        if has_scores:
            for place in range(players):
                tally.columns[place] = _sample(_scores_at(rows, rows[:, FIRST] + place, players))
                tally.bot_scores[place] = _sample(_scores_at(rows, first_bot + place, players))
        for column in range(SCORES + players, rows.shape[1]):
            tally.columns[column - SCORES] = _sample(rows[:, column])
        return tally

    def add(self, other: Tally) -> None:
        self.games += other.games
        self.failed += other.failed
        self.turn_counts.update(other.turn_counts)
        self.choice_counts.update(other.choice_counts)
        self.by_place.update(other.by_place)
        self.by_bot.update(other.by_bot)
        self.endings.update(other.endings)
        self.stops.update(other.stops)
        self.columns.update({at: self.column(at) + sample for at, sample in other.columns.items()})
        self.bot_scores.update({at: self.bot_score(at) + sample for at, sample in other.bot_scores.items()})
        self.choices.add(other.choices)
        self.groups.add(other.groups)

    def add_choices(self, number: int, choices: Choices, paired: bool) -> None:
        """Add the choices of the game with this number."""
        self.choices.add(choices)
        if paired:
            self.groups.add_game(number, 1, Measure.LOGGED)
            self.groups.add_game(number, int(choices.idle.total), Measure.IDLE)
            for measure, counts in ((Measure.OFFERED, choices.offered), (Measure.TAKEN, choices.taken)):
                for name, sample in counts.items():
                    self.groups.add_game(number, int(sample.total), measure, name)

    @property
    def finished(self) -> int:
        return self.turn_counts.total()

    @property
    def turns(self) -> Sample:
        return self.length(Unit.TURNS)

    def lengths(self, unit: Unit) -> Counter[int]:
        """Return how many games had each length."""
        return self.turn_counts if unit is Unit.TURNS else self.choice_counts

    def length(self, unit: Unit) -> Sample:
        return Sample.of(self.lengths(unit).items())

    def column(self, index: int) -> Sample:
        return self.columns.get(index, Sample())

    def bot_score(self, bot: int) -> Sample:
        return self.bot_scores.get(bot, Sample())

    def shares(self, winners: Counter[int]) -> list[Estimate]:
        return [
            Sample.of((_share(mask, place), many) for mask, many in winners.items()).share()
            for place in range(self.players)
        ]

    def proportion(self, many: int) -> Estimate:
        return Sample(self.finished, many, many).share()

    def edges(self, winners: Counter[int], tail: float = TAIL) -> list[Estimate]:
        """Return how far each share of wins is from an even one. All the intervals hold together (Bonferroni)."""
        comparisons = self.players if self.players > 2 else 1  # with two, each edge is the other's negative
        return [self._edge(winners, place).mean(tail / comparisons) for place in range(self.players)]

    def _edge(self, winners: Counter[int], place: int) -> Sample:
        counted = []
        for mask, many in winners.items():
            even_share = Fraction(1, self.players) if mask else Fraction(0)
            counted.append((_share(mask, place) - even_share, many))
        return Sample.of(counted)


def unit_for(tallies: Iterable[Tally]) -> Unit | None:
    """Return the unit in which all these can be measured: turns, unless some had none. With no choices either, None."""
    measured = [each for each in tallies if each.finished]
    if all(any(each.turn_counts) for each in measured):
        return Unit.TURNS
    if any(any(each.choice_counts) for each in measured):
        return Unit.CHOICES
    return Unit.TURNS if any(any(each.turn_counts) for each in measured) else None


def grouped(rows: Matrix, first_game: int, players: int, has_scores: bool) -> Groups:
    """Return the sums of `Tally.of` for each group of games. An unfinished game's row is 0 from WINNERS on."""
    groups = Groups()
    add = functools.partial(groups.add_games, first_game)
    is_finished, winners = rows[:, STATUS] == Status.FINISHED, rows[:, WINNERS]
    add(np.ones(len(rows), np.int32), Measure.PLAYED)
    add(~is_finished, Measure.UNFINISHED)
    add(is_finished, Measure.FINISHED)
    add(rows[:, TURNS] * is_finished, Measure.TURNS)
    add(rows[:, CHOSEN] * is_finished, Measure.CHOICES)
    add(is_finished & (winners == 0), Measure.NO_WINNER)
    for measure, column in ((Measure.ENDING, ENDING), (Measure.STOP, STOPPED_BY)):
        for way in _counted(rows[:, column]):
            add(is_finished & (rows[:, column] == way), measure, way)
    share = _WHOLE_WIN // np.maximum(sum(winners >> seat & 1 for seat in range(players)), 1)
    by_place = _rotated(winners, rows[:, FIRST], players)
    first_bot = _first_bot_seats(first_game, len(rows), players)
    by_bot = _rotated(winners, first_bot, players)
    for place in range(players):
        add(share * (by_place >> place & 1), Measure.WIN_BY_PLACE, place)
        add(share * (by_bot >> place & 1), Measure.WIN_BY_BOT, place)
        if has_scores:
            add(_scores_at(rows, rows[:, FIRST] + place, players), Measure.COLUMN, place)
            add(_scores_at(rows, first_bot + place, players), Measure.SCORE_BY_BOT, place)
    for column in range(SCORES + players, rows.shape[1]):
        applies = is_finished & (rows[:, column] != NONE)
        add(rows[:, column] * applies, Measure.COLUMN, column - SCORES)
        add(applies, Measure.APPLIES, column - SCORES)
    return groups


def _first_bot_seats(first_game: int, games: int, players: int) -> Vector:
    """Return each game's number modulo the players. Tiling is quicker than a division for each."""
    one_round = np.roll(np.arange(players, dtype=np.int32), -first_game)
    return np.tile(one_round, games // players + 1)[:games]


def _scores_at(rows: Matrix, seats: Vector, players: int) -> Vector:
    """Return the score of one seat in each game. Seats past the last count on round the table."""
    return rows[np.arange(len(rows)), SCORES + seats % players]


def _share(winners: int, place: int) -> Fraction:
    """Return a place's share of one game's win, which is split evenly among the places in the mask."""
    return Fraction(1, winners.bit_count()) if winners >> place & 1 else Fraction(0)


def _counted(values: Vector) -> Counter[int]:
    if len(values) and values.min() >= 0 and values.max() < 1 << 16:
        all_counts = np.bincount(values)  # far quicker than sorting
        distinct = all_counts.nonzero()[0]
        counts = all_counts[distinct]
    else:
        distinct, counts = np.unique(values, return_counts=True)
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


def _rotated(seats: Vector, first: Vector, players: int) -> Vector:
    """Renumber each mask of seats, so that the seat in `first` is bit 0."""
    everyone = (1 << players) - 1
    return ((seats >> first) | (seats << (players - first))) & everyone


def _sample(values: Vector) -> Sample:
    return Sample.of((value, many) for value, many in _counted(values).items() if value != NONE)


@frozen
class Measured:
    """The result of one figure in a simulation."""

    estimate: Estimate
    games: int  # that it applied to
    is_share: bool


def figures(model: Model, tally: Tally) -> dict[str, Measured]:
    """Return the mean of each figure that the rule file declares, or how often it was true. Seats go by turn order."""
    found = {}
    for at, (name, figure) in enumerate(model.figures.items(), tally.players):
        sample, is_share = tally.column(at), figure.formula.type is TRUTH
        found[name] = Measured(sample.share() if is_share else sample.mean(), sample.count, is_share)
    return found
