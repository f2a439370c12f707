"""Looks for a game in which two sets of rules diverge, and then for a shorter one.

The reference interpreter sees every difference, but is slow. Native code plays the same seeds under both sets of rules,
and only points to games that are worth a closer look. Effort is counted in moves, so a seed always gives the same game.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from attrs import evolve, frozen

from ...core.reference import Answer
from ...engines.engine import Engine, native_problem
from ...engines.protocol import FIRST, SCORES, STATUS, TURNS, WINNERS, Job, Policy, Status
from ...engines.reference import PolicyPlayer
from ...lowering.notices import Landmark, LandmarkKind
from ...runtime.match import stream
from ...runtime.state import State
from ..checked_run import MoveSource, replaying
from ..shrinking import Shrinker, policies
from ..timing import TimedEngine
from .lockstep import Pair, PairedRun

# Effort on the reference interpreter, in moves
_IN_FIRST_PAIR = 1_500
_IN_OTHER_PAIRS = 500
_FRESH_GAMES = 1_500  # in the hope of a shorter game
_REPLAYED = 3_000  # in delta debugging
_FOLLOWED = 2_500  # for each pair, in games that native code points to

_NATIVE_PAIRS = 3
_NATIVE_TURNS = 450_000  # for each pair, over its number of players
_BATCH, _BATCHES = 100, 54  # games, and at most so many of those
_LONGEST = 400  # turns
_SHORT = 3  # turns; a story no longer than this is not worth compiling for


@frozen
class Divergence:
    pair: Pair
    run: PairedRun


def find_divergence(pairs: Iterable[Pair], seed: int) -> Divergence | None:
    """Return a short game that diverges, if any is found. `pairs` has the configurations to try, the plainest first."""
    tried: list[tuple[Pair, set[Landmark]]] = []
    for pair in pairs:
        reached: set[Landmark] = set()
        if run := _in_fresh_games(pair, seed, _IN_OTHER_PAIRS if tried else _IN_FIRST_PAIR, _LONGEST, reached):
            return Divergence(pair, _shortened(pair, run, seed, ask_native=True))
        tried.append((pair, reached))
    for pair, reached in tried[:_NATIVE_PAIRS]:
        if run := _by_native_code(pair, seed, _LONGEST, reached):
            return Divergence(pair, _shortened(pair, run, seed, ask_native=False))
    return None


def _shortened(pair: Pair, run: PairedRun, seed: int, ask_native: bool) -> PairedRun:
    """Return a small game in which the rules diverge, though not necessarily in the same way as in `run`."""
    shrinker = Shrinker(run, lambda _, other: other.difference is not None, seed)
    shrinker.try_fresh_games(pair.play, pair.first.players, _FRESH_GAMES)
    if (
        ask_native
        and shrinker.best.turns > _SHORT
        and (found := _by_native_code(pair, seed, shrinker.best.turns, None))
    ):
        shrinker.offer(found)
    shrinker.try_removing_moves(pair.play, _REPLAYED)
    return shrinker.best


def _random(pair: Pair, seed: int, number: int, moves: int) -> MoveSource:
    """Return a source of at most so many moves. Every second game has stubborn players or streaky chance."""
    habits = policies(pair.first.players)
    chooser = PolicyPlayer(habits[number % len(habits)], stream(seed, "parting", number))
    left = iter(range(moves))

    def source(state: State, _: int) -> Answer | None:
        return None if next(left, None) is None else chooser(state)

    return source


def _in_fresh_games(pair: Pair, seed: int, effort: int, turn_limit: int, reached: set[Landmark]) -> PairedRun | None:
    """Return the first fresh game that diverges, if any. The landmarks of the others are added to `reached`."""
    number, most = 0, effort
    while effort > 0:
        run = pair.play(_random(pair, seed, number, most // 3 if number % 2 else most), turn_limit)
        if run.difference:
            return run
        reached |= run.landmarks
        effort -= run.cost + 1
        number += 1
    return None


def _by_native_code(pair: Pair, seed: int, turn_limit: int, reached: set[Landmark] | None) -> PairedRun | None:
    """Follows the shortest games that end differently, and one for each branch that has not been `reached`."""
    if native_problem():
        return None
    ours, theirs = TimedEngine(pair.first), TimedEngine(pair.second)
    columns = [STATUS, TURNS, FIRST, WINNERS, *range(SCORES, SCORES + pair.first.players)]
    unlike: list[tuple[int, Job, int]] = []
    rare: dict[Landmark, Job] = {}
    turns = 0
    for job in _jobs(pair.first.players, seed, turn_limit):
        batch, other = ours.play(job), theirs.play(job).rows
        lengths = np.minimum(batch.rows[:, TURNS], other[:, TURNS])
        differs = (batch.rows[:, columns] != other[:, columns]).any(axis=1)
        unlike += [(int(lengths[number]), job, int(number)) for number in differs.nonzero()[0]]
        for mark in batch.landmarks:
            if reached is not None and mark not in reached and mark.kind is not LandmarkKind.SOMETIMES:
                rare.setdefault(mark, job)
        turns += int(batch.rows[:, TURNS].sum()) + _BATCH
        if turns * pair.first.players > _NATIVE_TURNS or (batch.rows[:, STATUS] == Status.STUCK).any():
            break
    unlike.sort(key=lambda each: each[0])
    games = [(job, _first_to_reach(ours, job, mark)) for mark, job in rare.items()]
    ended_otherwise = [(job, number) for _, job, number in unlike]
    return _follow(pair, ours, ended_otherwise, turn_limit) or _follow(pair, ours, games, turn_limit)


def _jobs(players: int, seed: int, turn_limit: int) -> Iterator[Job]:
    habits: Sequence[Policy] = policies(players)
    for number in range(_BATCHES):
        yield Job(stream(seed, "bulk", number).getrandbits(48), range(_BATCH), turn_limit, habits[number % len(habits)])


def _first_to_reach(engine: Engine, job: Job, mark: Landmark) -> int:
    games = job.games
    while len(games) > 1:
        half = games[: len(games) // 2]
        games = half if mark in engine.play(evolve(job, games=half)).landmarks else games[len(half) :]
    return games[0]


def _follow(pair: Pair, engine: Engine, games: Iterable[tuple[Job, int]], turn_limit: int) -> PairedRun | None:
    """Replay an engine's games until one diverges. Some will not, since like rules can use random numbers differently."""
    effort = _FOLLOWED
    for job, number in games:
        run = pair.play(replaying(engine.trace(job, number)), turn_limit)
        if run.difference:
            return run
        effort -= run.cost + 1
        if effort <= 0:
            break
    return None
