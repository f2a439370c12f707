"""What the reference engine and the native engine both offer, and the data that passes in and out of them.

Each engine is one `Runner`, which plays a game on raw slots. Bulk play, walking and the bots are written once, above that.
"""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np
import numpy.typing as npt
from attrs import frozen

from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from .arrays import Ints

Vector = npt.NDArray[np.int32]
Matrix = npt.NDArray[np.int32]

# The columns of a game's row. There is a score for each seat, and the rule file's figures follow the scores.
# CHOSEN is how many choices the players made between them.
STATUS, TURNS, FIRST, CHOSEN, WINNERS, ENDING, STOPPED_BY, SCORES = range(8)

STREAK = 0.75  # how often streaky chance repeats itself
NO_ANSWER = -1  # tells a runner to stop or to answer at random, as its `Stop` says
NO_SEAT = -1  # at a chance node


def row_slots(game: CompiledGame) -> list[int]:
    """The slots of a finished state that fill its row, from the WINNERS column on."""
    layout = game.layout
    return [layout.winners, layout.ending, layout.stop, *layout.scores, *layout.figures]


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


class Purpose(enum.Enum):
    """What a runner is for. The chance of the last two has nothing to do with that of any real game."""

    BULK = enum.auto()  # whole games, in which nothing stops to look at the state
    GAME = enum.auto()
    SIMULATION = enum.auto()  # in a search
    TRIAL = enum.auto()  # of one option; where it would stop at another seat's sealed choice, it lists no options


@frozen
class Setup:
    """How a runner answers whatever it does not stop at."""

    seed: int
    purpose: Purpose
    policy: Policy = Policy()
    until: tuple[Status, ...] = ()
    is_thorough: bool = False  # it notes landmarks, and looks for errors in every option of every game
    is_plain: bool = False  # it only plays whole random games from the start, for which there is faster code


class Runner(Protocol):
    """One game in play. Whatever it does not stop at is answered at random. A status is a `Status`."""

    slots: Ints
    rows: Ints  # the options of the choice that it has stopped at, each padded to the width of the answer
    before_seal: Ints  # the state as the latest sealed block began

    def restart(self, start: Ints, number: int) -> None:
        """The same number brings the same chance."""

    def limit_turns(self, turns: int) -> None:
        """It stops as TOO_LONG when more than so many have begun since the restart."""

    def walk(self, stop: int) -> int:
        """Plays on. If it is at a pause that `stop` names, it stays there, and lists the options."""

    def take(self, option: Ints, stop: int) -> int:
        """Answers the choice that it is at with one of the rows, unchecked, and plays on."""

    def answer(self, index: int, stop: int) -> int:
        """Answers with the option, the face or the kind of piece that has this index, or NO_ANSWER, and plays on."""

    def seat(self) -> int: ...

    def count(self) -> int:
        """How many options there are."""

    def turns(self) -> int: ...

    def first(self) -> int:
        """Who took the first turn."""

    def sealed(self) -> int:
        """The seats of the sealed block that is under way."""

    def set_sealed(self, seats: int) -> None:
        """For a restart in the middle of such a block."""

    # The rest do many of the above in one call, since a call into machine code costs more than a small game.

    def play_games(self, start: Ints, games: range, width: int) -> Matrix:
        """Plays each game to its end, and gives a row for each. It stops early after one that ends as `until` says."""

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        """Answers the pause that each state is at, and plays it on to its next."""

    def emitted(self) -> Iterable[int]:
        """The meanings that its games have emitted. Only a thorough runner is sure to note them."""

    def traced(self, play: Callable[[], object]) -> list[int]:
        """The log of the one game that `play` has it play: for each move, the index of its pause and then its answer."""
