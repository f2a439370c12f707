"""Plays the games from which `tuning.py` learns, and the matches between two tunings.

No clock is read. Effort is estimated from counts, in units of about a nanosecond, so the result is the same anywhere.
"""

from __future__ import annotations

import math
import threading

import numpy as np
from attrs import frozen

from ..engines.arrays import blank_floats, blank_ints, ints
from ..engines.protocol import (
    SCORES,
    TURNS,
    WINNERS,
    Job,
    Matrix,
    Policy,
    Purpose,
    Setup,
    Status,
    Stop,
    row_slots,
    win_shares,
)
from ..engines.reference import ReferenceRunner
from .factory import KernelFactory, Tuning
from .fitting import Array, Positions
from .kernels.choosing import MOST_TRIALS
from .kernels.games import Games

_STAGE = 300_000_000  # the effort that one series of games may take, which is called a stage
_SLOWDOWN = 1_000  # how many times slower the reference engine is
_MOST_GAMES = 1_000  # the most games in a series
_ENOUGH_GAMES = 100  # a series to learn from runs past one stage until it has this many games
_MOST_STAGES = 4  # the most stages that such a series, or a close match, may take
FEWEST_GAMES = 16  # the fewest games from which anything is concluded
_KEPT = 6  # how many positions are kept from each game
_EXPLORATION = 0.15  # how often a bot chooses at random in the games that it learns from
_DEAREST_MEASURES = 5_000  # caps the measures' cost, since a higher bound comes from loops that seldom run long
SURE = 2.0  # standard errors by which a challenger must be ahead
_RARELY = 0.03  # a series is flat if fewer than this share of its games had an unusual result
_SAMPLED_MOVES = 60  # how many moves are played on the reference interpreter, to learn what a move costs
_SAMPLED_WORK = 2_000_000
_LONG_LOOPS = 2_000
_WORK_PER_UNIT = 8  # how much of the reference interpreter's work makes one unit of effort


@frozen(eq=False)
class Series:
    games: Games
    rows: Matrix
    values: Array  # by game and seat
    positions: Positions
    choices: int
    surplus: Array  # by game, seat and topic, if the bots picked by their odds

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def is_flat(self) -> bool:
        """Whether hardly any game was won, or had another score than the usual one."""
        return bool(
            (self.values != np.median(self.values)).any(axis=1).mean() < _RARELY and not self.rows[:, WINNERS].all()
        )

    def in_turn(self) -> Array:
        """Return each game's value to the one seat that was chosen, which moves round from game to game."""
        games = np.arange(self.count)
        return np.asarray(self.values[games, games % self.values.shape[1]])


def _damped(cost: int) -> int:
    """Scale down a high cost. It comes from long loops, which machine code vectorizes or leaves early."""
    return 1 + min(cost, math.isqrt(cost * _LONG_LOOPS))


