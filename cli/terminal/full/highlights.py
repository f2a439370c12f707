"""Finds the squares to light for an option."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gdl.interpreter import PlayError
from gdl.interpreter.bots.sampling import NoSample, sample
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.events import TESTER, data
from gdl.interpreter.runtime.state import Option, State
from gdl.model.types import NONE, Square

from ...display.rims import cells_of
from ...display.scene import BoardView, Scene
from ...table import changes
from ...table.changes import Mark, SquareKey
from ...table.moves import Candidate

_LEAST_SQUARES = 4  # answers; fewer are easier to take as a list
_DIRECTIONS = {"up": (1, 0), "down": (-1, 0), "left": (0, -1), "right": (0, 1)}


def named_squares(option: Option) -> list[SquareKey]:
    """Return the squares in an option's label and parts."""
    found = (
        (each.type.board, *divmod(each.code, each.type.board.topology.size))
        for each in data(option.nodes, 1 << option.seat)
        if isinstance(each.type, Square) and each.code != NONE
    )
    return list(dict.fromkeys(found))


def any_squares(options: Iterable[Option]) -> set[SquareKey]:
    return {key for option in options for key in named_squares(option)}


def lit_squares(state: State, options: Sequence[Option]) -> list[SquareKey]:
    """Return the squares to light for an answer that leaves these options: those in all of them, or else in any."""
    named = [named_squares(option) for option in options]
    if len(options) == 1:
        return named[0] or _landings(state, options[0])
    return [key for key in named[0] if all(key in each for each in named)] or list(any_squares(options))


def square_toward(answers: Sequence[Sequence[Option]], start: int, key: str, scene: Scene) -> int | None:
    """Return the answer that an arrow key leads to on the board, if every answer is a square of one board."""
    if len(answers) < _LEAST_SQUARES or not all(answers):
        return None
    named = [named_squares(options[0]) for options in answers]
    if not all(named):
        return None
    for squares in ([each[0] for each in named], [each[-1] for each in named]):
        for board, cells in _cells(scene):
            is_all_here = all(each[:2] == (board.component, board.copy) and each[2] in cells for each in squares)
            if is_all_here and len(set(squares)) == len(squares):
                return _nearest([cells[index][::-1] for *_, index in squares], start, key, bool(board.component.base))
    return None


def _cells(scene: Scene) -> Iterator[tuple[BoardView, Mapping[int, tuple[float, float]]]]:
    """Yield each board that has rows and columns, with where its squares, corners or edges lie in them."""
    for board in (each for each in scene.boards if not each.geometry.is_winding):
        yield board, board.geometry.cells
        yield from ((layer, cells_of(board.geometry, layer.geometry.topology)) for layer in board.rims)


def _nearest(places: Sequence[tuple[float, float]], start: int, key: str, is_scattered: bool) -> int | None:
    """Return the nearest place in the key's direction. Each place is a row, counted upward, and a column.

    Among corners and edges, which are scattered, a place that is straight ahead beats a nearer one far to the side.
    """
    up, right = _DIRECTIONS[key]
    distances = {}
    for at, (row, column) in enumerate(places):
        rise, run = row - places[start][0], column - places[start][1]
        if (ahead := rise * up + run * right) > 0:
            aside = abs(rise * right + run * up)
            distances[at] = (ahead + 2 * aside, aside) if is_scattered else (ahead, aside)
    return min(distances, key=distances.__getitem__, default=None)


def _landings(state: State, option: Option) -> list[SquareKey]:
    """Return the squares where something would arrive, as with "Go 7 forward", unless a secret could have a say."""
    seat, game = option.seat, state.game
    if state.branches:
        return []
    seen, whole = state.view(seat), views.view(state, seat, TESTER)
    secrets = ((each, copy) for each in game.model.components if not each.is_open for copy in range(each.copies))
    if any(seen.codes(*secret) != whole.codes(*secret) for secret in secrets):
        return []
    with contextlib.suppress(PlayError, NoSample):
        guess = sample(state, seat, random.Random(0), trial=0)  # never the true state, whose `let` names may be secret
        if option in guess.options(seat):
            marks = changes.between(seen, guess.apply(option).view(seat)).squares
            return [key for key, mark in marks.items() if mark is Mark.ARRIVED]
    return []


def options_in(candidates: Sequence[Candidate[Any]]) -> list[Option]:
    """Return the candidates' moves. The list is empty if the menu is of something else, such as verdicts."""
    return [each.move for each in candidates if isinstance(each.move, Option)]
