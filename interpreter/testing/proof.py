"""Checks every position of a game that has few enough."""

from __future__ import annotations

from collections.abc import Callable

from ..core.reference import Answer
from ..engines.engine import native_problem
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from ..studies.positions import FaultFound, Unsolvable, list_positions
from .watching import Run, watch

# Each bounds the work to about a second.
_MOST_POSITIONS = 250_000
_MOST_SLOTS = 15_000_000
_MOST_MOVES = 1_500_000
_REFERENCE_SHARE = 50


def proved(game: CompiledGame, progress: Callable[[int], None]) -> int | Run | None:
    """How many positions there are, if none has a fault; the shortest game to one that has; or None if too many."""
    share = _REFERENCE_SHARE if native_problem() else 1
    limit = min(_MOST_POSITIONS, _MOST_SLOTS // len(game.program.start)) // share
    most_moves = min(_MOST_MOVES, 4 * _MOST_SLOTS // len(game.program.start)) // share
    try:
        return len(list_positions(game, limit, progress, most_moves=most_moves).numbers) - 1
    except Unsolvable:
        return None
    except FaultFound as fault:
        places = iter(fault.path)

        def answer(state: State, _: int) -> Answer | None:
            place = next(places, None)
            return place if place is None or state.is_chance else state.encodings(state.to_move[0])[place]

        run = watch(game, answer, game.model.turn_limit, inspect=False)
        assert run.finding, "the engines disagree about this game"
        return run
