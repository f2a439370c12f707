"""Who is ahead as games go on. The leaders are those who are likeliest to win, with every secret seen."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import numpy.typing as npt
from attrs import Factory, define, frozen

from ...bots import fitting
from ...engines.protocol import win_shares
from ..estimates import Sample

Array = npt.NDArray[np.float32]

STAGES = range(1, 10)  # tenths of a game
_LEVEL = 0.02  # seats whose chances are so near are level
_MOST_ROUNDS = 100  # in a longer game, only every second is looked at, or every third
_LEARNED = 3  # of each game's stages, one in so many is fitted to
_EVIDENCE = 1 / 25  # what one position counts for, against the fit's preference for weights of 0
_BIAS_SCALE = 10.0  # large, so that the fit can cheaply rule out that nobody wins, which never happens in a course
_MOST_FITTED = 3_000_000  # numbers in the matrix of one fit
_WORTH_IT = 0.99  # more features have to bring the loss down to this part of what it was


@frozen(eq=False)
class Course:
    """The positions at which the lead is measured, in a game that some players won and others lost."""

    features: Array  # by position, seat and feature: one for each of STAGES, and then one for each round
    ages: list[int]  # the step of each
    winners: int
    widths: list[int]  # numbers of leading features, each of which may be enough for a forecast

    @classmethod
    def of(cls, steps: list[Array], winners: int, widths: list[int]) -> Course:
        """Keep a position for each stage, and one for each round, since within a round the lead swings with the move."""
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
        """Count a game, from the mask of leaders at each position of its course. A change within a side is ignored."""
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
    leads, ends = Leads(), np.cumsum([len(course.features) for course in courses])
    chances = _forecast(courses, players)
    leaders = (chances >= chances.max(axis=1, keepdims=True) - _LEVEL) @ (1 << np.arange(players))
    for course, own in zip(courses, np.split(leaders, ends[:-1]), strict=True):
        losers = (1 << players) - 1 & ~course.winners
        leads.add_game(own.tolist(), course.winners, (course.winners, losers) if has_teams else None)
    return leads


def _forecast(courses: list[Course], players: int) -> fitting.Array:
    """Return each seat's chance of winning at each position of the courses.

    The bots' own judge only has to rank one seat's options, so it can be a poor guide to who is winning. Here it is one
    feature among others. Each half of the games is forecast by a fit to the other half, so no game has a say in its own
    forecast. Wider sets of features are used only if they forecast better.
    """
    lengths = [len(course.features) for course in courses]
    games = np.repeat(np.arange(len(courses)), lengths)
    places = np.concatenate([np.arange(length) for length in lengths])
    features = np.concatenate([course.features for course in courses])
    ages = np.array([age for course in courses for age in course.ages], np.float32)
    shares = win_shares(np.array([course.winners for course in courses], np.int32)[games], players)
    learned = ((places < len(STAGES)) & ((places + games) % _LEARNED == 0)).nonzero()[0]
    learned = learned[np.argsort(places[learned], kind="stable")]  # so that thinning them keeps some of every stage
    best, least = np.full(shares.shape, 1 / players), math.inf
    for width in courses[0].widths:
        design, basis = _design(features[:, :, :width], ages)
        strengths = np.zeros_like(shares)
        for half in (0, 1):
            other, own = learned[games[learned] % 2 != half], games % 2 == half
            evidence = np.full(len(other), _EVIDENCE)
            sample = fitting.Positions(design[other].astype(np.float64), shares[other], shares[other], evidence)
            weights = np.array(fitting.fit_wins(sample, basis, _MOST_FITTED), np.float32).reshape(players, -1)
            strengths[own] = np.einsum("psf,sf->ps", design, weights)[own]
        logs = strengths - np.logaddexp.reduce(strengths, axis=1, keepdims=True)
        if (loss := -(logs * shares)[learned].sum()) < _WORTH_IT * least:
            best, least = np.exp(logs), loss
    return best


def _design(features: Array, ages: Array) -> tuple[Array, fitting.Array]:
    """Return the features in the order that the fit takes them, and the basis for their weights.

    The fit takes a constant, then the features that all seats have in common, and then each seat's own. Every feature
    is given twice, the second time scaled by the age of the game, since coins may count early and points late.
    """
    players = features.shape[1]
    is_common = (features == features[:, :1]).all(axis=(0, 1))
    is_common[0] = False
    common, own = features[:, :, is_common], features[:, :, ~is_common]
    common = common[:, :, common.std(axis=(0, 1)) > 0]
    common, own = common - common.mean(axis=(0, 1)), own - own.mean(axis=1, keepdims=True)
    age = np.minimum(ages / max(ages.mean(), 1), 3)[:, None, None] - 1
    design = np.concatenate([np.ones_like(features[:, :, :1]), common, common * age, own, own * age], axis=2)
    basis = fitting.every_feature(players, 2 * common.shape[2], 2 * own.shape[2])
    basis[:, 0, :players] = _BIAS_SCALE  # one bias for all seats, since their places in turn order are features already
    return design, basis
