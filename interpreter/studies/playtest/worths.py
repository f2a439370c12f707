"""What each card is worth: how much better a bot does that prefers it than one that goes without it.

A dear card ought to be worth more than a cheap one, so each is compared with its *peers*. Those are the cards that could
be taken about as often, which is what a like cost comes to in any game.
"""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Mapping

import numpy as np
from attrs import frozen

from gdl.model.types import Piece, Type, Word

from ...engines.protocol import Matrix
from ..estimates import FEW
from .things import Source, Thing, Things
from .trials import Nudged
from .yardstick import Yardstick

_MOST_CARDS = 40
_MOST_PEERS, _FEWEST_PEERS = 6, 2
_ALIKE = 1.5  # a peer is on offer at most so many times as often, or as seldom
STRIKING = 0.3  # the least gap to its peers that is worth a finding, in standard deviations of one player's result
_CLEARLY = 4.5  # standard errors, after which more games are not needed to tell a gap from luck


@frozen
class Worth:
    thing: Thing
    games: int  # each played twice, with the same chance
    value: float
    error: float
    peers: tuple[Thing, ...]  # empty if there are too few to compare it with
    usual: float  # the median of the peers
    gap_error: float

    @property
    def gap(self) -> float:
        return self.value - self.usual


def cards_to_try(things: Things, offered: Counter[Thing]) -> list[Thing]:
    """Return the pieces and words that are often on offer, each in the action that offers its sort the most."""
    totals = Counter[int]()
    for (place, _), times in sorted(offered.items()):
        totals[place] += times
    chief: dict[Type, int] = {}
    for place, _ in totals.most_common():
        family = things.families[place]
        if family.source is Source.CHOSEN and isinstance(family.type, Piece | Word):
            chief.setdefault(family.type, place)
    cards = (thing for thing, times in offered.items() if thing[0] in chief.values() and times >= FEW)
    return sorted(cards, key=lambda thing: (-offered[thing], thing))[:_MOST_CARDS]


def worths(
    rows: Mapping[Nudged, Matrix], yardstick: Yardstick, offered: Counter[Thing], deviation: float
) -> list[Worth]:
    """Return the worth of each card that has been tried in enough games, from the highest."""
    measured: dict[Thing, tuple[int, float, float]] = {}
    for thing in (nudge.thing for nudge in rows if nudge.takes and Nudged(nudge.thing, False) in rows):
        games = np.arange(min(len(rows[Nudged(thing, takes)]) for takes in (True, False)))
        better, worse = (yardstick.outcomes(rows[Nudged(thing, takes)]) for takes in (True, False))
        gains = better[games, games % yardstick.players] - worse[games, games % yardstick.players]
        if len(gains := gains[~np.isnan(gains)]) >= FEW:
            error = math.hypot(gains.std(ddof=1) / math.sqrt(len(gains)), deviation / len(gains))
            measured[thing] = len(gains), float(gains.mean()), error

    def worth(thing: Thing) -> Worth:
        apart = {other: abs(math.log(offered[other] / offered[thing])) for other in measured if other[0] == thing[0]}
        near = [other for other in sorted(apart, key=apart.__getitem__) if apart[other] <= math.log(_ALIKE)]
        peers = tuple(other for other in near if other != thing)[:_MOST_PEERS]
        games, value, error = measured[thing]
        if len(peers) < _FEWEST_PEERS:
            return Worth(thing, games, value, error, (), value, math.inf)
        _, values, errors = zip(*map(measured.__getitem__, peers), strict=True)
        usual_error = statistics.mean(errors) * math.sqrt(math.pi / 2 / len(peers))
        return Worth(thing, games, value, error, peers, statistics.median(values), math.hypot(error, usual_error))

    return sorted(map(worth, measured), key=lambda each: -each.value)


def most_in_doubt(found: list[Worth], deviation: float) -> list[Thing]:
    """Return the cards on which more games are best spent: a few that may stand out, and their peers."""
    least = STRIKING * deviation
    may_stand_out = [each for each in found if each.peers and abs(each.gap) + 2 * each.gap_error > least]
    unsettled = [each for each in may_stand_out if abs(each.gap) < _CLEARLY * each.gap_error]
    likeliest = sorted(unsettled, key=lambda each: -abs(each.gap) / each.gap_error)[: 1 + len(found) // 10]
    return list(dict.fromkeys(thing for each in likeliest for thing in (each.thing, *each.peers)))
