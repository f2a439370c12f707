"""Exact figures for a game whose positions can be listed."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl import model as m
from gdl.keywords import Visibility

from ..engines.protocol import Matrix, win_shares
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from .chains import TOLERANCE, Floats, Layers
from .state_graph import (
    RESULT_FIRST,
    RESULT_SCORES,
    RESULT_WINNERS,
    StateGraph,
    Unsolvable,
    default_limit,
    list_positions,
)

_TIE = TOLERANCE / 100  # moves that differ by less are equally good
_MOST_OPENINGS = 100  # different positions at the first choice
_MOST_CHANCE_MOVES = 20_000  # the most that are followed in the search for openings
_INSTEAD = "`--policy random` works for any game, and `gdl simulate --bots search` shows strong play."


@frozen
class Opening:
    after: tuple[str, ...]  # what chance brought before it
    moves: tuple[str, ...]
    position: int  # openings with the same number are different ways to one position


@frozen
class Solution:
    """A game's exact figures. `wins` and `scores` go by turn order, and the means are over the games that end."""

    states: int
    wins: tuple[float, ...]
    draws: float
    never: float
    turns: float | None
    choices: float | None
    scores: tuple[float, ...]
    openings: tuple[Opening, ...]
    has_all_openings: bool


def solve(
    game: CompiledGame,
    best: bool,
    limit: int | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Solution:
    """Solve a game in which each player picks evenly among their best moves, or without `best` among all moves."""
    if best:
        _check_sides(game)
    inspect = functools.partial(_check_secrets, game) if best else lambda _: None
    graph = list_positions(game, limit or default_limit(game), lambda n: progress("Positions listed", n, 0), inspect)
    layers, chances, payoffs = Layers(graph), graph.chances, np.zeros(len(graph.seats))
    if best:
        payoffs[graph.endings] = _payoffs(game, graph)
        values = layers.best_values(payoffs, functools.partial(progress, "Finding the best moves"))
        chances = _among_best(graph, values)
    visits, ending = layers.flows(chances, functools.partial(progress, "Adding up"))
    # Following the best moves must bring what the start is worth. It does not if they only go round and round.
    if best and abs(visits @ payoffs - values[0]) > 1000 * TOLERANCE * max(1, abs(values[0])):
        raise Unsolvable(f"Best play here turns on who can stall for longest, and has no settled value. {_INSTEAD}")
    weights = visits[graph.endings]
    shares = _from_first(graph, _shares(game, graph))
    scores = _from_first(graph, _scores(game, graph))
    ends = float(weights.sum())
    turns = float((visits[graph.origins] * chances * graph.turns) @ ending[graph.targets])
    choices = float((visits[graph.origins] * chances * (graph.seats[graph.origins] >= 0)) @ ending[graph.targets])
    openings, has_all_openings = _openings(game, graph, chances) if best else ((), True)
    return Solution(
        states=len(graph.seats) - 1,
        wins=tuple((weights @ shares).tolist()),
        draws=float(weights[graph.results[:, RESULT_WINNERS] == 0].sum()),
        never=max(0.0, 1 - ends) if ending[0] < 1 else 0.0,
        turns=turns / ends if ends else None,
        choices=choices / ends if ends else None,
        scores=tuple((weights @ scores / (ends or 1)).tolist()),
        openings=openings,
        has_all_openings=has_all_openings,
    )


def _shares(game: CompiledGame, graph: StateGraph) -> Floats:
    return win_shares(graph.results[:, RESULT_WINNERS], game.players)


def _scores(game: CompiledGame, graph: StateGraph) -> Floats:
    return graph.results[:, RESULT_SCORES : RESULT_SCORES + game.players].astype(np.float64)


def _from_first(graph: StateGraph, by_seat: Floats) -> Floats:
    """Rotates each ending's row, so that it starts from whoever took the first turn."""
    players = by_seat.shape[1]
    first = np.maximum(graph.results[:, [RESULT_FIRST]], 0)
    seats = (first + np.arange(players)) % players
    return np.take_along_axis(by_seat, seats, axis=1)


def _check_sides(game: CompiledGame) -> None:
    if game.players > 2:
        raise Unsolvable(
            f"With {game.players} players there is no one best play: what is best for each depends on whom the"
            f" others favor. {_INSTEAD}"
        )
    if game.players == 2 and game.has_seals:
        raise _secret("the players choose at once")
    for component in game.model.components:
        is_hidden = component.visibility is Visibility.HIDDEN and not isinstance(component, m.Stack)
        if is_hidden or (component.is_private and game.players == 2):
            raise _secret(f"`{component.name}` is {component.visibility.value}")


def _check_secrets(game: CompiledGame, states: Matrix) -> None:
    """Raise Unsolvable if a piece lies face down in a set place. A shuffled deck has no order, so it is no secret."""
    for component, area in game.lowered.areas.items():
        if component.visibility is Visibility.HIDDEN and area.cells.base is not None:
            cells, shown = states[:, area.cells.slots], states[:, area.shown.slots]
            if ((cells >= 0) & (shown != game.everyone)).any():
                raise _secret(f"`{component.name}` holds pieces that a player has not seen")


def _secret(cause: str) -> Unsolvable:
    return Unsolvable(f"Best play is worked out only for games with no secrets, and here {cause}. {_INSTEAD}")


def _payoffs(game: CompiledGame, graph: StateGraph) -> Floats:
    """Return each ending's value to the first seat: by who wins, or by the scores if nobody can ever win."""
    has_wins = graph.results[:, RESULT_WINNERS].any()
    gains = _shares(game, graph) if has_wins else _scores(game, graph)
    if game.players == 1:
        return gains[:, 0]
    payoffs: Floats = gains[:, 0] - gains[:, 1]
    is_opposed = payoffs.any() if has_wins else len(np.unique(gains.sum(axis=1))) <= 1
    if not is_opposed:
        cause = "they only ever win together" if has_wins else "their scores do not add up to a fixed total"
        raise Unsolvable(f"The two players' interests are not opposed: {cause}. {_INSTEAD}")
    return payoffs


def _among_best(graph: StateGraph, values: Floats) -> Floats:
    """Return the chance of each move, if each player picks evenly among those that keep the position's value."""
    is_choice = graph.seats[graph.origins] >= 0
    is_best = np.abs(values[graph.targets] - values[graph.origins]) <= _TIE * max(1, np.abs(values).max())
    ties: npt.NDArray[np.int64] = np.bincount(graph.origins[is_best], minlength=len(values))
    return np.where(is_choice, is_best / np.maximum(ties, 1)[graph.origins], graph.chances)


def _openings(game: CompiledGame, graph: StateGraph, chances: Floats) -> tuple[tuple[Opening, ...], bool]:
    """Return the best moves at each first choice, nearest first, and whether every first choice was found.

    Chance is followed only once from each position, so a roll that can repeat for ever adds no more ways.
    """
    found: list[Opening] = []
    positions: set[int] = set()
    start = game.start()
    seen = {start}
    waiting: deque[tuple[State, tuple[str, ...]]] = deque([(start, ())])
    followed, is_whole = 0, True
    while waiting:
        state, after = waiting.popleft()
        for seat in state.to_move:
            position = graph.number(state.snapshot_for(seat).slots, game.players)
            positions.add(position)
            if len(positions) > _MOST_OPENINGS:
                return tuple(found), False
            options = zip(state.options(seat), chances[np.searchsorted(graph.origins, position) :], strict=False)
            found.append(Opening(after, tuple(str(option) for option, chance in options if chance), position))
        if state.is_chance and followed >= _MOST_CHANCE_MOVES:
            is_whole = False
            continue
        for outcome, _ in state.outcomes():
            followed += 1
            reached = state.apply(outcome)
            if not (reached.is_chance and reached in seen):
                seen.add(reached)
                waiting.append((reached, (*after, str(outcome))))
    return tuple(found), is_whole
