"""The searching bot: information-set Monte Carlo tree search. It sees only the states that a sampler deals it.

This module is the root of the search, and the simulations are in `kernels/searching.py`. In a game with no chance and no
secrets, the root is a node of the tree like any other. Elsewhere luck is most of a result, so the root uses sequential
halving: all the remaining options are tried against the same deals and the same dice, and then the worse half is
dropped. There an option's worth starts from the sensible bot's glance at it, and moves away from that only as far as
luck cannot explain the results.
"""

from __future__ import annotations

import functools
import math
import random
import time
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
from attrs import evolve, frozen

from ..engines.arrays import Ints, blank_floats, blank_ints, ints
from ..engines.protocol import Purpose
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from .factory import AT_RANDOM, GLANCE, KernelFactory, Tuning
from .kernels.basics import Random
from .kernels.choosing import MOST_TRIALS
from .kernels.hindsight import MOVES, Hindsight
from .kernels.searching import DEEPEST, LONGEST, STEP, Search
from .kernels.tree import Tree
from .sensible import option_rows, prepared, weigh

Array = npt.NDArray[np.float64]

THINK = 2_000  # simulations for a decision
_COST = 150_000  # the average effort allowed for a simulation, in the units of `tuning.py`
_SLOWDOWN = 300  # how many times slower the reference engine is
_BRIEF_TURNS = 300  # the turns that all the seats' searches share, if they must not wait for compiling
_ROUNDS_AHEAD = 4  # how many rounds a simulation plays, if the judge can be trusted after that
_EXPLORATION = 0.25  # the scale of the tree's upper bounds; see `Search.exploration`
_EXPLORATION_IF_CERTAIN = 0.3
_EXPLORATION_AMID_CHANCE = 0.08  # lower, as chance leaves each node too few visits to find a better option
_SLICES = 50  # how many times the clock is read in the effort of THINK simulations
_MOST_DEALS = 30  # the most deals of the secrets; the simulations take them in turn
_GLANCES = 4  # the number of deals in which the root's options get a glance
_EDGES = 30  # the edges that the tree has room for, for each simulation
_MOST_NODES = 100_000
_GLANCE_ERROR = 0.02  # the least error that a glance is assumed to have, where a win is 1
_UNLIKELY = 200  # an option whose learned odds are this many times worse than the best's is not tried
_ODDS = 0.01  # what the logarithm of an option's learned odds is taken to be worth
_NOISE = 0.3  # the assumed standard deviation of one simulation, until that has been measured
_SURE = 3.0  # declining must lead by this many standard errors, unless it was best at a glance


@frozen
class Effort:
    think: int = THINK
    seconds: float = math.inf
    brief: bool = False


def best_option(deal: Callable[[], State], seat: int, rng: random.Random, effort: Effort) -> int:
    """Search, and return the index of the best of the seat's options."""
    state = deal()
    factory, tuning = prepared(state.game, effort.brief)
    if not factory.is_certain or len(state.encodings(seat)) > MOST_TRIALS:
        return _by_halving(_Root(state, deal, seat, rng, effort), effort)
    deadline = time.monotonic() + effort.seconds
    search, turns = _search(factory, tuning, seat, rng, effort)
    start, first = ints(state.snapshot.slots), rng.getrandbits(30)
    between_looks = math.ceil(turns * min(THINK / effort.think, 1) / _SLICES)
    search.plant(start)
    while search.turns < turns and time.monotonic() < deadline:
        if not search.grow(start, first, effort.think, min(search.turns + between_looks, math.ceil(turns))):
            break
    return search.best()


