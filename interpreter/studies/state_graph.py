"""Lists every position that a game can reach, and the moves between them."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl.diagnostics import GdlError

from ..engines.engine import Walker
from ..engines.protocol import NO_ANSWER, Matrix, Status, Vector, row_slots
from ..engines.reference import fault_of
from ..runtime.compiled import CompiledGame
from ..runtime.events import TESTER
from ..runtime.faults import PlayError

CHANCE, OVER = -1, -2  # in place of a seat
# The columns of `StateGraph.results`.
RESULT_FIRST, RESULT_WINNERS, RESULT_ENDING, RESULT_STOPPED_BY, RESULT_SCORES = range(5)
MOST_POSITIONS = 3_000_000
_MOST_SLOTS = 60_000_000  # in all the positions together, which bounds the time and memory before a refusal
_BATCH_SLOTS_NATIVE = 2_000_000  # in the moves that are made at once
_BATCH_SLOTS_REFERENCE = 100_000
_FIRST_BATCH = 100  # moves; batches grow with the positions, so that a hopeless listing wastes little
_NOBODY_YET = -1  # in place of whoever took the first turn


class Unsolvable(GdlError):
    """This game has no exact figures of the kind asked for."""


class FaultFound(PlayError):
    """The rules break down after these moves from the start, each an answer as a `Walker` takes it."""

    def __init__(self, fault: PlayError, path: list[int]) -> None:
        super().__init__(fault.diagnostics[0], fault.unmasked)
        self.path = path


@frozen(eq=False)
class StateGraph:
    """Every position of a game, and the moves between them, sorted by origin. Position 0 comes before the start."""

    numbers: dict[bytes, int]  # of each position, by its slots and then who took the first turn
    seats: Vector  # who chooses at each position
    origins: Vector  # the position that each move is made from
    targets: Vector  # and the one that it leads to
    chances: npt.NDArray[np.float64]  # of each move, under random play
    turns: Vector  # that begin during each move
    endings: Vector  # the positions at which the game is over
    results: Matrix  # for each of those: who took the first turn, then the slots of `row_slots`

    def number(self, slots: Sequence[int], players: int) -> int:
        keys = (np.array([*slots, first], np.int32).tobytes() for first in range(_NOBODY_YET, players))
        return next(self.numbers[key] for key in keys if key in self.numbers)


def default_limit(game: CompiledGame) -> int:
    return min(MOST_POSITIONS, max(1000, _MOST_SLOTS // len(game.program.start) // 1000 * 1000))


@frozen(eq=False)
class _Frontier:
    """Positions whose moves have yet to be made."""

    numbers: Vector
    states: Matrix  # the slots of each, and then who took the first turn
    move_counts: Vector


def list_positions(
    game: CompiledGame,
    limit: int,
    progress: Callable[[int], None],
    inspect: Callable[[Matrix], None] = lambda _: None,
    most_moves: float = math.inf,
) -> StateGraph:
    """List the positions breadth first, many moves at a time. `inspect` is given each at which somebody chooses."""
    walker, size = Walker(game), len(game.program.start)
    batch_slots = _BATCH_SLOTS_NATIVE if walker.is_native else _BATCH_SLOTS_REFERENCE
    numbers = {b"": 0}
    # The graph's arrays, with a piece from each batch.
    seats = [np.array([CHANCE], np.int32)]
    origins: list[Vector] = []
    targets: list[Vector] = []
    given: list[Vector] = []
    chances: list[npt.NDArray[np.float64]] = []
    turns: list[Vector] = []
    endings: list[Vector] = []
    results: list[Matrix] = []
    before_the_start = np.array([[*game.program.start, _NOBODY_YET]], np.int32)
    waiting = deque([_Frontier(np.zeros(1, np.int32), before_the_start, np.ones(1, np.int32))])
    while waiting:
        is_first_move = not origins  # the one from position 0 to the start, which needs no answer
        movers, states, answers = _next_moves(waiting, max(1, min(batch_slots // size, _FIRST_BATCH + len(numbers))))
        if is_first_move:
            answers = np.full(1, NO_ANSWER, np.int32)
        steps = walker.advance(states[:, :size], answers)
        faults = (steps.status == Status.FAULT).nonzero()[0]
        if len(faults):
            at = faults[0]
            path = [] if is_first_move else [*_path_to(movers[at], origins, targets, given), int(answers[at])]
            fault = fault_of(game, states[at, :size], [answers[at]], TESTER)
            assert fault, "the engines disagree about this move"
            raise FaultFound(fault, path)

        # Number the positions that the possible moves lead to.
        first = np.where((states[:, size] == _NOBODY_YET) & (steps.turns > 0), steps.first, states[:, size])
        possible = (steps.status != Status.IMPOSSIBLE).nonzero()[0]
        reached = np.column_stack([steps.states, first])[possible]
        reached[steps.status[possible] == Status.TOO_LONG] = -1  # one position with no way on stands for all of these
        already_known = len(numbers)
        keys = reached.view(f"V{4 * (size + 1)}").ravel().tolist()  # each row as bytes
        reached_numbers = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
        if len(numbers) - 1 > limit or most_moves < 0:
            raise Unsolvable(
                f"{game.title} has more than {limit:,} positions. For close figures, use `gdl simulate`;"
                " to go further, give a larger --max-positions."
            )
        origins.append(movers[possible])
        targets.append(reached_numbers)
        given.append(answers[possible])
        chances.append(np.ones(1) if is_first_move else steps.weight[possible] / steps.total[possible])
        turns.append(steps.turns[possible])

        # Describe each new position, from the first move that led to it.
        to_new = (reached_numbers >= already_known).nonzero()[0]
        new_numbers, firsts = np.unique(reached_numbers[to_new], return_index=True)
        new_states, moves = reached[to_new[firsts]], possible[to_new[firsts]]
        seat = steps.seat[moves]
        is_over, is_paused = steps.status[moves] == Status.FINISHED, steps.status[moves] == Status.PAUSED
        seats.append(np.select([is_over, is_paused], [OVER, seat], CHANCE).astype(np.int32))
        endings.append(new_numbers[is_over])
        results.append(new_states[is_over][:, [size, *row_slots(game)]])
        inspect(new_states[is_paused & (seat >= 0)])
        most_moves -= int(steps.answers[moves][is_paused].sum())  # counted ahead, so as to give up before making them
        if is_paused.any():
            waiting.append(_Frontier(new_numbers[is_paused], new_states[is_paused], steps.answers[moves][is_paused]))
        progress(len(numbers) - 1)
    return StateGraph(
        numbers,
        seats=np.concatenate(seats),
        origins=np.concatenate(origins),
        targets=np.concatenate(targets),
        chances=np.concatenate(chances),
        turns=np.concatenate(turns),
        endings=np.concatenate(endings),
        results=np.concatenate(results),
    )


def _path_to(position: int, origins: list[Vector], targets: list[Vector], answers: list[Vector]) -> list[int]:
    """Return the answers of the moves that first led to a position."""
    origin, target, answer = map(np.concatenate, (origins, targets, answers))
    path: list[int] = []
    while position := int(origin[move := np.argmax(target == position)]):
        path.insert(0, int(answer[move]))
    return path


def _next_moves(waiting: deque[_Frontier], most: int) -> tuple[Vector, Matrix, Vector]:
    """Takes positions off the queue. For each of their moves, gives its position's number and row, and its answer."""
    frontier = waiting.popleft()
    numbers, states, counts = frontier.numbers, frontier.states, frontier.move_counts
    taken = max(1, int(np.searchsorted(np.cumsum(counts), most)))
    if taken < len(numbers):
        waiting.appendleft(_Frontier(numbers[taken:], states[taken:], counts[taken:]))
    counts = counts[:taken]
    # Counts of [2, 3] give the rows [0, 0, 1, 1, 1] and the answers [0, 1, 0, 1, 2].
    rows = np.repeat(np.arange(len(counts)), counts)
    starts = np.cumsum(counts) - counts
    answers = np.arange(len(rows)) - starts[rows]
    return numbers[rows], states[rows], answers.astype(np.int32)
