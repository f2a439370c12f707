"""Looks for a game in which two sets of rules part, and then for a shorter one.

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
from .. import cutting
from ..shrinking import policies
from ..timing import TimedEngine
from ..watching import MoveSource, Run, Step, replaying
from .lockstep import Pair, PairedRun

# Effort on the reference interpreter, in moves
_FIRST_TABLE = 1_500
_OTHER_TABLE = 500
_FRESH_GAMES = 1_000  # in the hope of a shorter one
_CUTTING = 3_000
_FOLLOWED = 2_500  # at each table, in games that native code points to

_NATIVE_TABLES = 3
_NATIVE_TURNS = 450_000  # at each table, over its number of players
_BATCH, _BATCHES = 100, 54  # games, and at most so many of those
_LONGEST = 400  # turns
_SHORT = 3  # turns; a story no longer than this is not worth compiling for


@frozen
class Parting:
    pair: Pair
    run: PairedRun


def find_parting(pairs: Iterable[Pair], seed: int, shorten: bool = True) -> Parting | None:
    """`pairs` has one for each table to try, the plainest first. It is read only as far as need be."""
    tried: list[tuple[Pair, set[Landmark]]] = []
    for pair in pairs:
        reached: set[Landmark] = set()
        if run := _in_fresh_games(pair, seed, _OTHER_TABLE if tried else _FIRST_TABLE, _LONGEST, reached):
            return Parting(pair, _shortened(pair, run, seed, ask_native=True) if shorten else run)
        tried.append((pair, reached))
    for pair, reached in tried[:_NATIVE_TABLES]:
        if run := _by_native_code(pair, seed, _LONGEST, reached):
            return Parting(pair, _shortened(pair, run, seed, ask_native=False) if shorten else run)
    return None


def _shortened(pair: Pair, best: PairedRun, seed: int, ask_native: bool) -> PairedRun:
    effort, attempt = _FRESH_GAMES, 0
    while best.turns and effort > 0:
        attempt += 1
        run = pair.play(_random(pair, seed, -attempt, effort), best.turns)
        effort -= run.cost + 1
        if run.difference and run.size < best.size:
            best = run
        if best.turns == 1 and attempt >= 3:
            break
    if ask_native and best.turns > _SHORT:
        found = _by_native_code(pair, seed, best.turns, None)
        best = found if found and found.size < best.size else best
    if best.turns <= 1:
        return best

    def judge(steps: list[Step], so_far: Run) -> Run | None:
        run = pair.play(cutting.replaying_loosely(steps), so_far.turns)
        return run if run.difference else None

    result = cutting.cut(best, judge, _CUTTING)
    assert isinstance(result, PairedRun)
    return result


def _random(pair: Pair, seed: int, number: int, moves: int) -> MoveSource:
    """Every other game has stubborn players or streaky chance."""
    habits = policies(pair.first.players)
    chooser = PolicyPlayer(habits[number % len(habits)], stream(seed, "parting", number))
    left = iter(range(moves))

    def source(state: State, _: int) -> Answer | None:
        return None if next(left, None) is None else chooser(state)

    return source


def _in_fresh_games(pair: Pair, seed: int, effort: int, turn_limit: int, reached: set[Landmark]) -> PairedRun | None:
    """Adds what happens in them to `reached`."""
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
    """Rules that play alike can still use their random numbers differently, so a game may show nothing."""
    effort = _FOLLOWED
    for job, number in games:
        run = pair.play(replaying(engine.trace(job, number)), turn_limit)
        if run.difference:
            return run
        effort -= run.cost + 1
        if effort <= 0:
            break
    return None
