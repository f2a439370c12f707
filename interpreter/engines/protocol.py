"""The `Runner` protocol, which both engines implement, and the data that passes in and out of a runner.

A runner plays a game on raw slots. Bulk play, walking and the bots are written once, on top of this protocol.
"""

from __future__ import annotations

import enum
import functools
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from attrs import frozen

from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from .arrays import Ints

if TYPE_CHECKING:  # a shared page has no NumPy, and its bots and tests use this module
    import numpy as np
    import numpy.typing as npt

Vector: TypeAlias = "npt.NDArray[np.int32]"
Matrix: TypeAlias = "npt.NDArray[np.int32]"
Rows: TypeAlias = "Matrix | list[list[int]]"  # the reference runner gives lists

# The columns of a game's row. There is a score for each seat, and the rule file's figures follow the scores.
# FIRST is the seat that took the first turn, and CHOSEN is the number of choices that all the players made.
STATUS, TURNS, FIRST, CHOSEN, WINNERS, ENDING, STOPPED_BY, SCORES = range(8)

STREAK = 0.75  # the probability that streaky chance repeats its last outcome
NO_ANSWER = -1  # tells a runner to stop or to answer at random, as its `Stop` says
NO_SEAT = -1  # stands for the seat to move at a chance node


def row_slots(game: CompiledGame) -> list[int]:
    """Return the slots of a finished state that fill its row, from the WINNERS column on."""
    layout = game.layout
    return [layout.winners, layout.ending, layout.stop, *layout.scores, *layout.figures]


def win_shares(winners: npt.NDArray[np.integer], players: int) -> npt.NDArray[np.float64]:
    """Return each seat's share of the win, by game and seat. Each game's win is split evenly among its winners."""
    import numpy as np

    won = winners[:, None] >> np.arange(players) & 1
    shares: npt.NDArray[np.float64] = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
    return shares


class Status(enum.IntEnum):
    FINISHED = 0
    TOO_LONG = 1  # the game passed the limit on turns
    STUCK = 2  # one turn passed the limit on moves
    FAULT = 3
    PAUSED = 4  # play stopped where it was asked to; a whole game never ends in this status or the next
    IMPOSSIBLE = 5  # the runner was told to draw a piece that is not there


class Habit(enum.IntEnum):
    """Which option a stubborn seat takes."""

    RANDOM = 0
    FIRST = 1
    LAST = 2  # the last option other than declining
    DECLINE = 3  # decline where that is allowed, and elsewhere choose at random


@frozen
class Policy:
    """How the seats choose in bulk play. Stubborn seats follow the habit, sensible ones try to win, others pick evenly.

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
    """A range of games to play in bulk.

    A game's stream of chance depends only on the seed and the game's number, so the game plays the same in any job. The
    players draw on other streams, so their choices never change what the nth roll or draw brings.
    """

    seed: int
    games: range
    turn_limit: int
    policy: Policy = Policy()
    start: State | None = None  # the state to play from, which must hold no sealed answer
    until: tuple[Status, ...] = ()  # the job stops after a game that ends with one of these


@frozen(eq=False)
class Results:
    _rows: Rows  # a row for each game that was played
    landmarks: Counter[Landmark]  # empty if the policy `needs_bots`

    @functools.cached_property
    def rows(self) -> Matrix:
        import numpy as np

        return np.asarray(self._rows, np.int32)

    def column(self, at: int) -> list[int]:
        """Return one column of `rows`, without using NumPy for the reference runner's games."""
        return [row[at] for row in self._rows] if isinstance(self._rows, list) else self._rows[:, at].tolist()


class Stop(enum.IntEnum):
    """The pauses at which a walk stops before the game ends. Every other pause is answered at random."""

    NEVER = 0
    CHOICES = 1
    PAUSES = 2  # choices and chance nodes


@frozen(eq=False)
class Steps:
    """The result of `Runner.advance`. Each array has an entry for each move, about the state that the move led to."""

    states: Matrix
    status: Vector
    turns: Vector  # how many turns began on the way
    first: Vector  # who took the first of those turns
    answers: Vector  # how many possible answers the new state has
    seat: Vector  # who chooses there, or NO_SEAT
    weight: Vector  # the move's probability is `weight / total`
    total: Vector


class Purpose(enum.Enum):
    """What a runner is used for. Simulations and trials get rolls and draws unrelated to those of any real game."""

    BULK = enum.auto()  # whole games, in which nothing stops to look at the state
    GAME = enum.auto()
    SIMULATION = enum.auto()  # one simulation of a tree search
    # A bot's try at one option; it stops before another seat's sealed choice without listing options.
    TRIAL = enum.auto()


@frozen
class Setup:
    """The settings of a runner, including how it answers the pauses that it does not stop at."""

    seed: int
    purpose: Purpose
    policy: Policy = Policy()
    until: tuple[Status, ...] = ()
    is_thorough: bool = False  # note landmarks, and look for errors in every option of every game
    is_plain: bool = False  # play only whole random games from the start, for which there is faster code


class Runner(Protocol):
    """Plays one game at a time. The methods that play return a `Status`, and their `stop` is a `Stop`.

    A pause that the runner does not stop at is answered by the policy of its `Setup`, which by default is random.
    """

    slots: Ints
    rows: Ints  # the options of the current choice, each padded to the width of the answer
    before_seal: Ints  # the state as the latest sealed block began

    def restart(self, start: Ints, number: int) -> None:
        """Begin a game from these slots. Games with the same number get the same rolls and draws."""

    def limit_turns(self, turns: int) -> None:
        """Make play stop as TOO_LONG once more than this many turns have begun since the restart."""

    def walk(self, stop: int) -> int:
        """Play on to a pause that `stop` names, which may be the current one. At a choice, list the options."""

    def take(self, option: Ints, stop: int) -> int:
        """Answer the current choice with an option's row, which is not checked, and play on."""

    def answer(self, index: int, stop: int) -> int:
        """Answer with the index of an option, a face or a kind of piece, or with NO_ANSWER, and play on."""

    def seat(self) -> int: ...

    def count(self) -> int:
        """Return how many options the current choice has."""

    def turns(self) -> int: ...

    def first(self) -> int:
        """Return the seat that took the first turn."""

    def sealed(self) -> int:
        """Return the mask of the seats in the sealed block that is under way, or 0 outside one."""

    def set_sealed(self, seats: int) -> None:
        """Set the mask that `sealed` returns, after a restart in the middle of a sealed block."""

    # The methods below work on many games at once, since a call into machine code costs more than a small game.

    def play_games(self, start: Ints, games: range, width: int) -> Rows:
        """Play each game to its end and return a row for each. Stop after a game whose status is in `Setup.until`."""

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        """Answer the pause that each state is at, and play that state on to its next choice or chance node."""

    def emitted(self) -> Iterable[int]:
        """Return the indexes of the meanings emitted so far. Only a thorough runner is sure to note them."""

    def traced(self, play: Callable[[], object]) -> list[int]:
        """Call `play`, which must play one game on this runner, and return the log of that game.

        For each move, the log has the index of the pause and then the answer. `play` may be called twice.
        """
