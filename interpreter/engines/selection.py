"""Picks the native engine where it will run, and the reference engine elsewhere.

The native engine is imported only once it is picked: llvmlite is slow to load, and on some machines does not load.
"""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING

from ..core.reference import Answer
from ..runtime.compiled import CompiledGame
from .protocol import Engine, Job, Results, Walker
from .reference import ReferenceEngine, ReferenceWalker
from .stepping import ReferenceStepper, Stepper

if TYPE_CHECKING:
    from .thinking.playing import BotPlay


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
    """Why games will be played by the reference interpreter; nothing if they will be compiled."""
    if os.environ.get("GDL_ENGINE") == "reference":
        return "GDL_ENGINE is `reference`"
    return _llvm_problem()


def engine_for(game: CompiledGame, thorough: bool = False) -> Engine:
    """Only a `thorough` one is sure to report landmarks."""
    if native_problem():
        return _WithBots(game, ReferenceEngine(game))
    from .native.engine import NativeEngine

    return _WithBots(game, NativeEngine(game, thorough))


def bot_play_for(game: CompiledGame, job: Job) -> BotPlay:
    from .thinking.playing import BotPlay

    return BotPlay(game, job, native=not native_problem())


class _WithBots:
    """An engine that hands a job with sensible or restricted seats to the bots."""

    def __init__(self, game: CompiledGame, engine: Engine) -> None:
        self.is_native = engine.is_native
        self._game, self._engine = game, engine

    def play(self, job: Job) -> Results:
        if job.policy.needs_bots:
            return bot_play_for(self._game, job).batch()
        return self._engine.play(job)

    def trace(self, job: Job, number: int) -> list[Answer]:
        if job.policy.needs_bots:
            return bot_play_for(self._game, job).trace(number)
        return self._engine.trace(job, number)


def walker_for(game: CompiledGame, seed: int = 0, turn_limit: int | None = None, reference: bool = False) -> Walker:
    """With `reference`, nothing is compiled, even where it could be."""
    turn_limit = turn_limit or game.model.turn_limit
    if reference or native_problem():
        return ReferenceWalker(game, seed, turn_limit)
    from .native.engine import NativeWalker

    return NativeWalker(game, seed, turn_limit)


def stepper_for(game: CompiledGame, size: int, restarts: bool) -> Stepper:
    if native_problem():
        return ReferenceStepper(game, size, restarts)
    from .native.stepper import NativeStepper

    return NativeStepper(game, size, restarts)
