"""Says what a position is worth to each seat: about 1 for a win and 0 for a loss, and a little for the score.

Before the game ends, the chances that each seat wins, or that nobody does, are a softmax of weighted measures.
"""

from __future__ import annotations

import math

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import Status
from ..soft_conditions import CERTAIN
from .basics import Evaluator

SCORE_WEIGHT = 0.05  # what one standard deviation of the score is worth, where a win is worth 1
_TRUST = 0.98  # an estimate is scaled by this, so that it never counts as much as a real win


def _decay(amount: float) -> float:
    """Return roughly exp(-amount). Unlike `exp`, this is the same on every machine and never rounds to 0."""
    result = 1 / (1 + amount / 16)
    for _ in range(4):
        result *= result
    return result


def _score_reward(deviations: float) -> float:
    return SCORE_WEIGHT * deviations / math.sqrt(1 + deviations * deviations / 4)


@define
class Judge:
    evaluator: Evaluator
    players: int
    common: int  # how many measures the table has
    own: int  # how many measures each seat has
    winners: int  # the slot with the mask of winners
    scores: int  # the slot of the first seat's score
    features: Floats  # for each seat: 1, the table's measures, and its team's
    win_weights: Floats  # one for each feature
    score_weights: Floats  # one for each feature, predicting the score in standard deviations from its mean
    score_mean: float
    score_scale: float  # below 0 if a low score is good
    prize: float  # what the winners of a game get between them, on average
    chances: Floats  # each seat's chance of winning
    values: Floats  # what the position is worth to each seat

    def describe(self, slots: Ints) -> None:
        """Fill `features` with the measures of this state."""
        self.evaluator.read(slots)
        readings, common, own = self.evaluator.readings, self.common, self.own
        for seat in range(self.players):
            promise = common + seat * (1 + own) + own
            readings[promise] = math.sqrt(math.sqrt(readings[promise] / CERTAIN))
        for seat in range(self.players):
            row, mine = seat * (1 + common + own), common + seat * (1 + own)
            self.features[row] = 1.0
            for at in range(common):
                self.features[row + 1 + at] = readings[at]
            for at in range(own):
                self.features[row + 1 + common + at] = readings[mine + 1 + at]
            partners = int(readings[mine]) & ~(1 << seat)
            for other in range(self.players if partners else 0):
                if partners >> other & 1:
                    for at in range(own):
                        self.features[row + 1 + common + at] += readings[common + other * (1 + own) + 1 + at]

    def appraise(self, slots: Ints, status: int) -> None:
        """Fill `values`: from the result if the game has finished, and otherwise by an estimate."""
        if status == Status.FINISHED:
            self._settle(slots)
        else:
            self.estimate(slots)

    def estimate(self, slots: Ints) -> None:
        """Fill `chances` and `values` for a game that has not finished."""
        self.describe(slots)
        width, highest = 1 + self.common + self.own, 0.0
        for seat in range(self.players):
            strength, score = 0.0, 0.0
            for at in range(seat * width, (seat + 1) * width):
                strength += self.win_weights[at] * self.features[at]
                score += self.score_weights[at] * self.features[at]
            self.chances[seat], self.values[seat] = strength, _score_reward(score)
            highest = max(highest, strength)
        nobody = _decay(highest)
        total = nobody
        for seat in range(self.players):
            self.chances[seat] = _decay(highest - self.chances[seat])
            total += self.chances[seat]
        for seat in range(self.players):
            self.chances[seat] /= total
            expected = self.prize * self.chances[seat] + self._draw() * nobody / total
            self.values[seat] += _TRUST * expected + (1 - _TRUST) / 2

    def _draw(self) -> float:
        return 1 / self.players if self.players > 1 else 0.0

    def _settle(self, slots: Ints) -> None:
        """Fill `values` for a finished game. A shared win is worth less than a lone win, but more than a draw."""
        winners, sharing = slots[self.winners], 0
        for seat in range(self.players):
            sharing += winners >> seat & 1
        for seat in range(self.players):
            value = _score_reward((slots[self.scores + seat] - self.score_mean) * self.score_scale)
            if not sharing:
                value += self._draw()
            elif winners >> seat & 1:
                value += 0.5 + 0.5 / sharing
            self.values[seat] = value
