"""What the results of one search's simulations say about each move, wherever it was made, and about the judge."""

from __future__ import annotations

import math

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import Runner
from .basics import Random

MOVES = 4_096  # the size of the tables of moves, a power of two; moves whose hashes collide share an entry
_MEMORY = 150  # an average follows about this many of its latest results, since play improves as the tree grows
_DOUBT = 50  # a move's gain starts as if this many simulations had shown none
_COMPARED = 0.3  # the share of the options that a playout compares with its first pick
_MOST_COMPARED = 8
_FIRST_TRUST = 0.2
_TRUST_EVIDENCE = 1.2  # how much evidence the first trust counts as, in variances of a result


@define
class Hindsight:
    """All-moves-as-first statistics, and the trust that the judge has earned.

    A *move* is a seat, an option, and how often that option was taken earlier in the simulation. So the second disc
    that is dropped in a column is another move than the first.
    """

    gains: Floats  # for each move, how much better than usual its seat did in the simulations that had the move
    counts: Ints  # for each move, how often it was made
    repeats: Ints  # for each option, how often this simulation has taken it
    made: Ints  # for each choice of this simulation: the option, the move and the seat
    means: Floats  # each seat's usual result
    variance: float = 0.25  # of a seat's result
    length: int = 0  # how many choices this simulation has made
    simulations: int = 0
    trust: float = _FIRST_TRUST  # from 0 to 1: how much of a lead that the judge sees has shown in the results
    products: float = 0.0  # the two sums of the regression that gives `trust`
    squares: float = 0.0

    def _option(self, game: Runner, index: int, width: int) -> int:
        key = game.slots[0]
        for field in game.rows[index * width : (index + 1) * width]:
            key = (key * 1021 + field) & 0xFFFFFFF
        return (key * 0x9E3779B1 >> 20) & (MOVES - 1)

    def move(self, game: Runner, index: int, width: int) -> int:
        """Return the move that the game's option with this index would be."""
        option = self._option(game, index, width)
        return (option + 1237 * game.seat() + 389 * self.repeats[option]) & (MOVES - 1)

    def pick(self, game: Runner, width: int, random: Random) -> int:
        """Return the index of an option for a playout: the one with the highest gain among a few random ones."""
        best, highest = 0, -1e9
        for _ in range(1 + min(int(game.count() * _COMPARED), _MOST_COMPARED)):
            index = random.below(game.count())
            gain = self.gains[self.move(game, index, width)]
            if gain > highest:
                best, highest = index, gain
        return best

    def note(self, game: Runner, index: int, width: int) -> None:
        """Record that the simulation takes the option with this index."""
        option, made = self._option(game, index, width), self.made[3 * self.length :]
        made[0], made[1], made[2] = option, self.move(game, index, width), game.seat()
        self.repeats[option] += 1
        self.length += 1

    def learn(self, results: Floats) -> None:
        """End the simulation, and credit each of its moves with the result for the seat that made the move."""
        self.simulations += 1
        rate, spread = 1 / min(self.simulations, _MEMORY), 0.0
        for seat in range(len(results)):
            surprise = results[seat] - self.means[seat]
            self.means[seat] += rate * surprise
            spread += surprise * surprise / len(results)
        self.variance += (spread - self.variance) / min(self.simulations + 1, _MEMORY)
        for at in range(self.length):
            option, move, seat = self.made[3 * at], self.made[3 * at + 1], self.made[3 * at + 2]
            self.repeats[option] = 0
            self.counts[move] = min(self.counts[move] + 1, _MEMORY)
            self.gains[move] += (results[seat] - self.means[seat] - self.gains[move]) / (self.counts[move] + _DOUBT)
        self.length = 0

    def test_judge(self, promised: float, found: float) -> None:
        """Update the trust, given an option's lead over its rivals by the judge, and its lead in one simulation."""
        self.products += promised * found
        self.squares += promised * promised
        evidence = _TRUST_EVIDENCE * self.variance + 1e-12
        self.trust = min(max((self.products + evidence * _FIRST_TRUST) / (self.squares + evidence), 0.0), 1.0)

    def deviation(self) -> float:
        return math.sqrt(self.variance)
