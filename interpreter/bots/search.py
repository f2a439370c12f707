"""Information-set Monte Carlo tree search. It sees only the states that a sampler deals it.

The tree has a node for each information set: each situation that a seat can tell apart. So no simulated player acts on
another's secret. Inside the tree, options are picked by UCB1. The root uses sequential halving instead: all the options
left are tried against the same deals and the same dice, and then the worse half is dropped.
"""

from __future__ import annotations

import functools
import math
import random
import time
from collections.abc import Callable, Sequence

import numpy as np
import numpy.typing as npt
from attrs import define, frozen

from ..engines.protocol import NO_ANSWER, Status, Stop, Vector
from ..engines.selection import walker_for
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.state import DECLINE, State

THINK = 2_000  # simulations for a decision
_TURNS_NATIVE = 300  # allowed for each of those, on average
_TURNS_REFERENCE = 1
_BRIEF_TURNS = 300  # for the whole table, in a search that must not wait for compiling
_MOST_DEALS = 30  # of the secrets, which the simulations take in turn
_DEEPEST = 60  # choices that one simulation makes in the tree
_EXPLORATION = 0.7  # UCB1's exploration constant
_REWARD_DEVIATION = 0.7  # the standard deviation of the difference between two games' rewards, at most
_SCORE_WEIGHT = 0.2  # beside the win


@frozen
class Effort:
    think: int = THINK
    seconds: float = math.inf
    brief: bool = False


@define
class _Node:
    """An information set, with the visits and the total reward of each of its options."""

    visits: list[int]
    rewards: list[float]
    total_visits: int = 0

    def select(self, offset: int) -> int:
        """Each option once, starting from `offset`, and after that by its upper confidence bound."""
        count = len(self.visits)
        if self.total_visits < count:
            start = offset % count
            best = self.visits.index(0, start) if 0 in self.visits[start:] else self.visits.index(0)
        else:
            exploration = _EXPLORATION * math.sqrt(math.log(self.total_visits))
            bounds = [
                reward / visits + exploration / math.sqrt(visits)
                for reward, visits in zip(self.rewards, self.visits, strict=True)
            ]
            best = bounds.index(max(bounds))
        self.visits[best] += 1
        self.total_visits += 1
        return best


_Path = list[tuple[_Node, int, int]]  # each node that a simulation passed, the option taken there, and by which seat


