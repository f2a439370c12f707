"""What each card is worth: how much better a bot does that prefers it than one that goes without it.

A dear card ought to be worth more than a cheap one, so each is compared with its *peers*. Those are the cards that random
players could take about as often, which is what a like cost comes to in any game, and then some that are a little dearer.
"""

from __future__ import annotations

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from attrs import frozen

from gdl.model.types import Piece, Type, Word

from ...engines.protocol import Matrix
from ..estimates import FEW
from .observations import Observations, Uses
from .things import Source, Thing, Things
from .trials import Nudged
from .yardstick import Yardstick

_MOST_CARDS = 40
_MOST_PEERS, _FEWEST_PEERS = 6, 2
_ALIKE = 1.25  # a peer is on offer at most so many times as often
_DEARER = 4.0  # and at most so many times as seldom
_SECOND_ACTION = 0.25  # cards are tried in a second action if it has this share of the first one's offers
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
    high: float  # the worth of the best card that is a little dearer, or of the second best that is alike

    @property
    def gap(self) -> float:
        return self.value - self.usual


def luck_of_having(things: Things, seen: Observations, card: Thing) -> float:
    """Return by how many standard errors the players who came to hold this card did better than with a usual one."""
    type, held = things.families[card[0]].type, defaultdict[int, Uses](Uses)
    for (place, code), uses in seen.uses.items():
        if things.families[place].source is Source.HELD and things.families[place].type == type:
            held[code].add(uses)
    known = {code: uses for code, uses in held.items() if uses.games >= FEW}
    if card[1] not in known or not (own := known[card[1]]).error:
        return 0.0
    return (own.mean - statistics.median(each.mean for each in known.values())) / own.error


def cards_to_try(things: Things, seen: Observations) -> list[Thing]:
    """Return the pieces and words that are often on offer, each in the one or two chief actions for its sort.

    Of very many, these are the ones that the bots take most and least readily, and some from the middle to compare with.
    """
    totals, offers = Counter[int](), seen.offers
    for (place, _), times in sorted(offers.offered.items()):
        totals[place] += times
    chief = defaultdict[Type, list[int]](list)
    for place, times in totals.most_common():
        family = things.families[place]
        if family.source is Source.CHOSEN and isinstance(family.type, Piece | Word):
            places = chief[family.type]
            if not places or (len(places) == 1 and times >= _SECOND_ACTION * totals[places[0]]):
                places.append(place)
    often = (
        thing
        for thing, times in offers.offered.items()
        if thing[0] in chief[things.families[thing[0]].type] and times >= FEW
    )
    cards = sorted(often, key=lambda thing: (-(offers.rate(thing) or 0), thing))
    if len(cards) <= _MOST_CARDS:
        return cards
    few = _MOST_CARDS // 4
    return [*cards[:few], *cards[-few:], *cards[few : -few : math.ceil((len(cards) - 2 * few) / (2 * few))]]


def _ease(offered: Counter[Thing], card: Thing, other: Thing) -> float:
    """Return how many times as often the other card is on offer as this one. Return 0 for itself or another action's."""
    return (offered[other] + 1) / (offered[card] + 1) if other[0] == card[0] and other != card else 0.0


def alike_cards(card: Thing, offered: Counter[Thing]) -> frozenset[Thing]:
    return frozenset(other for other in offered if 1 / _ALIKE <= _ease(offered, card, other) <= _ALIKE)


def worths(
    rows: Mapping[Nudged, Matrix], yardstick: Yardstick, offered: Counter[Thing], deviation: float
) -> list[Worth]:
    """Return the worth of each card that has been tried in enough games, from the highest.

    `offered` says how often each card was on offer to random players.
    """
    measured: dict[Thing, tuple[int, float, float]] = {}
    for thing in (nudge.thing for nudge in rows if nudge.takes and Nudged(nudge.thing, False) in rows):
        games = np.arange(min(len(rows[Nudged(thing, takes)]) for takes in (True, False)))
        better, worse = (yardstick.outcomes(rows[Nudged(thing, takes)]) for takes in (True, False))
        gains = better[games, games % yardstick.players] - worse[games, games % yardstick.players]
        if len(gains := gains[~np.isnan(gains)]) >= FEW:
            error = math.hypot(gains.std(ddof=1) / math.sqrt(len(gains)), deviation / len(gains))
            measured[thing] = len(gains), float(gains.mean()), error

    def worth(thing: Thing) -> Worth:
        ease = {other: _ease(offered, thing, other) for other in measured}
        near = [other for other in measured if 1 / _DEARER <= ease[other] <= _ALIKE]
        peers = tuple(sorted(near, key=lambda other: abs(math.log(ease[other]))))[:_MOST_PEERS]
        games, value, error = measured[thing]
        if len(peers) < _FEWEST_PEERS or offered[thing] < FEW:
            return Worth(thing, games, value, error, (), value, math.inf, value)
        _, values, errors = zip(*map(measured.__getitem__, peers), strict=True)
        usual_error = statistics.mean(errors) * math.sqrt(math.pi / 2 / len(peers))
        alike = sorted(measured[other][1] for other in near if ease[other] >= 1 / _ALIKE)
        dearer = [measured[other][1] for other in near if ease[other] < 1 / _ALIKE]
        high = max([*dearer, *(alike[:-1] if len(alike) > _FEWEST_PEERS else alike)])
        return Worth(thing, games, value, error, peers, statistics.median(values), math.hypot(error, usual_error), high)

    return sorted(map(worth, measured), key=lambda each: -each.value)


def most_in_doubt(found: list[Worth], deviation: float) -> list[Thing]:
    """Return the cards on which more games are best spent: a few that may stand out, and their peers."""
    least = STRIKING * deviation
    may_stand_out = [each for each in found if each.peers and abs(each.gap) + 2 * each.gap_error > least]
    unsettled = [each for each in may_stand_out if abs(each.gap) < _CLEARLY * each.gap_error]
    likeliest = sorted(unsettled, key=lambda each: -abs(each.gap) / each.gap_error)[: 1 + len(found) // 10]
    return list(dict.fromkeys(thing for each in likeliest for thing in (each.thing, *each.peers)))
