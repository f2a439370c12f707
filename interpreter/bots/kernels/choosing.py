"""The sensible bot's choice: it deals the secrets again, tries each option, and takes the one that looks best."""

from __future__ import annotations

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import Runner, Status, Stop
from .basics import Random
from .dealing import Dealer
from .evaluating import Judge
from .leaning import Leanings

MOST_TRIALS = 1_024  # the most trials for one choice, however many options it has
_TIE = 1e-12  # values that differ by less are equal


@define
class Chooser:
    trial: Runner
    dealer: Dealer
    judge: Judge
    leanings: Leanings
    random: Random
    # How it tries an option; see `factory.Rollout`
    tries: int
    stop: int
    horizon: int
    jitter: float
    is_blind: Ints  # for each kind of choice: whether trying its options shows nothing
    # The choice in hand
    candidates: Ints  # the indexes of the options that may be taken
    totals: Floats  # for each candidate, the sum of its values over the trials
    world: Ints  # the state, with its secrets dealt again
    rows: Ints  # the options in that deal
    # For tuning
    looked: Ints  # for each kind of choice, how often its options were tried
    mattered: Ints  # for each kind of choice, how often its options differed in value
    left: int = 0  # how many candidates there are
    trials: int = 0  # how many trials this chooser has ever run
    turns: int = 0  # how many turns began in those trials

    def allow_all(self, count: int) -> None:
        self.left = count
        for at in range(count):
            self.candidates[at] = at

    def choose(self, game: Runner) -> int:
        """Return the index of the option to take. The game's secrets are read only in order to blot them out."""
        choice = self.dealer.choices[game.slots[0]]
        if self.left == 1 or not self.tries:
            return self.offhand(game.slots[0], game.seat(), game.rows)
        tries = self.begin()
        if self.is_blind[choice.kind]:
            self.lean(game.slots[0], game.rows, 1)
            return self.best(game.rows, choice.width, 0)
        seat, count, done = game.seat(), game.count(), 0
        for _ in range(tries):
            self.deal(game)
            if not choice.has_secret_options:
                self.weigh(game.rows, seat)
                done += 1
            elif self.list_options() == count:
                self.weigh(self.rows, seat)
                done += 1
        self.looked[choice.kind] += 1
        for at in range(1, self.left):
            if abs(self.totals[at] - self.totals[0]) > _TIE:
                self.mattered[choice.kind] += 1
                break
        self.lean(game.slots[0], game.rows, done)
        return self.best(game.rows, choice.width, done)

    def offhand(self, pause: int, seat: int, rows: Ints) -> int:
        """Return an option without trying any: by the odds that have been learned, or else at random."""
        if not len(self.leanings.odds):
            return self.candidates[self.random.below(self.left)]
        width = self.dealer.choices[pause].width
        return self.leanings.pick(pause, seat, rows, width, self.candidates[: self.left], self.random)

    def lean(self, pause: int, rows: Ints, tries: int) -> None:
        """Add to each candidate's total what its action and its cards are worth, once for each try."""
        width = self.dealer.choices[pause].width
        for at in range(self.left if len(self.leanings.worths) else 0):
            start = self.candidates[at] * width
            self.totals[at] += max(tries, 1) * self.leanings.worth(pause, rows[start : start + width])

    def begin(self) -> int:
        """Reset the totals, and return how many deals to try. If there are too many candidates, drop some at random."""
        while self.left > MOST_TRIALS:
            self.left -= 1
            self.candidates[self.random.below(self.left + 1)] = self.candidates[self.left]
        for at in range(self.left):
            self.totals[at] = 0.0
        return min(self.tries, MOST_TRIALS // self.left)

    def deal(self, game: Runner) -> None:
        """Fill `world` with a state that looks the same as the game's to the seat that is to choose."""
        self.world[:] = game.slots
        if self.dealer.choices[game.slots[0]].pending:
            self.dealer.unseal(self.world, game.seat(), game.before_seal, game.sealed())
        self.dealer.deal(self.world, game.seat(), self.random)

    def list_options(self) -> int:
        """Fill `rows` with the options in `world`, and return how many there are."""
        trial = self.trial
        trial.restart(self.world, 0)
        trial.limit_turns(0)
        if trial.walk(Stop.CHOICES) != Status.PAUSED or trial.slots[0] != self.world[0]:
            return 0
        size = trial.count() * self.dealer.choices[self.world[0]].width
        self.rows[:size] = trial.rows[:size]
        return trial.count()

    def weigh(self, rows: Ints, seat: int) -> None:
        """Try each candidate in `world`, all with the same rolls and draws, and add its value to its total."""
        trial, width, number = self.trial, self.dealer.choices[self.world[0]].width, self.random.word()
        for at in range(self.left):
            start = self.candidates[at] * width
            trial.restart(self.world, number)
            trial.limit_turns(self.horizon)
            self.judge.appraise(trial.slots, trial.take(rows[start : start + width], self.stop))
            self.totals[at] += self.judge.values[seat]
            self.turns += min(trial.turns(), self.horizon)
        self.trials += self.left

    def best(self, rows: Ints, width: int, tries: int) -> int:
        """Return the index of the option with the best average. Ties are broken at random, but never by declining."""
        best, highest, tied = 0, 0.0, 0
        for at in range(self.left):
            value = self.totals[at] / max(tries, 1)
            if self.jitter:  # the noise is least where the game is all but won or lost
                value += self.jitter * max(4 * value * (1 - value), 0.0) * self.random.unit()
            if rows[self.candidates[at] * width] < 0:
                value -= 4 * _TIE
            if not tied or value > highest + _TIE:
                best, highest, tied = at, value, 1
            elif value >= highest - _TIE:
                tied += 1
                if not self.random.below(tied):
                    best = at
        return self.candidates[best]
