"""Lists every position that a game can reach, and the moves between them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl.diagnostics import GdlError

from ..engines.protocol import NO_ANSWER, Matrix, Status, Vector, row_slots
from ..engines.reference import fault_of
from ..engines.selection import walker_for
from ..runtime.compiled import CompiledGame

CHANCE, OVER = -1, -2  # in place of a seat
MOST_POSITIONS = 3_000_000
_MOST_SLOTS = 60_000_000  # in all the positions together, which bounds the time and memory before a refusal
_BATCH_SLOTS = {True: 2_000_000, False: 100_000}  # by whether the engine is native


class Unsolvable(GdlError):
    """This game has no exact figures of the kind asked for."""


@frozen(eq=False)
class Graph:
    """Position 0 comes before the start. Moves are in the order of the positions that they are made from."""

    numbers: dict[bytes, int]
    seats: Vector  # who chooses at each position
    origins: Vector
    targets: Vector
    chances: npt.NDArray[np.float64]  # of each move, under random play
    turns: Vector  # that begin during each move
    endings: Vector  # the positions at which the game is over
    results: Matrix  # for each of those: who took the first turn, then the slots of `row_slots`

    def number(self, slots: Sequence[int], players: int) -> int:
        keys = (np.array([*slots, first], np.int32).tobytes() for first in range(-1, players))
        return next(self.numbers[key] for key in keys if key in self.numbers)


def default_limit(game: CompiledGame) -> int:
    return min(MOST_POSITIONS, max(1000, _MOST_SLOTS // len(game.program.start) // 1000 * 1000))


def list_positions(
    game: CompiledGame, limit: int, progress: Callable[[int], None], inspect: Callable[[Matrix], None] = lambda _: None
) -> Graph:
    """`inspect` sees every position at which somebody chooses. Who took the first turn is part of a position."""
    walker, size = walker_for(game), len(game.program.start)
    numbers = {b"": 0}
    seats, endings, results = [np.array([CHANCE], np.int32)], list[Vector](), list[Matrix]()
    moves: list[tuple[Vector, Vector, npt.NDArray[np.float64], Vector]] = []
    waiting = deque([(np.zeros(1, np.int32), np.array([[*game.program.start, -1]], np.int32), np.ones(1, np.int32))])
    while waiting:
        origins, states, answers = _next_moves(waiting, max(1, _BATCH_SLOTS[walker.is_native] // size))
        steps = walker.advance(states[:, :size], answers if moves else np.full(1, NO_ANSWER, np.int32))
        for at in (steps.status == Status.FAULT).nonzero()[0][:1]:
            raise fault_of(game, states[at, :size], answers[at] if moves else NO_ANSWER)
        first = np.where((states[:, size] < 0) & (steps.turns > 0), steps.first, states[:, size])
        kept = (steps.status != Status.IMPOSSIBLE).nonzero()[0]
        reached = np.column_stack([steps.states, first])[kept]
        reached[steps.status[kept] == Status.TOO_LONG] = -1  # one position with no way on stands for all of these
        known, keys = len(numbers), reached.view(f"V{4 * (size + 1)}").ravel().tolist()
        targets = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
        if len(numbers) - 1 > limit:
            raise Unsolvable(
                f"{game.title} has more than {limit:,} positions. For close figures, use `gdl simulate`;"
                " to go further, give a larger --max-positions."
            )
        chances = steps.weight[kept] / steps.total[kept] if moves else np.ones(1)
        moves.append((origins[kept], targets, chances, steps.turns[kept]))
        fresh, places = np.unique(targets[targets >= known], return_index=True)
        places = (targets >= known).nonzero()[0][places]
        status, seat, reached = steps.status[kept][places], steps.seat[kept][places], reached[places]
        is_over, is_paused = status == Status.FINISHED, status == Status.PAUSED
        seats.append(np.where(is_over, OVER, np.where(is_paused, seat, CHANCE)).astype(np.int32))
        endings.append(fresh[is_over])
        results.append(reached[is_over][:, [size, *row_slots(game)]])
        inspect(reached[is_paused & (seat >= 0)])
        if is_paused.any():
            waiting.append((fresh[is_paused], reached[is_paused], steps.answers[kept][places][is_paused]))
        progress(len(numbers) - 1)
    return Graph(numbers, *map(np.concatenate, (seats, *zip(*moves, strict=True), endings, results)))


def _next_moves(waiting: deque[tuple[Vector, Matrix, Vector]], most: int) -> tuple[Vector, Matrix, Vector]:
    """Takes positions off the queue, and gives a row for each of their moves: its position, slots and answer."""
    numbers, states, counts = waiting.popleft()
    taken = max(1, int(np.searchsorted(np.cumsum(counts), most)))
    if taken < len(numbers):
        waiting.appendleft((numbers[taken:], states[taken:], counts[taken:]))
    counts = counts[:taken]
    rows = np.repeat(np.arange(len(counts)), counts)
    return numbers[rows], states[rows], (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]).astype(np.int32)
