"""Delta debugging: takes turns and moves out of a failing game, and replays what is left."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from ..core import program as c
from ..core.reference import Answer, declines
from ..runtime.state import State
from .watching import MoveSource, Run, Step

_SPARE_MOVES = 50  # that a loose replay may make beyond those that it was given


def cut(best: Run, judge: Callable[[list[Step], Run], Run | None], effort: int) -> Run:
    """Takes out runs of turns, and then single moves, for as long as the fault stays.

    `judge` replays some steps, and gives the run if it fails as the best so far does. `effort` is a budget, in moves
    replayed. The search stops early once a third of it has gone by with nothing gained.
    """
    patience = effort // 3
    give_up_at = effort - patience
    improved = True
    while improved and effort > give_up_at:
        improved = False
        for edit in _edits(best):
            steps = edit(best)
            effort -= best.cost + 5
            if effort < give_up_at:
                break
            found = judge(steps, best) if steps != best.steps else None
            if found and found.size < best.size:
                best, improved = found, True
                give_up_at = max(0, effort - patience)
    return best


def _edits(run: Run) -> Iterator[Callable[[Run], list[Step]]]:
    """The boldest first. Each is applied to the best run at the time, which may be shorter than this one."""

    def without_turns(first: int, many: int) -> Callable[[Run], list[Step]]:
        return lambda now: [
            step if step.turn < first else evolve(step, turn=step.turn - many)
            for step in now.steps
            if not first <= step.turn < first + many
        ]

    def without_step(place: int) -> Callable[[Run], list[Step]]:
        return lambda now: now.steps[:place] + now.steps[place + 1 :]

    players = run.game.players
    yield without_idle_turns
    for many in dict.fromkeys([*(players * rounds for rounds in (32, 8, 2, 1)), 2, 1]):
        stride = max(1, many // 2) if many > players else 1
        for first in range(run.turns - many, 0, -stride):
            yield without_turns(first, many)
    for place in reversed(range(len(run.steps))):
        if not run.steps[place].is_chance:
            yield without_step(place)


def without_idle_turns(run: Run) -> list[Step]:
    """Brings forward each seat's turns in which it took an action, taking the seats to go round in order.

    With `-` for an idle turn, `A1 - - B1 A2 -` becomes `A1 B1 A2 -`. A seat that runs out repeats its first idle turn.
    """
    players = run.game.players
    turns: list[list[Step]] = [[] for _ in range(run.turns + 1)]
    for step in run.steps:
        turns[step.turn].append(step)
    busy, idle = [], []
    for seat in range(players):
        own = turns[1 + seat :: players]
        busy.append([turn for turn in own if _is_busy(turn)])
        idle.append(next((turn for turn in own if not _is_busy(turn)), []))
    kept = [turns[0]]  # what happened before the first turn
    for one_round in itertools.zip_longest(*busy):
        kept += [turn or idle[seat] for seat, turn in enumerate(one_round)]
    return [evolve(step, turn=number) for number, turn in enumerate(kept) for step in turn]


def _is_busy(turn: list[Step]) -> bool:
    return any(step.is_action for step in turn)


def replaying_loosely(steps: Sequence[Step]) -> MoveSource:
    """Replays each turn's moves where they still can be made. Elsewhere it declines, or takes the first way on."""
    chances: dict[int, list[Answer]] = {}  # those still to be replayed, by turn
    choices: dict[int, list[Answer]] = {}
    for step in steps:
        (chances if step.is_chance else choices).setdefault(step.turn, []).append(step.answer)
    last_turn = max((step.turn for step in steps), default=0)
    moves_left = len(steps) + _SPARE_MOVES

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
