"""Fits the judge's weights to how games turned out, by ridge regression: softmax for wins, and linear for scores.

Each seat has its own weights for the table's measures, since those may favor one seat over another. The weights for a
seat's own measures are the same for all seats.
"""

from __future__ import annotations

import math

import numpy as np
import numpy.typing as npt
from attrs import frozen

Array = npt.NDArray[np.float64]

_RIDGE = 1.0  # the prior that a standardized feature's weight is 0 counts as this many games
_ROUNDS = 10  # the most rounds of Newton's method
_CLOSE_ENOUGH = 0.1  # stop when another round would take less than half of this off the loss
_MOST_SEATS = 4  # with more seats, the table's measures are left out: there would be too many weights
_MOST_NUMBERS = 300_000  # the most entries in the design matrix; positions are thinned to fit
_DOUBT = 40.0  # the prior that a pick changes nothing counts as this many picks
_STRIDE = 3.0  # how far a game's picks may be moved in one step, in standard deviations
_BOLDEST = 25.0  # the most by which a worth is multiplied in that step, so that mere noise moves little
_DIGITS = 4  # significant digits of a weight, so that rounding errors between machines change no game


@frozen(eq=False)
class Positions:
    features: Array  # by position, seat and feature
    shares: Array  # by position and seat: the share of the win in that position's game
    scores: Array  # by position and seat: the final score in that position's game
    weights: Array  # the weight of each position; those of one game add up to 1

    def __add__(self, other: Positions) -> Positions:
        return Positions(
            np.concatenate([self.features, other.features]),
            np.concatenate([self.shares, other.shares]),
            np.concatenate([self.scores, other.scores]),
            np.concatenate([self.weights, other.weights]),
        )

    def thinned(self, most: int) -> Positions:
        step = -(-len(self.weights) // max(most, 1))
        return Positions(self.features[::step], self.shares[::step], self.scores[::step], step * self.weights[::step])


def rounded(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}")


def every_feature(players: int, common: int, own: int) -> Array:
    """Return a basis in which every feature's weight is fitted.

    A basis says, by seat and feature, how much of each free weight goes into that feature's weight. The first `players`
    free weights are the seats' biases.
    """
    width = 1 + common + own
    basis = np.zeros((players, width, players * (1 + common) + own))
    for seat in range(players):
        for at in range(1 + common if players <= _MOST_SEATS else 1):
            basis[seat, at, at * players + seat] = 1
        basis[seat, 1 + common :, -own:] = np.eye(own)
    return basis[:, :, basis.any(axis=(0, 1))]


def in_proportion(weights: tuple[float, ...], players: int) -> Array:
    """Return a basis that fits only the seats' biases, and one factor by which all these weights are scaled."""
    given = np.reshape(weights, (players, -1))
    basis = np.zeros((*given.shape, players + 1))
    basis[:, 0, :players], basis[:, :, players] = np.eye(players), given
    return basis


class _Design:
    """The design matrix: the positions in terms of a basis, with every column but the biases standardized."""

    def __init__(self, positions: Positions, basis: Array, most_numbers: int = _MOST_NUMBERS) -> None:
        players, _, free = basis.shape
        self._basis, self._players = basis, players
        self.positions = positions.thinned(most_numbers // (players * free))
        features = self.positions.features
        self._means = features.mean(axis=(0, 1))
        self._means[0] = 0
        columns = np.matmul((features - self._means).transpose(1, 0, 2), basis).transpose(1, 0, 2)
        spread = np.sqrt((columns**2).mean(axis=(0, 1)))
        spread[:players] = 1
        self._scales = np.where(spread > 1e-9, 1 / np.maximum(spread, 1e-9), 0)
        self.columns = columns * self._scales

    def weights(self, solution: Array) -> tuple[float, ...]:
        weights = self._basis @ (solution * self._scales)
        weights = np.vectorize(rounded)(np.where(np.abs(weights) < 1e-12, 0, weights))
        weights[:, 0] -= weights @ self._means
        return tuple(
            round(each, 3) if at % len(self._means) == 0 else each for at, each in enumerate(weights.ravel().tolist())
        )


def fit_wins(positions: Positions, basis: Array, most_numbers: int = _MOST_NUMBERS) -> tuple[float, ...]:
    design = _Design(positions, basis, most_numbers)
    columns, shares, weights = design.columns, design.positions.shares, design.positions.weights
    free = columns.shape[2]
    flat = columns.reshape(-1, free)

    def loss_and_chances(solution: Array) -> tuple[float, Array]:
        strengths = (flat @ solution).reshape(shares.shape)
        highest = np.maximum(strengths.max(axis=1), 0)  # the outcome that nobody wins has a strength of 0
        log_total = highest + np.log(np.exp(strengths - highest[:, None]).sum(axis=1) + np.exp(-highest))
        loss = weights @ (log_total - (shares * strengths).sum(axis=1)) + _RIDGE * solution @ solution / 2
        return float(loss), np.exp(strengths - log_total[:, None])

    solution = np.zeros(free)
    loss, chances = loss_and_chances(solution)
    for _ in range(_ROUNDS):
        gradient = ((chances - shares) * weights[:, None]).ravel() @ flat + _RIDGE * solution
        expected = np.einsum("ps,psf->pf", chances, columns)
        hessian = (flat.T * (chances * weights[:, None]).ravel()) @ flat - (expected.T * weights) @ expected
        step = np.linalg.solve(hessian + _RIDGE * np.eye(free), gradient)
        if gradient @ step < _CLOSE_ENOUGH:
            break
        for size in (1, 0.5, 0.2, 0.05):
            new_loss, new_chances = loss_and_chances(solution - size * step)
            if new_loss < loss:
                solution, loss, chances = solution - size * step, new_loss, new_chances
                break
    return design.weights(solution)


def fit_scores(positions: Positions, basis: Array, mean: float, scale: float) -> tuple[float, ...]:
    design = _Design(positions, basis)
    flat = design.columns.reshape(-1, basis.shape[2])
    weighted = flat.T * np.repeat(design.positions.weights, basis.shape[0])
    targets = (design.positions.scores.ravel() - mean) * scale
    return design.weights(np.linalg.solve(weighted @ flat + _RIDGE * np.eye(basis.shape[2]), weighted @ targets))


def step_of_odds(surplus: Array, results: Array) -> Array:
    """Return a step for the logarithms of the topics' odds, along the natural policy gradient.

    That is a regression of the results on how much more often each topic was picked than its odds foretold. Such a
    surplus is pure luck, so the regression finds what a pick causes, and not merely what winners tend to pick.
    """
    spread = surplus.T @ surplus
    standardized = (results - results.mean()) / (results.std() or 1)
    worths = np.linalg.solve(spread + _DOUBT * np.eye(len(spread)), surplus.T @ standardized)
    length = math.sqrt(worths @ spread @ worths / len(results))
    return worths * min(_BOLDEST, _STRIDE / (length or 1))
