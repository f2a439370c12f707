"""Positions of many games played side by side, for questions such as which squares are ever reached."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..engines.engine import Walker
from ..engines.protocol import NO_ANSWER, Matrix, Status, Vector
from ..runtime.compiled import CompiledGame

_SLOTS_AT_ONCE = 100_000
_GAMES_NATIVE = range(8, 257)  # side by side
_GAMES_REFERENCE = 2


def positions(game: CompiledGame, seed: int, moves: int) -> Iterator[tuple[Matrix, Vector]]:
    """After each of so many moves: the slots of every game, and the seats that have begun a turn or must choose.

    Every outcome of chance is taken to be as likely as any other, which reaches the rare ones sooner.
    """
    walker, start, rng = Walker(game), np.array(game.program.start, np.int32), np.random.default_rng(seed)
    width = min(max(_SLOTS_AT_ONCE // len(start), _GAMES_NATIVE[0]), _GAMES_NATIVE[-1])
    width = width if walker.is_native else _GAMES_REFERENCE
    states, counts = np.tile(start, (width, 1)), np.zeros(width, np.int32)  # a game with no count starts again
    for _ in range(moves):
        states[counts == 0] = start
        answers = np.where(counts > 0, rng.integers(0, np.maximum(counts, 1)), NO_ANSWER)
        steps = walker.advance(states, answers.astype(np.int32))
        moved, is_paused = steps.status != Status.IMPOSSIBLE, steps.status == Status.PAUSED
        states[moved] = steps.states[moved]
        counts = np.where(moved, np.where(is_paused, steps.answers, 0), counts).astype(np.int32)
        sound = is_paused | (steps.status == Status.FINISHED)
        took_turns = moved & (steps.turns > 0)
        seats = [steps.seat[is_paused], steps.first[took_turns], steps.states[took_turns, game.layout.active]]
        yield steps.states[sound], np.concatenate(seats)