def best_option(deal: Callable[[], State], seat: int, rng: random.Random, effort: Effort) -> int:
    """The place of the best among the seat's options."""
    first = deal()
    options = first.options(seat)
    search = _Search(first, deal, seat, rng.getrandbits(60), effort)
    deadline = time.monotonic() + effort.seconds
    left = list(range(len(options)))
    rng.shuffle(left)
    rewards, visits = [0.0] * len(options), [0] * len(options)

    def mean_reward(option: int) -> float:
        if not visits[option]:
            return -math.inf
        total = rewards[option]
        if options[option].action == DECLINE:  # it has to be better by more than luck would explain
            total -= _REWARD_DEVIATION * math.sqrt(visits[option])
        return total / visits[option]

    stages = math.ceil(math.log2(len(left)))
    number = 0  # picks the deal and the dice
    for stage in range(stages):
        budget = (effort.think - search.played) // (stages - stage)
        for _ in range(max(1, budget // len(left))):
            number += 1
            for option in left:
                if search.turns_left > 0 and search.played < effort.think and time.monotonic() < deadline:
                    rewards[option] += search.simulate(number, option)
                    visits[option] += 1
        left.sort(key=mean_reward, reverse=True)
        left = left[: (len(left) + 1) // 2]
    return left[0]


class _Search:
    def __init__(self, first: State, deal: Callable[[], State], seat: int, seed: int, effort: Effort) -> None:
        game = self.game = first.game
        self.seat, self._deal, self._first = seat, deal, first
        if effort.brief:
            self.turns_left = _BRIEF_TURNS // game.players
            self.walker = walker_for(game, seed, self.turns_left, reference=True)
        else:
            self.walker = walker_for(game, seed)
            self.turns_left = effort.think * (_TURNS_NATIVE if self.walker.is_native else _TURNS_REFERENCE)
        self.played = 0
        self._deals = min(_MOST_DEALS, 4 + effort.think // 40)
        self._starts: list[Vector] = []
        self._nodes: dict[tuple[int, bytes, bytes], _Node] = {}
        self._lowest, self._highest = math.inf, -math.inf  # of the scores so far
        self._trend = 0.0  # above 0 if winners have had the higher scores, and below if the lower

    def _start(self, number: int) -> Vector:
        if len(self._starts) < min(self._deals, number):
            state = self._deal() if self._starts else self._first
            self._starts.append(np.array(state.snapshot.slots, np.int32))
        return self._starts[(number - 1) % len(self._starts)]

    def simulate(self, number: int, option: int) -> float:
        """Takes the option, follows the tree to a new node, and plays out at random. Gives this seat's reward."""
        walker = self.walker
        path: _Path = []
        walker.restart(self._start(number), number)
        if self._first.branches:
            self._reach_own_choice(number, path)
        status = walker.walk(option, Stop.CHOICES)
        while status == Status.PAUSED:
            answer = self._tree_policy(number, path) if len(path) < _DEEPEST else NO_ANSWER
            status = walker.walk(answer, Stop.NEVER if answer == NO_ANSWER else Stop.CHOICES)
        self.turns_left -= max(walker.turns, 1)
        self.played += 1
        rewards = self._rewards(status)
        for node, answer, seat in path:
            node.rewards[answer] += rewards[seat]
        return rewards[self.seat]

    def _reach_own_choice(self, number: int, path: _Path) -> None:
        """In a sealed block, the seats before this one choose afresh, and its own earlier answers stand."""
        walker, given = self.walker, list(self._first.snapshot_for(self.seat).answers)
        status = walker.walk(NO_ANSWER, Stop.CHOICES)
        while status == Status.PAUSED and (walker.seat != self.seat or given):
            if walker.seat == self.seat:
                encoding = given.pop(0)
                matches = (walker.options()[:, : len(encoding)] == encoding).all(axis=1)
                answer = int(matches.argmax())
            else:
                answer = self._tree_policy(number, path)
                if answer == NO_ANSWER:  # the node has only just been added, and this time it will answer
                    answer = self._tree_policy(number, path)
            status = walker.walk(answer, Stop.CHOICES)

    def _tree_policy(self, number: int, path: _Path) -> int:
        """The answer at this choice; or none if the situation is new, and then it is added to the tree."""
        walker, seat = self.walker, self.walker.seat
        options, sealed = walker.options(), self.game.decision(walker.slots.item(0)).sealed
        key = seat, walker.slots.take(_visible(self.game, seat, sealed)).tobytes(), options.tobytes()
        if not (node := self._nodes.get(key)):
            self._nodes[key] = _Node([0] * len(options), [0.0] * len(options))
            return NO_ANSWER
        answer = node.select(number)
        path.append((node, answer, seat))
        return answer

    def _rewards(self, status: int) -> Sequence[float]:
        """For each seat, from 0 to 1: its share of the win, and a little for its score.

        Whether a high or a low score is good is learned from who has won so far.
        """
        players, lowered, slots = self.game.players, self.game.lowered, self.walker.slots
        winners = slots.item(lowered.winners) if status == Status.FINISHED else 0
        shares = _shares(winners, players)
        if not self.game.model.score or status != Status.FINISHED:
            return shares
        scores = slots[lowered.scores : lowered.scores + players].tolist()
        self._lowest, self._highest = min(self._lowest, *scores), max(self._highest, *scores)
        if winners:
            self._trend += sum((share - 1 / players) * score for share, score in zip(shares, scores, strict=True))
        spread = (self._highest - self._lowest) or 1
        if self._trend >= 0:
            scaled = [(score - self._lowest) / spread for score in scores]
        else:
            scaled = [(self._highest - score) / spread for score in scores]
        weight = _SCORE_WEIGHT if any(claim.kind.is_win for claim in lowered.endings) else 1
        return [(1 - weight) * share + weight * score for share, score in zip(shares, scaled, strict=True)]


@functools.lru_cache(maxsize=1024)
def _shares(winners: int, players: int) -> tuple[float, ...]:
    if not winners:
        return (1 / players if players > 1 else 0.0,) * players
    return tuple((winners >> seat & 1) / winners.bit_count() for seat in range(players))


@functools.lru_cache(maxsize=64)
def _visible(game: CompiledGame, seat: int, sealed: bool) -> npt.NDArray[np.intp]:
    """The slots that a seat can always see. While all choose at once, others' things may already have changed."""
    slots = [0, game.lowered.active]
    for component, area in game.lowered.areas.items():
        for copy in range(component.copies):
            is_others = component.owner.copies_per_seat and copy // component.owner.copies_per_seat != seat
            if views.sees(component, copy, 1 << seat) and not (sealed and is_others):
                for region in (area.cells, area.counts):
                    if region.base:
                        length = region.size // component.copies
                        start = region.base + copy * length
                        slots += range(start, start + length)
    return np.array(slots, np.intp)
