"""The records that the search for worlds works with: legs, moves, targets and the budget of work.

A *leg* is the stretch of an imagined game from one moment of a seat's history to the next: a choice, and the chance
that follows it. A *script* is the moves of an earlier try at the same leg.
"""

from __future__ import annotations

import math
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, define, frozen

from gdl import model as m
from gdl.model.types import Square

from ...core.reference import Answer
from ...runtime.history import Observation
from ...runtime.state import State

Value = tuple[int, ...]  # an option's encoding, or what tells an outcome from the others


class Spent(Exception):
    """The budget has run out."""


@define
class Budget:
    """A limit on work. Work is counted, not timed, so that results follow from the seed. A unit is about 60 ns."""

    work: float
    deadline: float = math.inf

    def spend(self, work: float) -> None:
        self.work -= work
        if self.work < 0 or time.monotonic() > self.deadline:
            raise Spent


class Move(NamedTuple):
    value: Value
    answer: Answer
    weight: int


class ImaginedMove(NamedTuple):
    """A move that was made in an imagined game."""

    pause: int
    mover: int | None  # None for chance
    value: Value
    probability: float  # the move's probability, supposing that the other seats choose at random
    writes: Mapping[int, int]  # the unseen slots that the move changed, with their new values

    def with_value(self, value: Value) -> ImaginedMove:
        """Return a copy with another value, for use in a script. An empty value lets the move be chosen afresh."""
        return ImaginedMove(self.pause, self.mover, value, self.probability, self.writes)


@frozen(eq=False)
class Leg:
    steps: tuple[ImaginedMove, ...]
    state: State  # the state at the end of the leg


Script = Sequence[ImaginedMove]
Ranking = Callable[[Script, State, int | None, Move], float]  # scores a move after some steps; the highest goes first


@define
class Target:
    """A moment that a leg must arrive at, and what has been learned of how to get there."""

    observation: Observation
    pieces: Counter[tuple[m.Sort, int]]  # the pieces that were named or came into sight on the way
    solved: Script | None = None  # the steps of the first world that got there
    fitted: dict[int, set[Value]] = Factory(lambda: defaultdict(set))  # the moves that fitted, by index in the leg
    failed: dict[int, set[Value]] = Factory(lambda: defaultdict(set))  # the moves that failed where another fitted
    # By index in the leg: how far the best outcome strayed, where all of them did.
    least_stray: dict[int, int] = Factory(dict)
    label_slots: dict[int, tuple[int, ...]] = Factory(dict)  # by pause: the slots that its prompt and labels read
    labelled: set[object] = Factory(set)  # the contents of those slots, and the options, whenever the labels matched

    @property
    def piece_codes(self) -> set[int]:
        return {code for _, code in self.pieces}

    @property
    def named_codes(self) -> set[int]:
        """The codes of the pieces and values that the seat saw or heard named, as an option encodes them."""
        return self.piece_codes | {
            each.code % each.type.board.topology.size if isinstance(each.type, Square) else each.code
            for each in self.observation.mentioned
        }

    def may_vary(self, place: int) -> bool:
        """Whether the step at this index may have been unseen, because two moves have fitted or none has failed."""
        return len(self.fitted[place]) > 1 or not self.failed[place]


def by_odds(moves: list[Move], rng: random.Random) -> list[Move]:
    """Return the moves in a random order, as if drawn by weight without replacement."""
    return sorted(moves, key=lambda move: rng.expovariate(move.weight)) if len(moves) > 1 else moves