def _by_halving(root: _Root, effort: Effort) -> int:
    left = root.candidates[: max(effort.think // 2, 2)]
    results = np.empty((0, len(left)))  # a row for each round, and a column for each option in `left`
    stages = math.ceil(math.log2(len(left)))
    for stage in range(stages):
        rounds = max(1, int(root.simulations_left() / (stages - stage)) // len(left))
        results = np.concatenate([results, root.simulate(left, rounds)])
        order = np.argsort(-_worth(results, root.glances[left], root.declines[left]), kind="stable")
        kept = order[: (len(left) + 1) // 2]
        left, results = left[kept], results[:, kept]
    return int(left[0])


def _worth(results: Array, glances: Array, declines: npt.NDArray[np.bool_]) -> Array:
    """Return each option's worth by empirical Bayes: the more the simulations differ, the less the glances count."""
    rounds, options = results.shape
    if not rounds:
        return glances
    relative = results - results.mean(axis=1, keepdims=True)  # all the options share a round's luck
    means = relative.mean(axis=0)
    variance = (((relative - means) ** 2).sum() + _NOISE**2) / ((rounds - 1) * (options - 1) + 1)
    noise, surprises = variance / rounds, means - (glances - glances.mean())
    glance_error = max(surprises.var(ddof=1) - noise, _GLANCE_ERROR**2)
    worth: Array = glances + surprises * glance_error / (glance_error + noise)
    if not declines[glances.argmax()]:
        worth -= declines * _SURE * math.sqrt(2 * noise)
    return worth


class _Root:
    def __init__(self, state: State, deal: Callable[[], State], seat: int, rng: random.Random, effort: Effort) -> None:
        self._deal, self._seat, self._effort, self._states = deal, seat, effort, [state]
        self._factory, tuning = prepared(self._states[0].game, effort.brief)
        self._deadline = time.monotonic() + effort.seconds
        self._search, self._turns_allowed = _search(self._factory, tuning, seat, rng, effort)
        self._most_deals = min(_MOST_DEALS, 4 + effort.think // 40) if self._factory.game.keeps_secrets else 1
        self._packed: dict[int, Ints] = {}
        self._number, self._rounds, self._played = rng.getrandbits(30), 0, 0
        self.declines = np.array([each[0] < 0 for each in self._states[0].encodings(seat)])
        self.glances = np.zeros(len(self.declines))
        self.candidates = self._glance(rng)  # the best first

    def _state(self, place: int) -> State:
        while len(self._states) <= place:
            self._states.append(self._deal())
        return self._states[place]

    def _glance(self, rng: random.Random) -> npt.NDArray[np.intp]:
        chooser = self._search.chooser
        chooser.allow_all(len(self.glances))
        chooser.begin()
        deals = min(self._most_deals, _GLANCES) if self._factory.backend.is_native else 1
        for place in range(deals):
            rows = weigh(chooser, self._state(place), self._seat)
            chooser.lean(chooser.world[0], rows, 1)
        candidates = chooser.candidates[: chooser.left].tolist()
        self.glances[candidates] = np.round(np.asarray(chooser.totals)[: chooser.left] / deals, 12)
        self.glances -= 1e-9 * self.declines
        if not chooser.tries:
            least = max(self.glances[candidates]) - _ODDS * math.log(_UNLIKELY)
            candidates = [each for each in candidates if self.glances[each] >= least]
        rng.shuffle(candidates)
        return np.array(sorted(candidates, key=lambda option: -self.glances[option]))

    def simulations_left(self) -> float:
        """Return how many more simulations fit within both the limit on simulations and the limit on turns."""
        by_count, turns = self._effort.think - self._played, self._search.turns
        each = turns / self._played if self._played else min(self._search.horizon + 1, 30)
        return min(by_count, (self._turns_allowed - turns) / each)

    def simulate(self, options: npt.NDArray[np.intp], rounds: int) -> Array:
        """Simulate each option once a round, and return a row of results for each round that there was time for."""
        listed, results, rows = ints(options), blank_floats(len(options)), []
        for _ in range(rounds):
            if self.simulations_left() < len(options) or time.monotonic() > self._deadline:
                break
            place = self._rounds % self._most_deals
            if place not in self._packed:
                state = self._state(place)
                own = state.snapshot_for(self._seat).slots
                self._packed[place] = ints([*own, *state.snapshot.slots, *option_rows(state, self._seat)])
            self._search.try_each(self._packed[place], self._number + self._rounds, listed, results)
            self._rounds, self._played = self._rounds + 1, self._played + len(options)
            rows.append(results.tolist())
        return np.array(rows).reshape(-1, len(options))


def _search(
    factory: KernelFactory, tuning: Tuning, seat: int, rng: random.Random, effort: Effort
) -> tuple[Search, float]:
    """Return a `Search` kernel, and how many turns it may play in all.

    The simulations play to the end of the game if self-play found that long rollouts beat the judge. In a certain game
    they also do so if such games tend to have a winner, unless the rules have a `bot score` to follow. Where the cards'
    learned odds beat the judge, the simulations are played to the end by those odds.
    """
    game, backend = factory.game, factory.backend
    horizon, glances, cost = _ROUNDS_AHEAD * game.players, True, tuning.glance_cost
    rollout, nodes = GLANCE, min(effort.think, _MOST_NODES) + 1
    if factory.is_certain and tuning.is_decisive and not game.model.bot_score:
        horizon, glances, cost = tuning.long_game, False, tuning.turn_cost
    elif tuning.odds and not factory.is_certain:
        horizon, cost, rollout, tuning = tuning.long_game, tuning.turn_cost, AT_RANDOM, _by_odds_alone(tuning)
        nodes = 1  # a tree would only make later choices worse than the odds do
    elif tuning.rollout.horizon > game.players:
        horizon, glances, cost = game.model.turn_limit, False, tuning.turn_cost
    elif effort.brief:
        horizon, glances = game.players, False
    else:
        horizon = max(min(horizon, _COST // max(cost, 1)), 2)
    allowed = effort.think * _COST / max(cost, 1) / (1 if backend.is_native else _SLOWDOWN)
    exploration = _EXPLORATION_AMID_CHANCE if glances else _EXPLORATION
    search = Search(
        game=factory.runner(0, Purpose.SIMULATION),
        chooser=factory.chooser(tuning, rollout, Random(rng.getrandbits(32)), jitters=False),
        tree=_tree(game.players, nodes, game.players > 1 or not game.model.score),
        hindsight=Hindsight(
            gains=blank_floats(MOVES),
            counts=blank_ints(MOVES),
            repeats=blank_ints(MOVES),
            made=blank_ints(3 * LONGEST),
            means=blank_floats(game.players),
        ),
        seat=seat,
        is_certain=factory.is_certain,
        visible=_visible(game.original),
        horizon=horizon,
        glances=glances,
        exploration=_EXPLORATION_IF_CERTAIN if factory.is_certain else exploration,
        path=blank_ints(STEP * DEEPEST),
    )
    return backend.bind(search), _BRIEF_TURNS / game.players if effort.brief else allowed


def _by_odds_alone(tuning: Tuning) -> Tuning:
    """Return the tuning with a judge that has no opinion, and with the learned odds as each option's first guess."""
    nothing, worths = (0.0,) * len(tuning.win_weights), tuple(round(_ODDS * math.log(each), 6) for each in tuning.odds)
    return evolve(tuning, win_weights=nothing, score_weights=nothing, worths=worths)


def _tree(players: int, nodes: int, winning_is_enough: bool) -> Tree:
    places, edges = 2 * nodes, 1 + _EDGES * nodes + MOST_TRIALS
    return Tree(
        players=players,
        winning_is_enough=winning_is_enough,
        keys=blank_ints(2 * places),
        visits=blank_ints(places),
        totals=blank_floats(places),
        edges=blank_ints(places),
        edge_visits=blank_ints(edges),
        edge_totals=blank_floats(edges),
        edge_judged=blank_floats(edges),
        edge_values=blank_floats(edges * players),
        edge_winners=blank_ints(edges),
        edge_moves=blank_ints(edges),
    )


@functools.lru_cache(maxsize=8)
def _visible(game: CompiledGame) -> Ints:
    """Return the flags for `Search.visible`: the slots that each seat can always see.

    In a sealed block the other seats' things are left out, since those seats may already have changed them.
    """
    flags = np.zeros((2, game.players, len(game.program.start)), np.int32)
    flags[:, :, [0, game.layout.active]] = 1
    for seat in range(game.players):
        for place in game.layout.sight(1 << seat).seen:
            while_sealed = place.owner in (None, seat)
            for run in (place.cells, place.counts):
                flags[: 1 + while_sealed, seat, run.start : run.stop] = 1
    return ints(flags.ravel().tolist())
