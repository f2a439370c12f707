"""What the reference engine and the native engine both offer, and the data that passes in and out of them.

An `Engine` plays whole games in bulk, for simulation and testing. A `Walker` moves through one game on raw slots,
for studies and solving. `selection` picks the implementation.
"""

from __future__ import annotations

import enum
from collections import Counter
from typing import Protocol

import numpy as np
import numpy.typing as npt
from attrs import frozen

from ..core.reference import Answer
from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from ..runtime.state import State

Vector = npt.NDArray[np.int32]
Matrix = npt.NDArray[np.int32]

# The columns of a game's row. There is a score for each seat, and the rule file's figures follow the scores.
# CHOSEN is how many choices the players made between them.
STATUS, TURNS, FIRST, CHOSEN, WINNERS, ENDING, STOPPED_BY, SCORES = range(8)

STREAK = 0.75  # how often streaky chance repeats itself
NO_ANSWER = -1  # tells a walker to stop or to answer at random, as its `Stop` says
NO_SEAT = -1  # at a chance node


def row_slots(game: CompiledGame) -> list[int]:
    """The slots of a finished state that fill its row, from the WINNERS column on."""
    lowered = game.lowered
    scores = range(lowered.scores, lowered.scores + game.players)
    figures = range(lowered.figures, lowered.figures + len(game.model.figures))
    return [lowered.winners, lowered.ending, lowered.stop, *scores, *figures]


def win_shares(winners: npt.NDArray[np.integer], players: int) -> npt.NDArray[np.float64]:
    """By game and seat, from each game's mask of winners. A win is split evenly among them."""
    won = winners[:, None] >> np.arange(players) & 1
    shares: npt.NDArray[np.float64] = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
    return shares


class Status(enum.IntEnum):
    FINISHED = 0
    TOO_LONG = 1  # it passed the limit on turns
    STUCK = 2  # one turn passed the limit on moves
    FAULT = 3
    PAUSED = 4  # only a walk ends in these two
    IMPOSSIBLE = 5  # it was told to draw a piece that is not there


class Habit(enum.IntEnum):
    """Which option a stubborn seat takes."""

    RANDOM = 0
    FIRST = 1
    LAST = 2  # the last that is not declining
    DECLINE = 3  # where it can, and elsewhere any


@frozen
class Policy:
    """How bulk play answers. Stubborn seats keep to the habit, sensible ones try to win, and the others pick evenly.

    Habits and streaks are for testing, and cannot be mixed with sensible or restricted seats.
    """

    habit: Habit = Habit.RANDOM
    stubborn: int = 0  # a bit for each seat
    streaky: bool = False  # each roll or draw tends to bring what it brought last time
    sensible: int = 0  # a bit for each seat
    restricted: int = 0  # these seats take the `forbidden` action only where they have no other option
    forbidden: str = ""  # an action's name, or "decline"
    rotates: bool = False  # in game n, the sensible and the restricted seats are each n seats further on

    def __attrs_post_init__(self) -> None:
        if self.needs_bots and (self.stubborn or self.streaky):
            raise ValueError("habits and streaks cannot be mixed with sensible or restricted seats")

    @property
    def needs_bots(self) -> bool:
        return self.sensible != 0 or self.restricted != 0

    @property
    def is_random(self) -> bool:
        has_habit = self.habit is not Habit.RANDOM and self.stubborn != 0
        return not has_habit and not self.streaky and not self.needs_bots

    def habit_of(self, seat: int) -> Habit:
        return self.habit if self.stubborn >> seat & 1 else Habit.RANDOM


@frozen
class Job:
    """Each of `games` has its own stream of chance from the seed, so it plays the same in any job.

    The players draw on other streams, so their choices never change what the nth roll or draw brings.
    """

    seed: int
    games: range
    turn_limit: int
    policy: Policy = Policy()
    start: State | None = None  # with no sealed answer in it
    until: tuple[Status, ...] = ()  # stop after a game that ends like this


@frozen(eq=False)
class Results:
    rows: Matrix  # one for each game that was played
    landmarks: Counter[Landmark]  # none, if the policy `needs_bots`


class Engine(Protocol):
    """Only one from `selection.engine_for` takes a policy that `needs_bots`."""

    is_native: bool

    def play(self, job: Job) -> Results: ...

    def trace(self, job: Job, number: int) -> list[Answer]:
        """Every answer in the game with that number. Sealed choices come by seat, each seat's together."""


class Stop(enum.IntEnum):
    """Where a walk stops, short of the end. Whatever it passes is answered at random."""

    NEVER = 0
    CHOICES = 1
    PAUSES = 2  # choices and chance nodes


@frozen(eq=False)
class Steps:
    """For each of some moves: the state that it led to, how it got there, and what is due there."""

    states: Matrix
    status: Vector
    turns: Vector  # how many began on the way
    first: Vector  # who took the first of those turns
    answers: Vector  # how many the new state has
    seat: Vector  # who chooses there, or NO_SEAT
    weight: Vector  # the move's own chance is its weight over the total
    total: Vector


class Walker(Protocol):
    """Here an answer is an index: into a choice's options, a roll's faces, or a draw's kinds of piece.

    Those who act at once do so one after another, by seat.
    """

    is_native: bool
    slots: Vector

    def restart(self, start: Vector, number: int) -> None:
        """Begins a game from these slots. The same number brings the same chance."""

    def walk(self, answer: int, stop: Stop) -> int:
        """Answers the current pause, plays on, and gives a `Status`. With NO_ANSWER, it may stop where it is."""

    @property
    def seat(self) -> int: ...

    @property
    def turns(self) -> int: ...

    def options(self) -> Matrix:
        """At a choice, a row for each option: its encoding, padded with zeros."""

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        """Walks each state on to its next pause."""
