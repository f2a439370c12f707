"""Many games stepped at once, as NumPy arrays."""

from __future__ import annotations

import secrets
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl.diagnostics import UsageError

from ..engines.engine import stepper_for
from ..engines.protocol import Status
from ..engines.stepping import NotOnOffer, Report, Stepper
from ..game import Game
from ..runtime.compiled import CompiledGame
from .rewards import checked


@frozen(eq=False)
class Step:
    """The result of a step, with a row for each game.

    Where a game has just ended, `seats`, `observations` and `masks` describe the new game that has replaced it.
    """

    seats: npt.NDArray[np.int32]  # the seat to move
    observations: npt.NDArray[np.float32]  # what that seat observes
    masks: npt.NDArray[np.bool_]
    rewards: npt.NDArray[np.float32]  # by seat
    terminated: npt.NDArray[np.bool_]  # the game has just come to its end
    truncated: npt.NDArray[np.bool_]  # the game has just been cut short


class Batch:
    """`size` games that are stepped together. Each game's chance follows from the seed and its index in the batch."""

    def __init__(self, game: Game, size: int, seed: int | None = None, reward: str | None = None) -> None:
        self._compiled, self._reward = checked(game, reward)
        if not isinstance(size, int | np.integer) or size < 1:
            raise UsageError(f"A batch has one game or more, so its size cannot be {size!r}.")
        self.game, self.size, self.reward = game, int(size), str(self._reward)
        self._stepper: Stepper = stepper_for(self._compiled, self.size, restarts=True)
        self._stepper.seed(secrets.randbits(64) if seed is None else seed)
        self._is_ready = False

    @property
    def is_native(self) -> bool:
        return self._stepper.is_native

    def reset(self, seed: int | None = None) -> Step:
        """Start every game anew. With no seed, the streams of chance go on from where they were."""
        if seed is not None:
            self._stepper.seed(seed)
        return self._stepped(self._stepper.reset)

    def step(self, actions: npt.ArrayLike) -> Step:
        """Play an option number in each game. If any number is not in its game's mask, no game is stepped."""
        if not self._is_ready:
            raise UsageError("Call `reset()` before the first step, and after one that failed or was interrupted.")
        numbers = np.asarray(actions)
        if numbers.shape != (self.size,) or numbers.dtype.kind not in "iu":
            found = f"{numbers.dtype} in the shape {numbers.shape}"
            raise UsageError(f"A step takes one whole number for each of the {self.size:,} games, not {found}.")
        try:
            return self._stepped(lambda: self._stepper.step(numbers))
        except NotOnOffer as refusal:
            self._is_ready = True
            number = described(self._compiled, int(numbers[refusal.index]))
            raise UsageError(
                f"Option {number} is not in the mask of game {refusal.index}. No game was stepped."
            ) from None

    def _stepped(self, call: Callable[[], Report]) -> Step:
        self._is_ready = False
        report = call()
        self._is_ready = True
        terminated = report.status == int(Status.FINISHED)
        truncated = (report.status != int(Status.PAUSED)) ^ terminated
        rewards = np.zeros((self.size, self._compiled.players), np.float32)
        if len(finished := terminated.nonzero()[0]):
            rewards[finished] = self._reward.of(report.results[finished])
        return Step(report.seats, report.observations, report.masks, rewards, terminated, truncated)

    def __repr__(self) -> str:
        return f"<Batch of {self.size:,} games of {self.game.title!r}>"


def described(game: CompiledGame, number: int) -> str:
    """Return an option number as text for a message, with the option's name if the number is in range."""
    return f"{number} ({game.numbering.name(number)})" if 0 <= number < game.numbering.count else str(number)
