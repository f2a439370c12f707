"""Says which settings to try next.

Optuna's tree-structured Parzen estimator explores. It knows only how bad each try was, and not which way it missed, so
it is slow to close in. For that, some tries are Gauss-Newton steps from the best so far, and their neighbors.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Mapping

import numpy as np

from gdl.diagnostics import UsageError

from .space import Point, Space

Misses = Mapping[Point, list[float] | None]  # of each try; None if it could not be played
_MOST_ASKS = 200  # for one round, since Optuna may keep asking for what has been tried
_FAILED = 1e6  # as a loss; those of other tries are logarithms


def loss(misses: list[float] | None) -> float:
    return math.inf if misses is None else math.fsum(miss * miss for miss in misses)


class Proposer:
    """Proposes the settings to try. If there are `trials` enough for the whole space, it needs no Optuna."""

    def __init__(self, space: Space, trials: int, seed: int) -> None:
        self._space = space
        self._explorer = None if space.size <= trials else _Explorer(space, trials, seed)

    def propose(self, tried: Misses, many: int) -> list[Point]:
        """Return at most `many` points that have not been tried."""
        if not self._explorer:
            return [point for point in self._space.points() if point not in tried][:many]
        close = [point for point in dict.fromkeys(_closing_in(self._space, tried)) if point not in tried]
        return self._explorer.complete(close[: (many + 1) // 2], tried, many)


def _closing_in(space: Space, tried: Misses) -> Iterator[Point]:
    played = {point: misses for point, misses in tried.items() if misses is not None}
    ordered = [index for index, axis in enumerate(space.axes) if axis.is_ordered]
    if not (played and ordered):
        return
    best = min(played, key=lambda point: loss(played[point]))
    sizes = np.array([len(space.axes[index].values) for index in ordered])
    alike = [point for point in played if all(at == best[i] for i, at in enumerate(point) if i not in ordered)]
    offsets = (np.array(alike) - best)[:, ordered] / sizes
    nearest = np.argsort(np.linalg.norm(offsets, axis=1), kind="stable")[: 2 * len(ordered) + 2]
    if len(nearest) > len(ordered):
        changes = np.array([played[alike[at]] for at in nearest]) - played[best]
        weights = 1 / (np.linalg.norm(offsets[nearest], axis=1, keepdims=True) + 0.02)
        slopes = np.linalg.lstsq(offsets[nearest] * weights, changes * weights, rcond=None)[0]
        step = np.linalg.lstsq(slopes.T, -np.array(played[best]), rcond=None)[0] * sizes
        for part in (1, 0.5):
            aim = np.array(best)
            aim[ordered] = np.clip(np.round(aim[ordered] + part * step), 0, sizes - 1)
            yield tuple(aim.tolist())
    yield from space.neighbors(best)


class _Explorer:
    def __init__(self, space: Space, trials: int, seed: int) -> None:
        try:
            import optuna
        except ImportError:
            raise UsageError(
                f"To search {space.size:,} combinations in {trials:,} trials, tune needs Optuna. In the folder that gdl"
                ' came from: pip install ".[tune]". Without it, every combination is tried: vary fewer, or raise --trials.'
            ) from None
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        # Optuna 4.0 warns that `constant_liar` is experimental, which is nothing that a user of gdl can act on.
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            sampler = optuna.samplers.TPESampler(
                seed=seed % 2**32, n_startup_trials=max(4, trials // 4), constant_liar=True
            )
        self._space, self._study = space, optuna.create_study(sampler=sampler)
        self._waiting: list[tuple[int, Point]] = []  # Optuna's number for each try that it has not heard the end of

    def complete(self, chosen: list[Point], tried: Misses, many: int) -> list[Point]:
        """Tells Optuna of the chosen points, and has it add more."""
        for point in chosen:
            self._study.enqueue_trial({axis.name: at for axis, at in zip(self._space.axes, point, strict=True)})
        points: dict[Point, None] = {}
        for _ in range(_MOST_ASKS):
            self._tell(tried)
            if len(points) == many:
                break
            trial = self._study.ask()
            point = tuple(
                trial.suggest_int(axis.name, 0, len(axis.values) - 1)
                if axis.is_ordered
                else trial.suggest_categorical(axis.name, range(len(axis.values)))
                for axis in self._space.axes
            )
            self._waiting.append((trial.number, point))
            if point not in tried:
                points[point] = None
        return list(points)

    def _tell(self, tried: Misses) -> None:
        for number, point in self._waiting:
            if point in tried:
                self._study.tell(number, min(math.log1p(loss(tried[point])), _FAILED))
        self._waiting = [(number, point) for number, point in self._waiting if point not in tried]
