"""Checks every position of a game, if it has few enough."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..core.reference import Answer
from ..engines.engine import native_problem
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from ..studies.state_graph import FaultFound, Unsolvable, list_positions
from .checked_run import Run, checked_run
from .coverage import work_of_listing

# Each of these bounds the work of checking every position to about a second.
_MOST_POSITIONS = 250_000
_MOST_SLOTS = 15_000_000
_MOST_MOVES = 1_500_000
_MOST_WORK = 300_000_000  # in listing options, as the reference interpreter counts it
_REFERENCE_SHARE = 50


def proved(game: CompiledGame, choices: Sequence[State], progress: Callable[[int], None]) -> int | Run | None:
    """Return the number of positions if all are sound, the shortest game to a fault, or None if there are too many."""
    share = _REFERENCE_SHARE if native_problem() else 1
    limit = min(_MOST_POSITIONS, _MOST_SLOTS // len(game.program.start)) // share
    most_moves = (
        min(_MOST_MOVES, 4 * _MOST_SLOTS // len(game.program.start), _MOST_WORK // work_of_listing(game, choices))
        // share
    )
    try:
        return len(list_positions(game, limit, progress, most_moves=most_moves).numbers) - 1
    except Unsolvable:
        return None
    except FaultFound as fault:
        places = iter(fault.path)

        def answer(state: State, _: int) -> Answer | None:
            place = next(places, None)
            return place if place is None or state.is_chance else state.encodings(state.to_move[0])[place]

        run = checked_run(game, answer, game.model.turn_limit, inspect=False)
        assert run.finding, "the engines disagree about this game"
        return run
