"""Delta debugging: takes parts out of a game or an example, for as long as it still shows what it should."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from attrs import evolve

from ..core import program as c
from ..core.reference import Answer, declines
from ..runtime.state import State
from .checked_run import MoveSource, PlayedMove, Run

R = TypeVar("R", bound=Run)
Play = Callable[[MoveSource, int], R]  # plays one game from a source of moves, for at most so many turns

_SPARE_MOVES = 50  # that a loose replay may make beyond those that it was given


def minimize(best: R, play: Play[R], offer: Callable[[R], bool], effort: int) -> None:
    """Take runs of turns, and then single moves, out of a game, and `offer` each game that results.

    `offer` returns whether that game is the new best. `effort` is a budget, in moves replayed. The search stops early
    once a third of the budget has gone by with nothing gained.
    """
    patience = effort // 3
    give_up_at = effort - patience
    improved = True
    while improved and effort > give_up_at:
        improved = False
        for edit in _edits(best):
            moves = edit(best)
            effort -= best.cost + 5
            if effort < give_up_at:
                break
            if moves != best.moves and offer(found := play(replaying_loosely(moves), best.turns)):
                best, improved = found, True
                give_up_at = max(0, effort - patience)


def _edits(run: Run) -> Iterator[Callable[[Run], list[PlayedMove]]]:
    """Yield edits, the largest first. Each is applied to the best run at the time, which may be shorter than this."""

    def without_turns(first: int, many: int) -> Callable[[Run], list[PlayedMove]]:
        return lambda now: [
            move if move.turn < first else evolve(move, turn=move.turn - many)
            for move in now.moves
            if not first <= move.turn < first + many
        ]

    def without_move(place: int) -> Callable[[Run], list[PlayedMove]]:
        return lambda now: now.moves[:place] + now.moves[place + 1 :]

    players = run.game.players
    yield without_idle_turns
    for many in dict.fromkeys([*(players * rounds for rounds in (32, 8, 2, 1)), 2, 1]):
        stride = max(1, many // 2) if many > players else 1
        for first in range(run.turns - many, 0, -stride):
            yield without_turns(first, many)
    for place in reversed(range(len(run.moves))):
        if not run.moves[place].is_chance:
            yield without_move(place)


def without_idle_turns(run: Run) -> list[PlayedMove]:
    """Brings forward each seat's turns in which it took an action, taking the seats to go round in order.

    With `-` for an idle turn, `A1 - - B1 A2 -` becomes `A1 B1 A2 -`. A seat that runs out repeats its first idle turn.
    """
    players = run.game.players
    turns: list[list[PlayedMove]] = [[] for _ in range(run.turns + 1)]
    for move in run.moves:
        turns[move.turn].append(move)
    busy, idle = [], []
    for seat in range(players):
        own = turns[1 + seat :: players]
        busy.append([turn for turn in own if _is_busy(turn)])
        idle.append(next((turn for turn in own if not _is_busy(turn)), []))
    kept = [turns[0]]  # what happened before the first turn
    for one_round in itertools.zip_longest(*busy):
        kept += [turn or idle[seat] for seat, turn in enumerate(one_round)]
    return [evolve(move, turn=number) for number, turn in enumerate(kept) for move in turn]


def _is_busy(turn: list[PlayedMove]) -> bool:
    return any(move.is_action for move in turn)


def replaying_loosely(moves: Sequence[PlayedMove]) -> MoveSource:
    """Replays each turn's moves where they still can be made. Elsewhere it declines, or takes the first way on."""
    chances: dict[int, list[Answer]] = {}  # those still to be replayed, by turn
    choices: dict[int, list[Answer]] = {}
    for move in moves:
        (chances if move.is_chance else choices).setdefault(move.turn, []).append(move.answer)
    last_turn = max((move.turn for move in moves), default=0)
    moves_left = len(moves) + _SPARE_MOVES

    def source(state: State, turn: int) -> Answer | None:
        nonlocal moves_left
        is_finished = turn > last_turn and not any(chances.values()) and not any(choices.values())
        if is_finished or moves_left == 0:
            return None
        moves_left -= 1
        legal = _legal_answers(state)
        waiting = (chances if state.is_chance else choices).get(turn)
        recorded = waiting.pop(0) if waiting else None
        if recorded in legal:
            return recorded
        last = legal[-1]
        return last if not isinstance(last, int) and declines(last) else legal[0]

    return source


def _legal_answers(state: State) -> Sequence[Answer]:
    machine, slots = state.game.machine, state.snapshot.slots
    if isinstance(state.pause, c.Pick):
        return list(range(machine.evaluate(slots, state.pause.count)))
    if state.is_chance:
        return [outcome.answer for outcome in machine.outcomes(slots)]
    return state.encodings(state.to_move[0])


def fewest(count: int, is_enough: Callable[[Sequence[int]], bool]) -> list[int]:
    """Return the indexes of few enough of `count` lines, by leaving out ever smaller runs while the rest `is_enough`."""
    kept, size = list(range(count)), count
    while size:
        before = len(kept)
        for end in range(len(kept), 0, -size):
            rest = kept[: max(0, end - size)] + kept[end:]
            if is_enough(rest):
                kept = rest
        if size > 1 or len(kept) == before:  # single lines are tried again until none can go
            size //= 2
    return kept
