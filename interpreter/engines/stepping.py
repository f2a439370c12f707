"""Moves through a game on raw slots, for search and for solving. Each engine has a walker; the plain one is here.

An answer is an index: into a choice's options, a roll's faces, or a draw's kinds of piece. Those who act at once
do so one after another, by seat.
"""

from __future__ import annotations

import enum
from typing import Protocol

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl import limits

from ..core import program as c
from ..core.reference import Failure, Words
from ..runtime.compiled import CompiledGame
from ..runtime.events import TESTER
from ..runtime.faults import PlayError, explained
from ..runtime.match import stream
from .playouts import Status, native_problem

Slots = npt.NDArray[np.int32]
Table = npt.NDArray[np.int32]
NO_ANSWER = -1


class Stop(enum.IntEnum):
    """Where a walk stops, short of the end. Whatever it passes is answered at random."""

    NEVER = 0
    CHOICES = 1
    PAUSES = 2


@frozen(eq=False)
class Steps:
    """For each of some moves: the state that it led to, how it got there, and what is due there."""

    states: Table
    status: Slots
    turns: Slots
    first: Slots  # who took the first of those turns
    answers: Slots
    seat: Slots  # -1 at a chance node
    weight: Slots  # the move's own chance is its weight over the total
    total: Slots


class Walker(Protocol):
    is_native: bool
    slots: Slots

    def restart(self, start: Slots, number: int) -> None:
        """The same number brings the same chance."""

    def walk(self, answer: int, stop: Stop) -> int:
        """Gives a `Status`. With no answer, it may stop where it is."""

    @property
    def seat(self) -> int: ...

    @property
    def turns(self) -> int: ...

    def options(self) -> Table:
        """At a choice, a row of words for each."""

    def advance(self, states: Table, answers: Slots) -> Steps:
        """Walks each state on to its next pause."""


def walker_for(game: CompiledGame, seed: int = 0, turn_limit: int | None = None, plain: bool = False) -> Walker:
    turn_limit = turn_limit or game.model.turn_limit
    if plain or native_problem():
        return ReferenceWalker(game, seed, turn_limit)
    from .native.engine import NativeWalker

    return NativeWalker(game, seed, turn_limit)


def fault_of(game: CompiledGame, slots: Slots, answer: int) -> PlayError:
    """The error that a move led to, in the reference interpreter's words."""
    try:
        ReferenceWalker(game, 0, game.model.turn_limit)._walk(slots.tolist(), int(answer), Stop.PAUSES)
    except Failure as failure:
        return explained(failure, game.lowered, game.wording, TESTER)
    raise AssertionError("the engines disagree about this move")


class ReferenceWalker:
    is_native = False

    def __init__(self, game: CompiledGame, seed: int, turn_limit: int) -> None:
        self._game, self._seed, self._turn_limit = game, seed, turn_limit
        self.slots = np.array(game.program.start, np.int32)
        self._options: list[Words] | None = None
        self._rng = stream(seed)
        self.seat = self.turns = self._first = self._moves = self._answers = self._weight = self._total = 0

    def restart(self, start: Slots, number: int) -> None:
        self.slots[:], self._rng = start, stream(self._seed, number)
        self.turns = self._first = self._moves = 0

    def options(self) -> Table:
        choice = self._game.program.pauses[self.slots[0]]
        assert isinstance(choice, c.Choice) and self._options
        return np.array([(*words, *[0] * (choice.answer.size - len(words))) for words in self._options], np.int32)

    def advance(self, states: Table, answers: Slots) -> Steps:
        states, reports = states.copy(), np.zeros((len(states), 7), np.int32)
        for state, answer, report in zip(states, answers.tolist(), reports, strict=True):
            self.slots[:], self.turns, self._first, self._moves = state, 0, 0, 0
            status = self.walk(answer, Stop.PAUSES)
            state[:] = self.slots
            report[:] = status, self.turns, self._first, self._answers, self.seat, self._weight, self._total
        return Steps(states, *reports.T)

    def walk(self, answer: int, stop: Stop) -> int:
        m, self._options = self.slots.tolist(), None
        try:
            return self._walk(m, answer, stop)
        except Failure:
            return Status.FAULT
        finally:
            self.slots[:] = m

    def _walk(self, m: list[int], answer: int, stop: Stop) -> Status:
        machine = self._game.machine
        while not isinstance(pause := self._game.program.pauses[m[0]], c.End):
            given: int | Words = 0
            if isinstance(pause, c.Turn):
                self._first = self._first if self.turns else machine.evaluate(m, pause.seat)
                self.turns, self._moves = self.turns + 1, 0
                if self.turns > self._turn_limit:
                    return Status.TOO_LONG
            elif isinstance(pause, c.Seal):
                pending = machine.evaluate(m, pause.pending)
                given = max((pending & -pending).bit_length() - 1, 0)
            elif pause.index:
                weights = self._weights(m, pause)
                if answer == NO_ANSWER and stop >= (Stop.CHOICES if isinstance(pause, c.Choice) else Stop.PAUSES):
                    return Status.PAUSED
                answer = self._rng.choices(range(len(weights)), weights)[0] if answer == NO_ANSWER else answer
                self._weight, self._total, self._moves = weights[answer], sum(weights), self._moves + 1
                if not self._weight or self._moves > limits.MOVES_IN_TURN + 1:
                    return Status.STUCK if self._weight else Status.IMPOSSIBLE
                given, answer = self._options[answer] if self._options else answer, NO_ANSWER
            self._options = machine.resume(m, given, _ignore)
        return Status.FINISHED

    def _weights(self, m: list[int], pause: c.Pause) -> list[int]:
        machine, self.seat = self._game.machine, -1
        if isinstance(pause, c.Choice):
            self._options = self._options or machine.options(pause.index, m)
            self.seat, weights = machine.evaluate(m, pause.seat), [1] * len(self._options)
        elif isinstance(pause, c.Draw):
            weights = m[(pause.region.base or 0) + machine.evaluate(m, pause.start) :][: pause.kinds]
        else:
            assert isinstance(pause, c.Pick)
            weights = [1] * machine.evaluate(m, pause.count)
        self._answers = len(weights)
        return weights


def _ignore(event: object) -> None:
    pass
