"""What a bot has learned about each card and action, whatever the position.

A *topic* is an action, or one card or word as a part of one action: buying a Forge is another topic than playing it.
An option has its action's topic, and one for each of its first few such parts.
"""

from __future__ import annotations

from attrs import define

from ...engines.arrays import Floats, Ints
from .basics import Random

PARTS = 2
ENTRY = 1 + 4 * PARTS  # the action's topic, and for each part its field, its least code, its codes and its first topic


@define
class Leanings:
    entries: Ints  # for each pause, an entry for declining and then one for each action
    stride: int  # the slots of `entries` for one pause
    odds: Floats  # for each topic, how much likelier it makes an option; empty if nothing has been learned
    worths: Floats  # for each topic, what it adds to the value of an option that has been tried; or empty
    surplus: Floats  # for each seat and topic, how much more often it was picked than the odds foretold

    def _topic(self, pause: int, option: Ints, part: int) -> int:
        """Return the topic of an option's action, for part 0, or of a later part. Return -1 if it has none."""
        entry = pause * self.stride + (1 + option[0]) * ENTRY
        if not part:
            return self.entries[entry]
        entry += 4 * part - 3
        code = option[self.entries[entry]] - self.entries[entry + 1]
        return self.entries[entry + 3] + code if code >= 0 and code < self.entries[entry + 2] else -1

    def worth(self, pause: int, option: Ints) -> float:
        total = 0.0
        for part in range(1 + PARTS):
            topic = self._topic(pause, option, part)
            if topic >= 0:
                total += self.worths[topic]
        return total

    def _odds(self, pause: int, option: Ints) -> float:
        odds = 1.0
        for part in range(1 + PARTS):
            topic = self._topic(pause, option, part)
            if topic >= 0:
                odds *= self.odds[topic]
        return odds

    def pick(self, pause: int, seat: int, rows: Ints, width: int, candidates: Ints, random: Random) -> int:
        """Return one of the candidates, drawn by their odds, and bring the seat's surplus up to date."""
        total = 0.0
        for at in candidates:
            total += self._odds(pause, rows[at * width : (at + 1) * width])
        ticket, picked = random.unit(), -1
        for at in candidates:
            option = rows[at * width : (at + 1) * width]
            chance = self._odds(pause, option) / total
            ticket -= chance
            if picked < 0 and (ticket < 0 or at == candidates[len(candidates) - 1]):
                picked = at
                chance -= 1
            for part in range(1 + PARTS):
                topic = self._topic(pause, option, part)
                if topic >= 0:
                    self.surplus[seat * len(self.odds) + topic] -= chance
        return picked
