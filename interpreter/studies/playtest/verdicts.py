"""What the games of a playtest show beyond luck.

Five things are asked: about seats, skill, actions, cards' worths and things. Each has a fifth of a 5% chance of any false alarm,
and shares that among all that it looks at (Bonferroni). So every interval here holds together with all the others.
"""

from __future__ import annotations

import enum
import math
import statistics
from collections import Counter, defaultdict

import numpy as np
from attrs import frozen
from scipy.special import stdtrit

from ..estimates import FEW, TAIL, Estimate
from .leads import Leads, leads_in
from .observations import Uses
from .running import CARD_ROUNDS, Playtest, Trial
from .things import ACTIONS, Family, Thing, things_of
from .trials import Forbidden
from .worths import STRIKING, Worth, luck_of_having
from .yardstick import Yardstick

_QUESTIONS = 5
# Sizes, in standard deviations of one player's result. With two players, 0.1 is 5 points of the chance to win.
_NOTABLE = 0.04  # the least edge of a seat or a bot that is worth a finding
_NEGLIGIBLE = 0.06  # the most that can be lost by something that makes no difference
_STRIKING = 0.1  # the least by which a thing stands out from its family
_CONTRARY = 2.0  # standard errors
_FEW_FORECAST = 60  # games, of which half are fitted to
_NEIGHBORS = 4  # on each side, that a member of an ordered family is compared with
_MOSTLY_FINISHED = 0.9  # of a trial's games, or else those that finished are no fair sample


