"""Plays whole games, with one chooser in some of the seats and another in the rest."""

from __future__ import annotations

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import CHOSEN, FIRST, STATUS, TURNS, WINNERS, Runner, Status, Stop
from .basics import Random, mixed
from .choosing import Chooser

_LONG_TURN = 300  # after this many choices in one turn, a bot may be going round in circles
_RESTLESSNESS = 0.3  # how often a bot that may be going round in circles chooses at random


@define
class Games:
    game: Runner
    chosen: Chooser
    others: Chooser
    random: Random  # shared with both choosers
    start: Ints
    seed: int
    turn_limit: int
    long_game: int  # after this many turns, the bots may be going round in circles
    exploration: float  # how often the bots choose at random in a game that is not yet long
    chosen_seats: int
    restricted_seats: int
    rotates: bool
    forbidden: Ints  # for each pause, a run of flags: for declining, and then for each of its actions
    columns: Ints  # the slots that fill a game's row, from the WINNERS column on
    made: Ints  # how many choices each seat has made in this turn
    number: int = 0  # the number of the game in play
    turn: int = 0

    def begin(self, number: int) -> int:
        """Start the game with this number, play on to its first choice, and return the status."""
        self.number, self.turn = number, -1
        self.game.restart(self.start, number)
        self.game.limit_turns(self.turn_limit)
        return self.game.walk(Stop.CHOICES)

    def take(self, answer: int) -> int:
        width = self.chosen.dealer.choices[self.game.slots[0]].width
        return self.game.take(self.game.rows[answer * width : (answer + 1) * width], Stop.CHOICES)

    def choose(self) -> int:
        """Return the index of the option that the seat to move takes.

        The random numbers depend only on the game, the turn, the seat and its count of choices in this turn. So they
        reveal nothing about what other seats have chosen.
        """
        game, seat = self.game, self.game.seat()
        if game.count() == 1:
            return 0
        if self.turn != game.turns():
            self.turn = game.turns()
            for other in range(len(self.made)):
                self.made[other] = 0
        self.made[seat] += 1
        self.random.seed(mixed(mixed(self.seed + self.number) + self.turn) + self.made[seat] * len(self.made) + seat)
        chooser = self.chosen if self._is_among(self.chosen_seats, seat) else self.others
        chooser.allow_all(game.count())
        if self._is_among(self.restricted_seats, seat):
            self._restrict(chooser)
        is_long = self.turn > self.long_game or self.made[seat] > _LONG_TURN
        if self.random.unit() < (_RESTLESSNESS if is_long else self.exploration):
            return chooser.candidates[self.random.below(chooser.left)]
        return chooser.choose(game)

    def choose_again(self, allowed: Ints) -> int:
        """Return the option that the `chosen` bot takes instead, if it may take only one of those allowed."""
        self.chosen.candidates[: len(allowed)] = allowed
        self.chosen.left = len(allowed)
        return self.chosen.choose(self.game)

    def _is_among(self, seats: int, seat: int) -> bool:
        players = len(self.made)
        if self.rotates:
            seat = (seat + players - self.number % players) % players
        return seats >> seat & 1 == 1

    def _restrict(self, chooser: Chooser) -> None:
        pause, choices = self.game.slots[0], chooser.dealer.choices
        flags, left = pause * (len(self.forbidden) // len(choices)), 0
        for at in range(self.game.count()):
            if not self.forbidden[flags + 1 + self.game.rows[at * choices[pause].width]]:
                chooser.candidates[left] = at
                left += 1
        if left:
            chooser.left = left

    def play(self, first: int, games: int, until: int, rows: Ints) -> int:
        """Fill a row for each game, and return how many were played. Stop after a game whose status is in `until`."""
        game, width = self.game, WINNERS + len(self.columns)
        for played in range(games):
            status, chosen = self.begin(first + played), 0
            while status == Status.PAUSED:
                chosen += 1
                status = self.take(self.choose())
            row = rows[played * width : (played + 1) * width]
            row[STATUS], row[TURNS], row[FIRST], row[CHOSEN] = status, game.turns(), game.first(), chosen
            for at in range(len(self.columns)):
                row[WINNERS + at] = game.slots[self.columns[at]] if status == Status.FINISHED else 0
            if until >> status & 1:
                return played + 1
        return games

    def study(self, number: int, most_trials: int, features: Floats, values: Floats, outcome: Ints) -> int:
        """Play one game for tuning, and return how many choices it had.

        `features` gets a uniform sample of the game's positions, `values` what its end was worth to each seat, and
        `outcome` its row. The dealer learns from the sampled positions.
        """
        judge, game = self.chosen.judge, self.game
        size, choices = len(judge.features), 0
        room = len(features) // size
        status = self.begin(number)
        most_trials += self.chosen.trials + self.others.trials
        while status == Status.PAUSED and self.chosen.trials + self.others.trials <= most_trials:
            place = choices if choices < room else mixed(mixed(number) + choices) % (choices + 1)
            choices += 1
            if place < room:
                judge.describe(game.slots)
                features[place * size : (place + 1) * size] = judge.features
                self.chosen.dealer.learn(game.slots, game.seat(), self.random)
            status = self.take(self.choose())
        judge.appraise(game.slots, status)
        values[:] = judge.values
        outcome[STATUS], outcome[TURNS] = status, game.turns()
        for at in range(len(self.columns)):
            outcome[WINNERS + at] = game.slots[self.columns[at]] if status == Status.FINISHED else 0
        return choices
