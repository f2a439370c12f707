"""A *leg* is the stretch of an imagined game from one moment of a seat's history to the next.

It is a choice, and the chance that follows it. A *script* is the steps of an earlier try at the same leg.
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
    """Work is counted, so that results follow from the seed. A unit is about 60 nanoseconds."""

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
    probability: float  # if the other seats choose at random
    writes: Mapping[int, int]  # the slots that it changed and the seat cannot see, with their new values

    def with_value(self, value: Value) -> ImaginedMove:
        """For a script, in which an empty value is to be found afresh."""
        return ImaginedMove(self.pause, self.mover, value, self.probability, self.writes)


@frozen(eq=False)
class Leg:
    steps: tuple[ImaginedMove, ...]
    state: State  # at its end


Script = Sequence[ImaginedMove]
Ranking = Callable[[Script, State, int | None, Move], float]  # of a move after these steps; the highest goes first


@define
class Target:
    """A moment that a leg must arrive at, and what has been learned of how to get there."""

    observation: Observation
    pieces: Counter[tuple[m.Sort, int]]  # those that were named or came into sight on the way
    solved: Script | None = None  # in the first world that got there
    fitted: dict[int, set[Value]] = Factory(lambda: defaultdict(set))  # moves, by their place in the leg
    failed: dict[int, set[Value]] = Factory(lambda: defaultdict(set))  # those that did not fit where another did
    least_stray: dict[int, int] = Factory(dict)  # for a place where every outcome seems to lead away from the view
    label_slots: dict[int, tuple[int, ...]] = Factory(dict)  # by pause: the slots that its words were seen to read
    labelled: set[object] = Factory(set)  # what those slots held, and the options, where the words were right

    @property
    def piece_codes(self) -> set[int]:
        return {code for _, code in self.pieces}

    @property
    def named_codes(self) -> set[int]:
        """Those of the pieces and values that it saw or heard named, as an option would have them."""
        return self.piece_codes | {
            each.code % each.type.board.topology.size if isinstance(each.type, Square) else each.code
            for each in self.observation.mentioned
        }

    def may_vary(self, place: int) -> bool:
        """Whether the step at that place may have been unseen: two moves have fitted there, or none has failed."""
        return len(self.fitted[place]) > 1 or not self.failed[place]


def by_odds(moves: list[Move], rng: random.Random) -> list[Move]:
    """In the order of drawing them by weight, without replacement."""
    return sorted(moves, key=lambda move: rng.expovariate(move.weight)) if len(moves) > 1 else moves
