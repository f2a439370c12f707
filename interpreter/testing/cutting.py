"""Takes turns and moves out of a game, and replays what is left."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from ..core import program as c
from ..core.reference import Answer
from ..runtime.state import State
from .watching import Player, Run, Step


def cut(best: Run, judge: Callable[[list[Step], Run], Run | None], effort: int) -> Run:
    """Takes out runs of turns, and then single moves, for as long as the fault stays.

    `effort` is in moves replayed. If a third of it goes by with nothing gained, the rest is saved.
    """
    patience = effort // 3
    improved, gives_up = True, effort - patience
    while improved and effort > gives_up:
        improved, start = False, best
        for edit in _edits(start):
            steps = edit(best)
            effort -= len(best.steps) + 5
            if effort < gives_up:
                break
            if steps != best.steps and (found := judge(steps, best)) and found.size < best.size:
                best, improved, gives_up = found, True, max(0, effort - patience)
    return best


def _edits(run: Run) -> Iterator[Callable[[Run], list[Step]]]:
    def without_turns(first: int, many: int) -> Callable[[Run], list[Step]]:
        return lambda now: [
            step if step.turn < first else evolve(step, turn=step.turn - many)
            for step in now.steps
            if not first <= step.turn < first + many
        ]

    def without_step(place: int) -> Callable[[Run], list[Step]]:
        return lambda now: now.steps[:place] + now.steps[place + 1 :]

    players = run.game.players
    yield squeezed
    for many in dict.fromkeys([*(players * rounds for rounds in (32, 8, 2, 1)), 2, 1]):
        for first in range(run.turns - many, 0, -max(1, many // 2 if many > players else 1)):
            yield without_turns(first, many)
    yield from (
        without_step(place) for place in reversed(range(len(run.steps))) if not isinstance(run.steps[place].answer, int)
    )


def squeezed(run: Run) -> list[Step]:
    """Moves each seat's idle turns to the end, taking the seats to go round in order."""
    turns: list[list[Step]] = [[] for _ in range(run.turns + 1)]
    for step in run.steps:
        turns[step.turn].append(step)
    seats = [turns[1 + seat :: run.game.players] for seat in range(run.game.players)]
    busy = [[turn for turn in seat if any(step.is_action for step in turn)] for seat in seats]
    idle = [next((turn for turn in seat if turn not in own), []) for seat, own in zip(seats, busy, strict=True)]
    rounds = ([turn or spare for turn, spare in zip(row, idle, strict=True)] for row in itertools.zip_longest(*busy))
    kept = [turns[0], *itertools.chain.from_iterable(rounds)]
    return [evolve(step, turn=number) for number, turn in enumerate(kept) for step in turn]


def lenient(steps: Sequence[Step]) -> Player:
    """Replays each turn's moves where they still can be made. Elsewhere it declines, or takes the first way on."""
    left: dict[tuple[int, bool], list[Answer]] = {}
    for step in steps:
        left.setdefault((step.turn, isinstance(step.answer, int)), []).append(step.answer)
    last, spare = max((step.turn for step in steps), default=0), iter(range(len(steps) + 50))

    def player(state: State, turn: int) -> Answer | None:
        if turn > last and not any(left.values()) or next(spare, None) is None:
            return None
        machine, slots, legal = state.game.machine, state.snapshot.slots, list[Answer]()
        if isinstance(state.pause, c.Pick):
            legal += range(machine.evaluate(slots, state.pause.count))
        elif state.is_chance:
            legal += (each for each, _, _ in machine.outcomes(slots))
        else:
            legal += state.encodings(state.to_move[0])
        waiting = left.get((turn, state.is_chance), [])
        given = waiting.pop(0) if waiting else None
        declines = not isinstance(legal[-1], int) and legal[-1][0] < 0
        return given if given in legal else legal[-1 if declines else 0]

    return player
