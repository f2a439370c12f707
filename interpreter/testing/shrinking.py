"""Makes a game that shows a fault or a divergence small: fewest players first, then fewest turns and moves.

Effort is counted in games, moves and options, so that a seed gives the same story unless the time limit stops it.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Sequence
from typing import Generic

from gdl import limits

from ..engines.protocol import STATUS, TURNS, Habit, Job, Policy, Status
from ..engines.reference import PolicyPlayer
from ..runtime.compiled import CompiledGame
from ..runtime.match import stream
from . import delta_debugging
from .checked_run import Run, checked_run, has_sealed_answers, ignoring_turn, replaying
from .configurations import Configuration, changed_settings
from .delta_debugging import Play, R
from .findings import FindingKind

STUBBORN_TURNS = 400  # the limit for biased players, since they may stall for ever
_REPLAYED = 25_000  # moves, on the reference interpreter
# Turns of fresh play in each configuration, and the batches that they are split into.
_SEARCHED_NATIVE, _BATCHES_NATIVE = 1_500_000, 60
_SEARCHED_REFERENCE, _BATCHES_REFERENCE = 3_000, 6
_INSPECTED = 4_000  # moves of fresh play in each configuration, for the faults that only the reference interpreter sees
_OPTIONS_PER_TURN = 200  # a native turn that lists so many counts as one turn more
_SHORT = 10  # turns; for a longer story, the smallest settings are tried too
_FOUND_BY_INSPECTION = (FindingKind.LABELS, FindingKind.PEEKING)
_FOUND_IN_BULK = (FindingKind.ERROR, FindingKind.PROPERTY, FindingKind.STUCK)


def policies(players: int) -> list[Policy]:
    """Return the ways of playing that a test cycles through. Every second one is random play, and the rest are biased."""
    everyone = (1 << players) - 1
    all_but_the_first = everyone - 1
    habits = (Habit.FIRST, Habit.LAST, Habit.DECLINE)
    biased = [Policy(habit, seats) for habit in habits for seats in (everyone, all_but_the_first)]
    biased += [Policy(streaky=True), Policy(Habit.FIRST, everyone, streaky=True), Policy(Habit.LAST, 1, streaky=True)]
    return [policy for each in biased for policy in (Policy(), each)]


class Shrinker(Generic[R]):
    """Looks for a smaller game that shows the same thing as a given game, such as a fault or a divergence.

    `best` is the smallest game so far, at whatever point the work is stopped.
    """

    def __init__(self, run: R, shows_the_same: Callable[[R, R], bool], seed: int) -> None:
        self.best, self._shows_the_same, self.seed = run, shows_the_same, seed

    def offer(self, found: R) -> bool:
        """Keep a game if it shows the same thing as the best and is smaller. Return whether it was kept."""
        is_better = self._shows_the_same(self.best, found) and found.size < self.best.size
        if is_better:
            self.best = found
        return is_better

    def try_removing_moves(self, play: Play[R], effort: int) -> None:
        delta_debugging.minimize(self.best, play, self.offer, effort)

    def try_fresh_games(self, play: Play[R], players: int, effort: int) -> None:
        """Play new games for about `effort` moves in all. Each is stopped when it can no longer beat the best."""
        rng, ways = stream(self.seed, "closely", players), policies(players)
        while effort > 0 and (self.best.turns > 1 or players < self.best.game.players):
            limit = self.best.turns - 1 if players == self.best.game.players else 2 * self.best.turns
            found = play(ignoring_turn(PolicyPlayer(rng.choice(ways), rng)), limit)
            effort -= found.cost + 20
            self.offer(found)


class FaultShrinker(Shrinker[Run]):
    """Shrinks a failing game. It also tries fewer players and other settings, and searches with the engines."""

    def __init__(self, run: Run, configurations: Sequence[Configuration], seed: int) -> None:
        super().__init__(run, _fails_alike, seed)
        self.configurations = configurations

    def shrink(self) -> None:
        default = self.configurations[0]
        self._cut(_REPLAYED // 5)
        self._try_in(default)
        self._try_fewer_players()
        own = with_players(self.best, self.configurations, self.best.game.players)
        if own and own is not default:
            self._try_in(own)
        self._cut(_REPLAYED)
        smallest = next((each for each in self.configurations[1:] if each.players == default.players), None)
        if smallest and self.best.turns > _SHORT:
            before = self.best
            self._try_in(smallest)
            if self.best.size < before.size:
                self._cut(_REPLAYED // 5)
            else:
                self.best = before

    def _try_fewer_players(self) -> None:
        """Look for the fault with fewer players: first with the fewest, and then by bisecting the player counts."""
        default, game = self.configurations[0], self.best.game
        counts = [count for count in game.model.player_counts if default.players <= count < game.players]
        place = 0
        while counts:
            configuration = with_players(self.best, self.configurations, counts[place])
            if configuration and configuration is not default:  # the default has been tried
                self._try_in(configuration)
            shows_the_fault = self.best.game.players == counts[place]
            counts = counts[:place] if shows_the_fault else counts[place + 1 :]
            place = len(counts) // 2

    def _checking(self, game: CompiledGame, stalling: bool = False) -> Play[Run]:
        """Return a function that plays a game with the checks that it takes to find the best game's fault."""
        assert self.best.finding
        inspect = self.best.finding.kind in _FOUND_BY_INSPECTION
        return functools.partial(checked_run, game, inspect=inspect, stalling=stalling)

    def _cut(self, effort: int) -> None:
        self.try_removing_moves(self._checking(self.best.game), effort)

    def _try_in(self, configuration: Configuration) -> None:
        """Replay the best game's moves in another configuration, and then search fresh games there."""
        best = self.best
        replayed = self._checking(configuration.game)(delta_debugging.replaying_loosely(best.moves), best.turns)
        if _fails_alike(best, replayed) and replayed.size <= best.size:
            self.best = replayed
        assert self.best.finding
        if self.best.finding.kind in _FOUND_IN_BULK and self.best.turns > 0:
            self._search_in_bulk(configuration)
        else:
            self.try_fresh_games(self._checking(configuration.game, stalling=True), configuration.players, _INSPECTED)

    def _search_in_bulk(self, configuration: Configuration) -> None:
        """Have the engine look for a game that fails sooner, from the start or from partway through the best game."""
        assert self.best.finding
        rng, engine = stream(self.seed, "search", configuration.players), configuration.engine
        if self.best.finding.kind is FindingKind.STUCK:
            ways = [Policy()]  # a stubborn player can make any turn last
            status = Status.STUCK
            overhead = limits.MOVES_IN_TURN // 100  # what a game costs beyond its turns
        else:
            ways = policies(configuration.players)
            status = Status.FAULT
            overhead = 5
        budget = _SEARCHED_NATIVE if engine.is_native else _SEARCHED_REFERENCE
        if status is Status.FAULT:
            budget //= 1 + self.best.options // self.best.turns // _OPTIONS_PER_TURN
        batches = _BATCHES_NATIVE if engine.is_native else _BATCHES_REFERENCE
        for attempt in range(batches):
            best = self.best
            has_fewer_players = configuration.players < best.game.players
            if has_fewer_players and attempt >= batches // 3:
                break
            if not has_fewer_players and best.turns <= 1:
                break
            kept = _moves_to_keep(best, rng) if best.game is configuration.game and attempt % 3 else 0
            before = best.moves[kept].turn if kept else 0
            # With fewer players, even a longer game is a better story.
            most_turns = max(4 * best.turns, 200) if has_fewer_players else best.turns - 1
            limit = most_turns - before
            if limit < 0:
                continue
            games = range(max(1, budget // batches // (limit + overhead)))
            start = best.states[kept] if kept else None
            job = Job(rng.getrandbits(48), games, limit, ways[attempt % len(ways)], start)
            batch = engine.play(job)
            turns = batch.column(TURNS)
            failing = sorted((turns[at], at) for at, ending in enumerate(batch.column(STATUS)) if ending == status)
            for _, number in failing[:3]:
                answers = [*best.answers[:kept], *engine.trace(job, number)]
                if self.offer(checked_run(configuration.game, replaying(answers), before + limit, inspect=False)):
                    break


def with_players(run: Run, configurations: Sequence[Configuration], players: int) -> Configuration | None:
    """Return a configuration with the run's settings and so many players, or None if the rules do not allow it."""
    first, settings = configurations[0], {**configurations[0].settings, **changed_settings(run.game.model)}
    known = (
        configuration
        for configuration in configurations
        if (configuration.players, configuration.settings) == (players, settings)
    )
    configuration = next(known, None) or Configuration(first.files, players, settings, first.unchecked)
    return configuration if configuration.is_allowed else None


def _fails_alike(best: Run, other: Run) -> bool:
    """Return whether two runs show the same fault. Any broken properties count, as one fault often breaks several."""
    first, second = best.finding, other.finding
    if not first or not second:
        return False
    return first.same(second) or first.kind == second.kind == FindingKind.PROPERTY


def _moves_to_keep(run: Run, rng: random.Random) -> int:
    """Return a random number of the run's moves after which an engine can take over, or else 0."""
    kept = rng.randrange(len(run.moves) + 1)
    return kept if kept < len(run.moves) and not has_sealed_answers(run.states[kept]) else 0
