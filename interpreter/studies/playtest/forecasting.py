"""Forecasts who will win from a position, by a conditional logit that is fitted to the watched games.

The bots' own judge only has to rank one seat's options, and can be a poor guide to who is winning. Here it is one
feature among others. Each half of the games is forecast by the fit to the other, so no game has a say in its own.
"""

from __future__ import annotations

import numpy as np
import numpy.typing as npt
from attrs import frozen
from scipy.optimize import minimize
from scipy.special import log_softmax

Array = npt.NDArray[np.float32]

_RIDGE = 25.0  # in positions' worth of evidence that a weight is 0, for a feature with a standard deviation of 1
_ROUNDS = 40
_WORTH_IT = 0.99  # more features have to bring the loss down to this part of what it was
_MOST_SEATS = 4  # with more, what is the same for all seats is left out: there would be too many weights


@frozen(eq=False)
class Positions:
    features: Array  # by position, seat and feature
    shares: Array  # by position and seat: of the win in that game
    ages: Array  # how many steps its game had taken
    games: npt.NDArray[np.int_]
    learned: npt.NDArray[np.bool_]  # those that are fitted to


def chances(positions: Positions, widths: list[int]) -> Array:
    """By position and seat. Each of `widths` is a number of leading features that may be enough.

    A feature's weight may grow or shrink as a game goes on: coins count early, and points late.
    """
    features, shares, learned = positions.features, positions.shares, positions.learned
    ages = np.minimum(positions.ages / max(positions.ages.mean(), 1), 3)[:, None, None] - 1
    halves = positions.games % 2 == 0
    best, least = np.full(shares.shape, 1 / shares.shape[1], np.float32), np.inf
    for width in widths:
        design, logs = _design(features[:, :, :width]), np.zeros_like(shares)
        for half in (halves, ~halves):
            other = ~half & learned
            weights = _fit(np.concatenate([design[other], design[other] * ages[other]], axis=2), shares[other])
            steady, growing = np.split(weights, 2)
            logs[half] = log_softmax(design @ steady + design @ growing * ages[:, 0], axis=1)[half]
        if (loss := -(logs * shares)[learned].sum()) < _WORTH_IT * least:
            best, least = np.exp(logs), loss
    return best


def _design(features: Array) -> Array:
    """A feature that is the same for all seats, such as the pieces on a shared board, gets a weight for each seat."""
    players = features.shape[1]
    is_common = (features == features[:, :1]).all(axis=(0, 1))
    is_common[0] = False
    columns = [features[:, :, ~is_common]]
    common = features[:, :, is_common]
    common = common[:, :, common.std(axis=(0, 1)) > 0]
    seats = np.eye(players, dtype=np.float32)[None]
    if features.shape[2] > 1:  # a few games can bear one weight, and no more
        columns.append(np.broadcast_to(seats, (len(features), players, players)))
    if players <= _MOST_SEATS:
        columns += [(common - common.mean(axis=(0, 1))) * seats[:, :, seat, None] for seat in range(players)]
    design = np.concatenate(columns, axis=2)
    design -= design.mean(axis=1, keepdims=True)
    design /= np.maximum(design.std(axis=(0, 1)), 1e-6)
    return design


def _fit(design: Array, shares: Array) -> Array:
    """`einsum` keeps to one thread, where a matrix product would spend longer on waking others than on the sums."""

    def loss_and_gradient(weights: npt.NDArray[np.float64]) -> tuple[float, npt.NDArray[np.float64]]:
        logs = log_softmax(np.einsum("psf,f->ps", design, weights.astype(np.float32)), axis=1)
        loss = -(logs * shares).sum(dtype=np.float64) + _RIDGE * weights @ weights / 2
        return float(loss), np.einsum("ps,psf->f", np.exp(logs) - shares, design) + _RIDGE * weights

    start = np.zeros(design.shape[2])
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": _ROUNDS})
    return np.asarray(found.x, np.float32)
