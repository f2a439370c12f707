"""The `Stepper` protocol, which steps many games at once by option numbers, and its reference implementation.

One seat moves at a time, by giving one number, and chance is settled on the way to the next choice. In a sealed block
the players go in seat order, and none sees what the others have done.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl.diagnostics import UsageError

from ..runtime.compiled import CompiledGame
from ..runtime.match import by_chance, stream
from ..runtime.positions import Position
from .protocol import NO_SEAT, Matrix, Status, Vector

MOST_DEALS = 1_000  # how many games in a row may end before anyone has a choice
Actions = npt.NDArray[np.int64]


@frozen(eq=False)
class Report:
    """The result of a step, with a row for each game.

    `status` and `results` describe the game that was stepped. The other fields describe the game now in play, which is
    a new one after a restart.
    """

    status: Vector  # PAUSED or FINISHED; any other status means that the game was cut short
    results: Matrix  # for a finished game: the winners as a mask, and then the scores
    seats: Vector  # the seat to move, or NO_SEAT if no game is in play
    observations: npt.NDArray[np.float32]
    masks: npt.NDArray[np.bool_]

    @classmethod
    def empty(cls, game: CompiledGame, size: int) -> Report:
        """Return a report whose arrays are allocated but not initialized."""
        return cls(
            np.empty(size, np.int32),
            np.empty((size, 1 + game.players), np.int32),
            np.empty(size, np.int32),
            np.empty((size, game.planes.size), np.float32),
            np.empty((size, game.numbering.count), np.bool_),
        )


class NotOnOffer(Exception):
    """The option number given for the game at `index` is not in that game's mask. No game has been stepped."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


class Stepper(Protocol):
    """Steps many games together. A fault in the rules raises PlayError.

    If the stepper was made with `restarts`, a game that ends is replaced at once by a new one.
    """

    is_native: bool

    def seed(self, seed: int) -> None:
        """Give each game a stream of chance that depends only on the seed and the game's index."""

    def reset(self) -> Report: ...

    def step(self, actions: Actions) -> Report: ...

    def slots(self, index: int, seat: int | None) -> Sequence[int]:
        """Return one game's unmasked slots, without what seats other than this one have done in a sealed block."""


def nothing_to_choose(game: CompiledGame) -> UsageError:
    return UsageError(f"{game.title} ends before anyone has a choice, so there is nothing for an agent to do.")


class ReferenceStepper:
    is_native = False

    def __init__(self, game: CompiledGame, size: int, restarts: bool) -> None:
        self._game, self._size, self._restarts = game, size, restarts
        self._streams: list[random.Random] = []
        self._positions: list[Position] = []

    def seed(self, seed: int) -> None:
        self._streams = [stream(seed, "stepping", index) for index in range(self._size)]

    def reset(self) -> Report:
        self._positions = [self._new_game(rng) for rng in self._streams]
        return self._report(self._positions)

    def step(self, actions: Actions) -> Report:
        moves = list(zip(self._positions, actions.tolist(), self._streams, strict=True))
        for index, (position, number, _) in enumerate(moves):
            if number not in position.following:
                raise NotOnOffer(index)
        stepped = [_past_chance(position.after(number), rng) for position, number, rng in moves]
        self._positions = [
            self._new_game(rng) if position.has_ended and self._restarts else position
            for position, rng in zip(stepped, self._streams, strict=True)
        ]
        return self._report(stepped)

    def slots(self, index: int, seat: int | None) -> Sequence[int]:
        return self._positions[index].state.snapshot_for(seat).slots

    def _new_game(self, rng: random.Random) -> Position:
        for _ in range(MOST_DEALS):
            if not (position := _past_chance(Position.start(self._game), rng)).has_ended:
                return position
        raise nothing_to_choose(self._game)

    def _report(self, stepped: list[Position]) -> Report:
        report, winners = Report.empty(self._game, self._size), self._game.layout.winners
        for index, (old, new) in enumerate(zip(stepped, self._positions, strict=True)):
            report.status[index] = Status.TOO_LONG if old.is_cut_short else Status.PAUSED
            if old.state.is_over:
                report.status[index] = Status.FINISHED
                report.results[index] = old.state.snapshot.slots[winners], *old.state.result.scores
            report.seats[index] = NO_SEAT if new.seat is None else new.seat
            report.observations[index] = 0 if new.seat is None else new.observation(new.seat)
            report.masks[index] = self._game.numbering.mask(new.following)
        return report


def _past_chance(position: Position, rng: random.Random) -> Position:
    while position.state.is_chance and not position.has_ended:
        position = position.after_chance(by_chance(position.state, rng).answer)
    return position
