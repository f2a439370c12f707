"""What counts as doing well in a game."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt
from attrs import frozen

from ...engines.protocol import SCORES, STATUS, WINNERS, Matrix, Status

Array = npt.NDArray[np.float64]
_MANY_DRAWS = 0.01  # of games; fewer are not worth a mention


@frozen
class Yardstick:
    """A player's result: being among the winners, or the score if those never vary. A draw is an even share of a win."""

    players: int
    by_score: bool
    has_rivals: bool  # some win while others lose
    has_draws: bool
    varies: bool  # if not, every game has the same result, and nothing can go with doing well

    @classmethod
    def of(cls, rows: Matrix, players: int) -> Yardstick:
        rows = rows[rows[:, STATUS] == Status.FINISHED]
        winners = rows[:, WINNERS]
        has_rivals = bool(((winners != 0) & (winners != (1 << players) - 1)).any())
        has_draws = has_rivals and bool((winners == 0).mean() >= _MANY_DRAWS)
        by_wins = has_rivals or bool(np.ptp(winners))
        by_score = not by_wins and bool(np.ptp(rows[:, SCORES : SCORES + players]))
        return cls(players, by_score, has_rivals, has_draws, varies=by_wins or by_score)

    @property
    def unit(self) -> int:
        """The points for a win, or for a score of 1. Points are whole numbers, so that their sums are exact."""
        return 1 if self.by_score else self.players

    def points(self, winners: int, scores: list[int]) -> list[int]:
        """Return each seat's points in one game."""
        if self.by_score:
            return scores
        if self.has_rivals and not winners:
            return [1] * self.players
        return [self.unit * (winners >> seat & 1) for seat in range(self.players)]

    def outcomes(self, rows: Matrix) -> Array:
        """Return the result of each game for each seat, in wins or in score. An unfinished game has NaN."""
        points = [self.points(row[WINNERS], row[SCORES : SCORES + self.players]) for row in rows.tolist()]
        outcomes = np.array(points, np.float64).reshape(-1, self.players) / self.unit
        outcomes[rows[:, STATUS] != Status.FINISHED] = np.nan
        return outcomes