class SelfPlay:
    """Plays series of games within an allowance of effort. Each series has the next seed."""

    def __init__(self, factory: KernelFactory) -> None:
        self.factory, self.game, self.players = factory, factory.game, factory.game.players
        self.stage = _STAGE if factory.backend.is_native else _STAGE // _SLOWDOWN
        self.turn_limit, self.most_games, self.seed = self.game.model.turn_limit, _MOST_GAMES, 0
        self.is_cooperative = False  # all win or none do, so it is the whole table that counts
        size = len(self.game.program.start)
        listing_cost, turn_cost = self._costs()
        move_cost, self.turn_cost = _damped(listing_cost), _damped(turn_cost)
        self.choice_cost = min(listing_cost, 2 * move_cost) + size + 100
        judging = min(factory.measures.work // 4, _DEAREST_MEASURES)
        dealing = size // (4 if self.game.keeps_secrets else 16)
        self.trial_cost = move_cost // 2 + judging + dealing + 100

    def _costs(self) -> tuple[int, int]:
        """Return the cost of a choice and the cost of a turn, measured over the start of one random game."""
        runner = ReferenceRunner(self.game, Setup(0, Purpose.GAME))
        runner.restart(ints(self.game.program.start), 0)
        runner.limit_turns(_SAMPLED_MOVES)
        status, choices = runner.walk(Stop.CHOICES), 0
        setup = runner.work
        while status == Status.PAUSED and choices < _SAMPLED_MOVES and runner.work - setup < _SAMPLED_WORK:
            choices += 1
            width = self.game.program.choice(runner.slots[0]).answer.size
            status = runner.take(runner.rows[choices * 7919 % runner.count() * width :][:width], Stop.CHOICES)
        work = (runner.work - setup) // _WORK_PER_UNIT
        return work // max(choices, 1), work // max(runner.turns(), 1)

    def glance_cost(self, series: Series) -> int:
        return self._effort(series.games, series.choices) // max(int(series.rows[:, TURNS].sum()), series.count)

    def beats(self, challenger: Tuning, holder: Tuning, own_play: Series, margin: float) -> bool:
        """Whether one challenger among holders does better, by the margin, than holders do among themselves."""
        usual, results = own_play.values.mean(axis=1), np.empty(0)
        rivals = None if self.is_cooperative else holder
        margin *= own_play.values.std() / self.players
        for _ in range(_MOST_STAGES):
            results = np.append(results, self.play(challenger, rivals).in_turn())
            lead = results.mean() - usual.mean()
            error = math.sqrt(results.var() / len(results) + usual.var() / own_play.count)
            if lead <= margin or (len(results) >= FEWEST_GAMES and lead > SURE * error):
                return bool(lead > margin)
        return False

    def _effort(self, games: Games, choices: int) -> int:
        trials, turns = games.chosen.trials + games.others.trials, games.chosen.turns + games.others.turns
        return choices * self.choice_cost + trials * self.trial_cost + turns * self.turn_cost

    def play(self, chosen: Tuning, others: Tuning | None = None, is_practice: bool = False, share: float = 1) -> Series:
        """Play a series of games. With `others`, `chosen` plays one seat, which moves round from game to game."""
        exploration = _EXPLORATION if is_practice else 0.0
        self.seed += 1
        policy = Policy(sensible=1 if others else self.game.everyone, rotates=True)
        games = self.factory.games(Job(self.seed, range(0), self.turn_limit, policy), chosen, others, exploration)
        features, values = blank_floats(_KEPT * self.players * self.factory.width), blank_floats(self.players)
        row = blank_ints(WINNERS + len(row_slots(self.game)))
        most_trials = max(self.stage // self.trial_cost, MOST_TRIALS)
        rows: list[list[int]] = []
        worth, kept, counts, picks, choices, turns = [], [], [], [], 0, 0
        surplus = np.asarray(games.chosen.leanings.surplus)
        while len(rows) < self.most_games * share:
            stages = _MOST_STAGES if is_practice and len(rows) < _ENOUGH_GAMES else share
            if self._effort(games, choices) + turns * self.turn_cost >= stages * self.stage:
                break
            if not threading.main_thread().is_alive():  # the program is exiting, and is waiting for this thread
                raise SystemExit
            made = games.study(len(rows), most_trials, features, values, row)
            choices, turns = choices + made + _KEPT, turns + row[TURNS]
            rows.append(row.tolist())
            worth.append(values.tolist())
            picks.append(surplus.reshape(self.players, -1).copy())
            surplus[:] = 0
            counts.append(min(made, _KEPT))
            kept.append(features[: counts[-1] * self.players * self.factory.width].tobytes())
        table = np.array(rows, np.int32)
        positions = Positions(
            np.frombuffer(b"".join(kept)).reshape(-1, self.players, self.factory.width),
            np.repeat(win_shares(table[:, WINNERS], self.players), counts, axis=0),
            np.repeat(table[:, SCORES : SCORES + self.players].astype(np.float64), counts, axis=0),
            np.repeat(1 / np.maximum(counts, 1), counts),
        )
        return Series(games, table, np.array(worth), positions, choices, np.array(picks))
