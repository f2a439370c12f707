"""Plays games in bulk or a move at a time, on the native runner if this machine allows it.

The native engine is imported only once it is picked: llvmlite is slow to load, and on some machines does not load.
"""

from __future__ import annotations

import functools
import os
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..core.reference import Answer
from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from .arrays import ints
from .protocol import WINNERS, Job, Matrix, Purpose, Results, Rows, Runner, Setup, Steps, Vector, row_slots
from .reference import ReferenceRunner
from .traces import answers_in

if TYPE_CHECKING:
    from .stepping import Stepper


@functools.cache
def _llvm_problem() -> str:
    try:
        import llvmlite.binding
    except (ImportError, OSError) as cause:
        first_line = str(cause).partition("\n")[0]
        return f"llvmlite will not load ({first_line})"
    try:
        llvmlite.binding.check_jit_execution()
    except OSError:  # compiled code would crash the process
        return "this system forbids executable memory"
    return ""


def native_problem() -> str:
    """Return the reason why games cannot be compiled here, or an empty string if they can."""
    if os.environ.get("GDL_ENGINE") == "reference":
        return "GDL_ENGINE is `reference`"
    return _llvm_problem()


def runner_for(
    game: CompiledGame, setup: Setup, is_native: bool, before_move: Callable[[], None] = lambda: None
) -> Runner:
    if not is_native:
        return ReferenceRunner(game, setup, before_move)
    from .native.runner import native_runner

    return native_runner(game, setup)


class Engine:
    """Plays whole games. Only a `thorough` engine is sure to report landmarks, and to test every option for errors.

    With `reference`, nothing is compiled, even where it could be. Only the reference runner calls `before_move`.
    """

    def __init__(
        self,
        game: CompiledGame,
        thorough: bool = False,
        reference: bool = False,
        before_move: Callable[[], None] = lambda: None,
    ) -> None:
        self.game, self.is_native = game, not (reference or native_problem())
        self._thorough, self._before_move = thorough, before_move
        self.prepare()

    def prepare(self) -> None:
        """Compile now, before any game is timed."""
        self._runner(Job(0, range(0), 1), is_plain=not self._thorough)

    def play(self, job: Job) -> Results:
        runner = self._runner(job, is_plain=not self._thorough and job.start is None and job.policy.is_random)
        rows = self._play(runner, job, job.games)
        meanings = (self.game.lowered.meanings[index] for index in runner.emitted())
        return Results(rows, Counter(each for each in meanings if isinstance(each, Landmark)))

    def trace(self, job: Job, number: int) -> list[Answer]:
        """Play the job's game with this number, and return all its answers in order."""
        runner = self._runner(job, is_plain=False)
        return answers_in(self.game, runner.traced(lambda: self._play(runner, job, range(number, number + 1))))

    def _runner(self, job: Job, is_plain: bool) -> Runner:
        setup = Setup(job.seed, Purpose.BULK, job.policy, job.until, self._thorough, is_plain)
        runner = runner_for(self.game, setup, self.is_native, self._before_move)
        runner.limit_turns(job.turn_limit)
        return runner

    def _play(self, runner: Runner, job: Job, games: range) -> Rows:
        start = ints(job.start.snapshot.slots if job.start else self.game.program.start)
        return runner.play_games(start, games, WINNERS + len(row_slots(self.game)))


class Walker:
    """Moves through one game, or through many states at once, with the slots in NumPy arrays.

    An answer is an index into a choice's options, a roll's faces, or a draw's kinds of piece. In a sealed block, the
    players act one after another in seat order.
    """

    def __init__(self, game: CompiledGame, seed: int = 0, reference: bool = False) -> None:
        import numpy as np

        self._game, self.is_native = game, not (reference or native_problem())
        self._runner = runner_for(game, Setup(seed, Purpose.GAME), self.is_native)
        self.slots: Vector = np.asarray(self._runner.slots)  # the runner's own slots, which change as play goes on
        self._rows = np.asarray(self._runner.rows)

    def restart(self, start: Vector, number: int) -> None:
        """Begin a game from these slots. Games with the same number get the same rolls and draws."""
        self._runner.restart(start.data, number)

    def walk(self, answer: int, stop: int) -> int:
        """Answer the current pause, play on, and return a `Status`. With NO_ANSWER, play may stop where it is."""
        return self._runner.answer(answer, stop)

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        return self._runner.advance(states, answers)

    @property
    def seat(self) -> int:
        return self._runner.seat()

    @property
    def turns(self) -> int:
        return self._runner.turns()

    def options(self) -> Matrix:
        """Return a row for each option of the current choice: the option's encoding, padded with zeros."""
        width = self._game.program.choice(self.slots.item(0)).answer.size
        return self._rows[: self._runner.count() * width].reshape(-1, width)


def stepper_for(game: CompiledGame, size: int, restarts: bool) -> Stepper:
    from .stepping import ReferenceStepper

    if native_problem():
        return ReferenceStepper(game, size, restarts)
    from .native.stepper import NativeStepper

    return NativeStepper(game, size, restarts)
