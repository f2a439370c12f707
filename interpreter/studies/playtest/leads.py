"""Who is ahead as games go on. The leaders are those whom the sensible bot thinks likeliest to win."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from attrs import Factory, define

from ..estimates import Sample

STAGES = range(1, 10)  # tenths of a game
_TIE = 1e-9


def leaders(chances: list[float]) -> int:
    """As a set of seats."""
    best = max(chances)
    return sum(1 << seat for seat, chance in enumerate(chances) if chance >= best - _TIE)


@define
class Leads:
    """Over the games that some won and others lost."""

    changes: Counter[int] = Factory(Counter)  # games, by how often the lead changed hands
    # For each stage: games, by how many of the leaders went on to win, and how many leaders there were
    fates: Counter[tuple[int, int, int]] = Factory(Counter)

    def add(self, other: Leads) -> None:
        self.changes.update(other.changes)
        self.fates.update(other.fates)

    def add_game(self, course: list[int], winners: int, players: int, has_teams: bool) -> None:
        """`course` has the leaders at each step. Changes are counted once a round, since the move itself is an edge."""
        everyone = (1 << players) - 1
        if not course or winners in (0, everyone):
            return
        for stage in STAGES:
            ahead = course[len(course) * stage // 10]
            self.fates[stage, (ahead & winners).bit_count(), ahead.bit_count()] += 1
        holders, changes = everyone, 0
        for ahead in (*course[players::players], winners):
            if has_teams:  # the lead does not change hands within a side
                ahead = sum(side for side in (winners, everyone & ~winners) if side & ahead)
            if not ahead & holders:
                changes += 1
            holders = ahead & holders or ahead
        self.changes[changes] += 1

    @property
    def games(self) -> int:
        return self.changes.total()

    def leader_wins(self, stage: int) -> Sample:
        return Sample.of((Fraction(won, ahead), games) for (at, won, ahead), games in self.fates.items() if at == stage)
