"""Forecasts who will win from a position, by a conditional logit that is fitted to the watched games.

The bots' own judge only has to rank one seat's options, and can be a poor guide to who is winning. Here it is one
feature among others. Each half of the games is forecast by the fit to the other, so no game has a say in its own.
"""

from __future__ import annotations

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from scipy.special import log_softmax

Array = npt.NDArray[np.float32]

_RIDGE = 10.0  # in positions' worth of evidence that a weight is 0, for a feature with a standard deviation of 1
_ROUNDS = 60
_WORTH_IT = 0.99  # more features have to bring the loss down to this part of what it was
_MOST_SEATS = 4  # with more, what is the same for all seats is left out: there would be too many weights


def chances(
    features: Array, shares: Array, halves: npt.NDArray[np.bool_], learned: npt.NDArray[np.bool_], widths: list[int]
) -> Array:
    """By position and seat. `features` go by position, seat and feature, and `shares` say who won in the end.

    Only the `learned` positions are fitted to. Each of `widths` is a number of leading features that may be enough.
    """
    best, least = np.full(shares.shape, 1 / shares.shape[1], np.float32), np.inf
    for width in widths:
        design, logs = _design(features[:, :, :width]), np.zeros_like(shares)
        for half in (halves, ~halves):
            weights = _fit(design[~half & learned], shares[~half & learned])
            logs[half] = log_softmax(design[half] @ weights, axis=1)
        if (loss := -(logs * shares)[learned].sum()) < _WORTH_IT * least:
            best, least = np.exp(logs), loss
    return best


def _design(features: Array) -> Array:
    """A feature that is the same for all seats, such as the pieces on a shared board, gets a weight for each seat."""
    players = features.shape[1]
    is_common = (features == features[:, :1]).all(axis=(0, 1))
    columns = [features[:, :, ~is_common]]
    common = features[:, :, is_common]
    common = common[:, :, common.std(axis=(0, 1)) > 0]
    seats = np.eye(players, dtype=np.float32)[None]
    columns.append(np.broadcast_to(seats, (len(features), players, players)))
    if players <= _MOST_SEATS:
        columns += [(common - common.mean(axis=(0, 1))) * seats[:, :, seat, None] for seat in range(players)]
    design = np.concatenate(columns, axis=2)
    design -= design.mean(axis=1, keepdims=True)
    design /= np.maximum(design.std(axis=(0, 1)), 1e-6)
    return design


def _fit(design: Array, shares: Array) -> Array:
    flat = design.reshape(-1, design.shape[2])

    def loss_and_gradient(weights: npt.NDArray[np.float64]) -> tuple[float, npt.NDArray[np.float64]]:
        logs = log_softmax((flat @ weights.astype(np.float32)).reshape(shares.shape), axis=1)
        loss = -(logs * shares).sum(dtype=np.float64) + _RIDGE * weights @ weights / 2
        return float(loss), (np.exp(logs) - shares).ravel() @ flat + _RIDGE * weights

    start = np.zeros(design.shape[2])
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": _ROUNDS})
    return np.asarray(found.x, np.float32)