class Effect(enum.StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NONE = "none"  # any that there is, is negligible
    UNSURE = "unsure"


@frozen
class Contrast:
    """How a trial's bot did, against how it would have done as one of the others."""

    trial: Trial
    games: int  # that finished
    usual: float
    gain: Estimate
    effect: Effect
    is_notable: bool

    @property
    def result(self) -> float:
        return self.usual + self.gain.value


@frozen
class Standing:
    """The results of the players who came by one thing."""

    thing: Thing
    name: str
    per_game: float
    taken: float | None  # how often, when it could be taken or left
    result: Estimate | None  # none, if it came up in too few games
    usual: float | None  # for its family, or its neighbors
    stands_out: int  # 1 above the usual, -1 below it, or 0


@frozen
class Ranking:
    family: Family
    standings: list[Standing]  # in the order of their codes
    usual: float | None


@frozen
class CardVerdict:
    worth: Worth
    margin: float  # of its value
    stands_out: int  # 1 above its peers, -1 below them, or 0


@frozen
class Verdicts:
    playtest: Playtest
    edges: list[Estimate]  # of each place in turn order, over an even share; none, if there is no telling
    is_unfair: bool
    ladder: list[Contrast]
    handicaps: list[Contrast]
    cards: list[CardVerdict]
    actions: list[Standing]
    rankings: list[Ranking]
    leads: Leads
    looked_at: int


def verdicts(playtest: Playtest) -> Verdicts:
    yardstick, tally = playtest.yardstick, playtest.sensible.tally
    if not yardstick:
        return Verdicts(playtest, [], False, [], [], [], [], [], Leads(), 0)
    deviation = playtest.deviation
    edges = tally.edges(tally.by_place, TAIL / _QUESTIONS) if yardstick.has_rivals and tally.finished >= FEW else []
    is_unfair = any(edge.excludes_zero and abs(edge.value) >= _NOTABLE * deviation for edge in edges)
    rungs = [trial for trial in playtest.trials if not trial.handicap]
    handicapped = [trial for trial in playtest.trials if trial.handicap]
    ladder = [_contrast(trial, yardstick, deviation, len(rungs)) for trial in rungs]
    alike = Counter(isinstance(trial.handicap, Forbidden) for trial in handicapped)
    handicaps = [
        _contrast(trial, yardstick, deviation, alike[isinstance(trial.handicap, Forbidden)]) for trial in handicapped
    ]
    cards = [_card(playtest, worth) for worth in playtest.worths]
    ranker = _Ranker(playtest, yardstick, deviation)
    actions, *rankings = ranker.rankings()
    if not yardstick.varies:
        rankings = []
    has_teams = playtest.sensible.experiment.game.model.partners is not None
    courses = playtest.seen.courses
    leads = leads_in(courses, tally.players, has_teams) if len(courses) >= _FEW_FORECAST else Leads()
    looked_at = len(edges) + len(playtest.trials) + ranker.looked_at
    return Verdicts(playtest, edges, is_unfair, ladder, handicaps, cards, actions.standings, rankings, leads, looked_at)


def _stretch(games: int, looked_at: int) -> float:
    """Return the number of standard errors on each side of an interval."""
    return float(stdtrit(games - 1, 1 - TAIL / _QUESTIONS / max(looked_at, 1)))


def _card(playtest: Playtest, worth: Worth) -> CardVerdict:
    """Judge a card's trial. An action may get rid of the card, so the result must not go against what having it brings."""
    stretch, deviation = _stretch(worth.games, CARD_ROUNDS * len(playtest.worths)), playtest.deviation
    having = luck_of_having(things_of(playtest.sensible.experiment.game), playtest.seen, worth.thing)
    stands_out = abs(worth.gap) > max(stretch * worth.gap_error, STRIKING * deviation)
    if worth.gap > 0:  # a good card in a set with some poor ones is not too strong
        stands_out &= worth.value - worth.high > STRIKING * deviation
    stands_out &= having * np.sign(worth.gap) > -_CONTRARY
    return CardVerdict(worth, stretch * worth.error, int(np.sign(worth.gap)) if stands_out else 0)


def _contrast(trial: Trial, yardstick: Yardstick, deviation: float, looked_at: int) -> Contrast:
    """Compare a trial with its baseline. The same seat's luck in the baseline's game serves as a control variate."""
    outcomes, baseline = yardstick.outcomes(trial.rows), yardstick.outcomes(trial.baseline)
    numbers = np.arange(len(outcomes))
    results, tables = outcomes[numbers, numbers % yardstick.players], baseline.mean(axis=1)
    paired = numbers[: len(baseline)]
    luck = np.zeros(len(outcomes))
    luck[paired] = np.nan_to_num(baseline[paired, paired % yardstick.players] - tables[paired])
    is_finished, tables = ~np.isnan(results), tables[~np.isnan(tables)]
    results, luck = results[is_finished], luck[is_finished]
    games, usual = min(len(results), len(tables)), float(tables.mean()) if len(tables) else 0.0
    if games < FEW:
        gain = Estimate(float(results.mean()) - usual if len(results) else 0.0, -math.inf, math.inf)
        return Contrast(trial, len(results), usual, gain, Effect.UNSURE, False)
    if luck.var():
        results = results - luck * np.cov(results, luck, ddof=0)[0, 1] / luck.var()
    value = float(results.mean()) - usual
    error = math.sqrt(results.var(ddof=1) / len(results) + tables.var(ddof=1) / len(tables))
    error = math.hypot(error, deviation / games)  # results that never differed may yet, in a game in so many
    margin = _stretch(games, looked_at) * error
    gain, effect = Estimate(value, value - margin, value + margin), Effect.UNSURE
    if is_finished.mean() >= _MOSTLY_FINISHED * len(tables) / len(baseline):
        if gain.excludes_zero:
            effect = Effect.BETTER if value > 0 else Effect.WORSE
        elif abs(value) + margin <= _NEGLIGIBLE * deviation:
            effect = Effect.NONE
    return Contrast(trial, len(results), usual, gain, effect, abs(value) >= _NOTABLE * deviation)


class _Ranker:
    """Ranks the things of each family, by comparing each with the family's median and not with an even share.

    Winners tend to have had more turns, and so more of everything. That lifts a whole family alike.
    """

    def __init__(self, playtest: Playtest, yardstick: Yardstick, deviation: float) -> None:
        self._seen, self._yardstick, self._deviation = playtest.seen, yardstick, deviation
        self._things = things_of(playtest.sensible.experiment.game)
        self._known = {thing: uses for thing, uses in sorted(self._seen.uses.items()) if uses.games >= FEW}
        self.looked_at = len(self._known)

    def rankings(self) -> list[Ranking]:
        """Return the ranking of the actions, and then of each family that has more than one member."""
        members = defaultdict[int, list[Thing]](list)
        for thing in sorted({*self._seen.uses, *self._seen.offers.offered}):
            members[thing[0]].append(thing)
        shown = [family for family in members if family != ACTIONS and len(members[family]) > 1]
        return [self._ranking(family, members[family]) for family in (ACTIONS, *shown)]

    def _ranking(self, place: int, members: list[Thing]) -> Ranking:
        family, known = self._things.families[place], [thing for thing in members if thing in self._known]
        typical = self._typical(known) if known else None
        usuals = dict.fromkeys(known, typical)
        if family.is_ordered:
            for at, thing in enumerate(known):
                reach = min(_NEIGHBORS, at, len(known) - 1 - at)
                usuals[thing] = self._typical(known[at - reach : at + reach + 1])
        standings = [self._standing(thing, usuals.get(thing)) for thing in members]
        return Ranking(family, standings, typical[0] if typical else None)

    def _measured(self, thing: Thing) -> tuple[float, float]:
        """Return a thing's mean result, and a standard error no less than if all its uses were independent."""
        uses, unit = self._known[thing], self._yardstick.unit
        return uses.mean / unit, max(uses.error / unit, self._deviation / math.sqrt(uses.times))

    def _typical(self, things: list[Thing]) -> tuple[float, float]:
        """Return the median result of some things, and its standard error."""
        results, errors = zip(*map(self._measured, things), strict=True)
        return statistics.median(results), statistics.median(errors) * math.sqrt(math.pi / 2 / len(things))

    def _standing(self, thing: Thing, typical: tuple[float, float] | None) -> Standing:
        uses = self._seen.uses.get(thing, Uses())
        name, taken = self._things.name(thing), self._seen.offers.rate(thing)
        per_game = uses.times / max(self._seen.games, 1)
        if not typical:
            return Standing(thing, name, per_game, taken, None, None, 0)
        (value, error), (usual, usual_error) = self._measured(thing), typical
        stretch, stands_out = _stretch(uses.games, self.looked_at), 0
        least_gap = max(stretch * (error + usual_error), _STRIKING * self._deviation)
        if abs(value - usual) > least_gap and thing[0] != ACTIONS:
            stands_out = 1 if value > usual else -1
        low, high = value - stretch * error, value + stretch * error
        if not self._yardstick.by_score:
            low, high = max(low, 0.0), min(high, 1.0)
        return Standing(thing, name, per_game, taken, Estimate(value, low, high), usual, stands_out)
