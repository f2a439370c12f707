"""Plays whole games, with one chooser in some of the seats and another in the rest."""

from __future__ import annotations

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import CHOSEN, FIRST, STATUS, TURNS, WINNERS, Runner, Status, Stop
from .basics import Random, mixed
from .choosing import Chooser

_LONG_TURN = 300  # choices; after so many in one turn, the bots may be going round in circles
_RESTLESSNESS = 0.3  # how often they then choose at random


@define
class Games:
    game: Runner
    chosen: Chooser
    others: Chooser
    random: Random  # the choosers' too
    start: Ints
    seed: int
    turn_limit: int
    long_game: int  # turns; after so many, too, they may be going round in circles
    exploration: float  # how often they choose at random before that
    chosen_seats: int
    restricted_seats: int
    rotates: bool
    forbidden: Ints  # for each pause, a run of flags: for declining, and then for each of its actions
    columns: Ints  # the slots that a row ends with
    made: Ints  # for each seat, its choices in this turn
    number: int = 0  # of the game in play
    turn: int = 0

    def begin(self, number: int) -> int:
        """Like `take`, it plays on to the next choice, and gives the status."""
        self.number, self.turn = number, -1
        self.game.restart(self.start, number)
        self.game.limit_turns(self.turn_limit)
        return self.game.walk(Stop.CHOICES)

    def take(self, answer: int) -> int:
        width = self.chosen.dealer.choices[self.game.slots[0]].width
        return self.game.take(self.game.rows[answer * width : (answer + 1) * width], Stop.CHOICES)

    def choose(self) -> int:
        """The random numbers depend on nothing that another seat has done, unless it was to take a turn."""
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
        """Fills a row for each game. Gives how many were played: it stops after one whose status is in `until`."""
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
        """Plays one game for tuning. Gives how many choices it had.

        It keeps the features of an even sample of its positions, what its end was worth, and its row. The dealer
        learns from the same positions.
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
