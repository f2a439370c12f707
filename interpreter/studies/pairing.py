"""Pairs the games of two simulations that share a seed, in a space that does not grow with the games.

Game n meets the same chance in both, so their figures are correlated, and a difference has to allow for that. Rather
than keep every game, each simulation keeps its sums over groups of games, with game n in group n % GROUPS. The groups
are independent of each other, so they show the correlation as well as the games do (the method of batch means).
"""

from __future__ import annotations

import enum
import math
from typing import Any

import numpy as np
import numpy.typing as npt
from attrs import define, field, frozen

GROUPS = 1021  # a prime, so that bots, which move round a seat with each game, take every seat in every group

Sums = npt.NDArray[np.int64]  # one for each group


class Measure(enum.Enum):
    """Something that is counted in each game."""

    PLAYED = enum.auto()
    UNFINISHED = enum.auto()
    # In the games that finished
    FINISHED = enum.auto()
    TURNS = enum.auto()
    CHOICES = enum.auto()
    NO_WINNER = enum.auto()
    WIN_BY_PLACE = enum.auto()
    WIN_BY_BOT = enum.auto()
    ENDING = enum.auto()
    STOP = enum.auto()
    COLUMN = enum.auto()  # a score or a figure, by its index in `Tally.columns`
    APPLIES = enum.auto()  # 1 if the figure in that column applied to the game
    SCORE_BY_BOT = enum.auto()
    # In the games whose choices were counted
    LOGGED = enum.auto()
    OFFERED = enum.auto()
    TAKEN = enum.auto()
    IDLE = enum.auto()


Which = int | str  # the place, ending, stop, column or action, for a measure that has several


@frozen(eq=False)
class Series:
    """The sums behind one mean: each group's total, and the number of games in that total."""

    measure: Measure
    totals: Sums
    games: Sums

    def correlation(self, other: Series) -> float:
        """Return the correlation between this mean and another, or 0 if either has no spread."""
        mine, theirs = self.residuals(), other.residuals()
        spread = math.sqrt(math.fsum(mine * mine) * math.fsum(theirs * theirs))
        return math.fsum(mine * theirs) / spread if spread else 0.0

    def residuals(self) -> npt.NDArray[np.float64]:
        """Return how far each group's total is from what its games would bring at the mean."""
        mean = sum(self.totals.tolist()) / max(int(self.games.sum()), 1)
        return self.totals - mean * self.games.astype(np.float64)


def _as_lists(sums: dict[tuple[Measure, Which], Sums]) -> dict[tuple[Measure, Which], list[int]]:
    return {key: each.tolist() for key, each in sums.items()}


@define
class Groups:
    """The sums of each measure. They are whole numbers, so the order of adding changes nothing."""

    sums: dict[tuple[Measure, Which], Sums] = field(factory=dict, eq=_as_lists)

    def _of(self, measure: Measure, which: Which = 0) -> Sums:
        if (measure, which) not in self.sums:
            self.sums[measure, which] = np.zeros(GROUPS, np.int64)
        return self.sums[measure, which]

    def add_game(self, number: int, value: int, measure: Measure, which: Which = 0) -> None:
        self._of(measure, which)[number % GROUPS] += value

    def add_games(self, first_game: int, values: npt.NDArray[Any], measure: Measure, which: Which = 0) -> None:
        """Add a value for each of a run of games, the first of which has the number `first_game`."""
        before = first_game % GROUPS
        padded = np.zeros(math.ceil((before + len(values)) / GROUPS) * GROUPS, np.int64)
        padded[before : before + len(values)] = values
        self._of(measure, which)[:] += padded.reshape(-1, GROUPS).sum(axis=0)

    def add(self, other: Groups) -> None:
        for (measure, which), sums in other.sums.items():
            self._of(measure, which)[:] += sums

    def series(self, measure: Measure, which: Which = 0, among: Measure = Measure.FINISHED) -> Series:
        nothing = np.zeros(GROUPS, np.int64)
        games = self.sums.get((among, which if among is Measure.APPLIES else 0), nothing)
        return Series(measure, self.sums.get((measure, which), nothing), games)
