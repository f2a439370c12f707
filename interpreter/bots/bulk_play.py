"""Plays a job that has sensible or restricted seats, either in bulk or one choice at a time."""

from __future__ import annotations

from collections import Counter

import numpy as np
import numpy.typing as npt

from ..core.reference import Answer
from ..engines.arrays import blank_ints, ints
from ..engines.engine import Engine, native_problem
from ..engines.protocol import WINNERS, Job, Matrix, Purpose, Results, Vector, row_slots
from ..engines.traces import answers_in
from ..runtime.compiled import CompiledGame
from .factory import factory_for
from .tuning_cache import tuning_for


class BotPlay:
    """Plays a job's games with bots. A game goes the same way whether it is played by `batch` or from `begin`.

    An object must be used by only one thread. To watch a game choice by choice:

        status = play.begin(number)
        while status == Status.PAUSED:
            status = play.take(play.choose())
    """

    def __init__(self, game: CompiledGame, job: Job, native: bool) -> None:
        """The first `BotPlay` for a game is slow to make, since it compiles the game and tunes the bots."""
        self.is_native = native
        factory = factory_for(game, native)
        self._job, self._backend, self._width = job, factory.backend, WINNERS + len(row_slots(game))
        self._game, self._runner = game, factory.runner(job.seed, Purpose.GAME)
        self._games = factory.games(
            job, tuning_for(factory) if job.policy.sensible else factory.untuned, runner=self._runner
        )
        self._judge = self._games.chosen.judge
        self._widths = [choice.width for choice in self._games.chosen.dealer.choices]
        self.slots: Vector = np.asarray(self._runner.slots)  # the runner's own slots, which change as play goes on

    def batch(self) -> Results:
        return Results(self._rows(self._job.games), Counter())

    def trace(self, number: int) -> list[Answer]:
        return answers_in(self._game, self._runner.traced(lambda: self._rows(range(number, number + 1))))

    def _rows(self, games: range) -> Matrix:
        rows, until = blank_ints(len(games) * self._width), sum(1 << status for status in self._job.until)
        played = self._backend.call(lambda: self._games.play(games.start, len(games), until, rows))
        return np.asarray(rows).reshape(-1, self._width)[:played]

    def begin(self, number: int) -> int:
        """Start the game with this number, play on to its first choice, and return a `Status`."""
        return self._games.begin(number)

    def choose(self) -> int:
        """Return the index of the option that the policy takes. Call this only once at each choice."""
        return self._games.choose()

    def choose_again(self, allowed: list[int]) -> int:
        """Return the index of the option that a sensible bot takes instead, if it may take only one of these."""
        return self._games.choose_again(ints(allowed))

    def take(self, answer: int) -> int:
        return self._games.take(answer)

    def options(self) -> Matrix:
        """Return a row for each option of the current choice: the option's encoding, padded with zeros."""
        width = self._widths[self.slots[0]]
        return np.asarray(self._runner.rows)[: self._runner.count() * width].reshape(-1, width)

    @property
    def seat(self) -> int:
        return self._runner.seat()

    @property
    def turns(self) -> int:
        return self._runner.turns()

    def chances(self) -> list[float]:
        """Estimate each seat's chance of winning from here, with every secret seen. The remainder is nobody's.

        The estimate is fitted to self-play only if the job has a sensible seat and the rules have no `bot score`.
        """
        self._judge.estimate(self._runner.slots)
        return list(self._judge.chances)

    def features(self) -> npt.NDArray[np.float64]:
        """Return, for each seat, the features from which the last call of `chances` made its estimate."""
        return np.asarray(self._judge.features).reshape(len(self._judge.chances), -1)


def bot_play_for(game: CompiledGame, job: Job) -> BotPlay:
    return BotPlay(game, job, native=not native_problem())


class EngineWithBots(Engine):
    """An engine that also takes a job with sensible or restricted seats."""

    def prepare(self) -> None:
        """Compile nothing yet, since games with bots need other code than random games do."""

    def play(self, job: Job) -> Results:
        return bot_play_for(self.game, job).batch() if job.policy.needs_bots else super().play(job)

    def trace(self, job: Job, number: int) -> list[Answer]:
        return bot_play_for(self.game, job).trace(number) if job.policy.needs_bots else super().trace(job, number)
