"""Information-set Monte Carlo tree search. It sees only the states that a sampler deals it.

The tree has a node for each situation that a seat can tell apart, so no simulated player acts on another's secret.
At the root, all the options left are tried against the same deal and the same dice, and the worse half is dropped.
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
from ..runtime.state import State

THINK = 2_000  # simulations for a decision
_TURNS = {True: 300, False: 1}  # allowed for each of those, by whether the engine is native
_BRIEF_TURNS = 300  # for the whole table, in a search that must not wait for compiling
_DEALS = 30
_DEEPEST = 60  # choices that one simulation makes in the tree
_CURIOSITY = 0.7
_DOUBT = 0.7  # the standard deviation of the difference between two games' rewards, at most
_SCORE_WEIGHT = 0.2  # beside the win


@frozen
class Effort:
    think: int = THINK
    seconds: float = math.inf
    brief: bool = False


@define
class _Node:
    tries: list[int]
    gains: list[float]
    total: int = 0

    def pick(self, offset: int) -> int:
        """Each option once, and then by its upper confidence bound."""
        count = len(self.tries)
        if self.total < count:
            best = self.tries.index(0, offset % count) if 0 in self.tries[offset % count :] else self.tries.index(0)
        else:
            wonder = _CURIOSITY * math.sqrt(math.log(self.total))
            bounds = [
                gain / tries + wonder / math.sqrt(tries) for gain, tries in zip(self.gains, self.tries, strict=True)
            ]
            best = bounds.index(max(bounds))
        self.tries[best] += 1
        self.total += 1
        return best


def best_option(deal: Callable[[], State], seat: int, rng: random.Random, effort: Effort) -> int:
    """The place of the best among the seat's options."""
    first = deal()
    search, left = _Search(first, deal, seat, rng.getrandbits(60), effort), list(range(len(first.options(seat))))
    deadline = time.monotonic() + effort.seconds
    rng.shuffle(left)
    gains, tries = dict.fromkeys(left, 0.0), dict.fromkeys(left, 0)
    stages, number = math.ceil(math.log2(len(left))), 0
    declining = [option.action == "decline" for option in first.options(seat)]

    def worth(option: int) -> float:
        """Declining has to be better by more than luck would explain."""
        doubt = _DOUBT * math.sqrt(tries[option]) * declining[option]
        return (gains[option] - doubt) / tries[option] if tries[option] else -math.inf

    for stage in range(stages):
        for _ in range(max(1, (effort.think - search.played) // (stages - stage) // len(left))):
            number += 1
            for option in left:
                if search.turns_left > 0 and search.played < effort.think and time.monotonic() < deadline:
                    gains[option] += search.simulate(number, option)
                    tries[option] += 1
        left.sort(key=worth, reverse=True)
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
            self.turns_left = effort.think * _TURNS[self.walker.is_native]
        self.played = 0
        self._deals = min(_DEALS, 4 + effort.think // 40)
        self._starts: list[Vector] = []
        self._nodes: dict[tuple[int, bytes, bytes], _Node] = {}
        self._lowest, self._highest, self._trend = math.inf, -math.inf, 0.0

    def _start(self, number: int) -> Vector:
        if len(self._starts) < min(self._deals, number):
            self._starts.append(np.array((self._deal() if self._starts else self._first).snapshot.slots, np.int32))
        return self._starts[(number - 1) % len(self._starts)]

    def simulate(self, number: int, option: int) -> float:
        walker, path = self.walker, list[tuple[_Node, int, int]]()
        walker.restart(self._start(number), number)
        if self._first.branches:
            self._reach_own_choice(number, path)
        status = walker.walk(option, Stop.CHOICES)
        while status == Status.PAUSED:
            answer = self._consult(number, path) if len(path) < _DEEPEST else NO_ANSWER
            status = walker.walk(answer, Stop.NEVER if answer == NO_ANSWER else Stop.CHOICES)
        self.turns_left, self.played = self.turns_left - max(walker.turns, 1), self.played + 1
        rewards = self._rewards(status)
        for node, answer, seat in path:
            node.gains[answer] += rewards[seat]
        return rewards[self.seat]

    def _reach_own_choice(self, number: int, path: list[tuple[_Node, int, int]]) -> None:
        """In a sealed block, the seats before this one choose afresh, and its own earlier answers stand."""
        walker, given = self.walker, list(self._first.snapshot_for(self.seat).answers)
        status = walker.walk(NO_ANSWER, Stop.CHOICES)
        while status == Status.PAUSED and (walker.seat != self.seat or given):
            if walker.seat == self.seat:
                words = given.pop(0)
                answer = int((walker.options()[:, : len(words)] == words).all(axis=1).argmax())
            elif (answer := self._consult(number, path)) == NO_ANSWER:
                answer = self._consult(number, path)
            status = walker.walk(answer, Stop.CHOICES)

    def _consult(self, number: int, path: list[tuple[_Node, int, int]]) -> int:
        """The answer at this choice; or none if the situation is new, and then it is added to the tree."""
        walker, seat = self.walker, self.walker.seat
        options, sealed = walker.options(), self.game.decision(walker.slots.item(0)).sealed
        key = seat, walker.slots.take(_visible(self.game, seat, sealed)).tobytes(), options.tobytes()
        if not (node := self._nodes.get(key)):
            self._nodes[key] = _Node([0] * len(options), [0.0] * len(options))
            return NO_ANSWER
        path.append((node, answer := node.pick(number), seat))
        return answer

    def _rewards(self, status: int) -> Sequence[float]:
        """A share of the win, and a little for the score, which counts the way that the winners' scores have run."""
        players, places, slots = self.game.players, self.game.lowered, self.walker.slots
        winners = slots.item(places.winners) if status == Status.FINISHED else 0
        shares = _shares(winners, players)
        if not self.game.model.score or status != Status.FINISHED:
            return shares
        scores = slots[places.scores : places.scores + players].tolist()
        self._lowest, self._highest = min(self._lowest, *scores), max(self._highest, *scores)
        self._trend += sum((share - 1 / players) * score for share, score in zip(shares, scores, strict=True)) * bool(
            winners
        )
        spread = (self._highest - self._lowest) or 1
        marks = [(score - self._lowest if self._trend >= 0 else self._highest - score) / spread for score in scores]
        weight = _SCORE_WEIGHT if any(claim.keyword != "end" for claim in places.endings) else 1
        return [(1 - weight) * share + weight * mark for share, mark in zip(shares, marks, strict=True)]


@functools.lru_cache(maxsize=1024)
def _shares(winners: int, players: int) -> tuple[float, ...]:
    if not winners:
        return (1 / players if players > 1 else 0.0,) * players
    return tuple((winners >> seat & 1) / winners.bit_count() for seat in range(players))


@functools.lru_cache(maxsize=64)
def _visible(game: CompiledGame, seat: int, sealed: bool) -> npt.NDArray[np.intp]:
    """The slots that a seat can always see. While all choose at once, others' things may already have changed."""
    slots = [0, game.lowered.active]
    for store, area in game.lowered.areas.items():
        for copy in range(store.copies):
            is_others = store.copies_per_seat and copy // store.copies_per_seat != seat
            if views.sees(store, copy, 1 << seat) and not (sealed and is_others):
                for region in (area.cells, area.counts):
                    length = region.size // store.copies
                    slots += (
                        range(region.base + copy * length, region.base + (copy + 1) * length) if region.base else ()
                    )
    return np.array(slots, np.intp)
