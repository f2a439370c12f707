"""Who is ahead as games go on. The leaders are those who are likeliest to win, with every secret seen."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import numpy.typing as npt
from attrs import Factory, define, frozen

from ..estimates import Sample

Array = npt.NDArray[np.float32]

STAGES = range(1, 10)  # tenths of a game
_LEVEL = 0.02  # seats whose chances are so near are level
_MOST_ROUNDS = 100  # in a longer game, only every second is looked at, or every third
_LEARNED = 3  # of each game's stages, one in so many is fitted to


@frozen(eq=False)
class Course:
    """One game that some won and others lost."""

    positions: Array  # by position, seat and feature: one for each of STAGES, and then one for each round
    ages: list[int]  # the step of each
    winners: int
    widths: list[int]  # see `forecasting.chances`

    @classmethod
    def of(cls, steps: list[Array], winners: int, widths: list[int]) -> Course:
        """Changes of lead are looked for once a round, since having the move is an edge that changes hands anyway."""
        players = len(steps[0])
        stride = players * math.ceil(len(steps) / players / _MOST_ROUNDS)
        ages = [*(len(steps) * stage // 10 for stage in STAGES), *range(stride, len(steps), stride)]
        return cls(np.array([steps[age] for age in ages]), ages, winners, widths)


@define
class Leads:
    changes: Counter[int] = Factory(Counter)  # games, by how often the lead changed hands
    # Games, by a stage, how many of the leaders there went on to win, and how many leaders there were
    fates: Counter[tuple[int, int, int]] = Factory(Counter)

    @property
    def games(self) -> int:
        return self.changes.total()

    def leader_wins(self, stage: int) -> Sample:
        return Sample.of((Fraction(won, ahead), games) for (at, won, ahead), games in self.fates.items() if at == stage)

    def add_game(self, leaders: list[int], winners: int, sides: tuple[int, int] | None) -> None:
        """`leaders` has a set of seats for each position of a course. The lead does not change within one of `sides`."""
        for stage, ahead in zip(STAGES, leaders, strict=False):
            self.fates[stage, (ahead & winners).bit_count(), ahead.bit_count()] += 1
        holders, changes = -1, 0
        for ahead in (*leaders[len(STAGES) :], winners):
            if sides:
                ahead = sum(side for side in sides if side & ahead)
            if not ahead & holders:
                changes += 1
            holders = ahead & holders or ahead
        self.changes[changes] += 1


def leads_in(courses: list[Course], players: int, has_teams: bool) -> Leads:
    from .forecasting import Positions, chances  # SciPy is slow to load, and the workers never need it

    leads, lengths, seats = Leads(), [len(course.positions) for course in courses], np.arange(players)
    games = np.repeat(np.arange(len(courses)), lengths)
    places = np.concatenate([np.arange(length) for length in lengths])
    won = (np.array([course.winners for course in courses])[games, None] >> seats & 1).astype(np.float32)
    positions = Positions(
        features=np.concatenate([course.positions for course in courses]),
        shares=won / won.sum(axis=1, keepdims=True),
        ages=np.array([age for course in courses for age in course.ages], np.float32),
        games=games,
        learned=(places < len(STAGES)) & ((places + games) % _LEARNED == 0),
    )
    forecast = chances(positions, courses[0].widths)
    leaders = (forecast >= forecast.max(axis=1, keepdims=True) - _LEVEL) @ (1 << seats)
    for course, own in zip(courses, np.split(leaders, np.cumsum(lengths)[:-1]), strict=True):
        losers = (1 << players) - 1 & ~course.winners
        leads.add_game(own.tolist(), course.winners, (course.winners, losers) if has_teams else None)
    return leads
