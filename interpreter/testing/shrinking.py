"""Makes a failing game short: fewest players first, then fewest turns and moves.

Effort is counted in games and moves, never in seconds, so that a seed always gives the same story.
"""

from __future__ import annotations

import random
from collections.abc import Sequence

from gdl import limits

from ..engines.protocol import STATUS, TURNS, Habit, Job, Policy, Status
from ..engines.reference import Chooser
from ..runtime.match import stream
from . import cutting
from .configurations import Configuration, changed_settings
from .findings import FindingKind
from .watching import Run, Step, has_sealed_answers, ignoring_turn, replaying, watch

_REPLAYED = 25_000  # moves, on the reference interpreter
# Turns of fresh play in each configuration, and the batches that they are split into.
_SEARCHED_NATIVE, _BATCHES_NATIVE = 1_500_000, 60
_SEARCHED_REFERENCE, _BATCHES_REFERENCE = 3_000, 6
_INSPECTED = 4_000  # moves of fresh play in each configuration, for the faults that only the reference interpreter sees
_SHORT = 10  # turns; for a longer story, the smallest settings are tried too
_FOUND_BY_INSPECTION = (FindingKind.LABELS, FindingKind.PEEKING)
_FOUND_IN_BULK = (FindingKind.ERROR, FindingKind.PROPERTY, FindingKind.STUCK)


def policies(players: int) -> list[Policy]:
    """Random play as often as all the rest together."""
    everyone = (1 << players) - 1
    all_but_the_first = everyone - 1
    habits = (Habit.FIRST, Habit.LAST, Habit.DECLINE)
    biased = [Policy(habit, seats) for habit in habits for seats in (everyone, all_but_the_first)]
    biased += [Policy(streaky=True), Policy(Habit.FIRST, everyone, streaky=True), Policy(Habit.LAST, 1, streaky=True)]
    return [policy for each in biased for policy in (Policy(), each)]


def shrink(run: Run, configurations: Sequence[Configuration], seed: int) -> Run:
    run = _cut(run, _REPLAYED // 5)
    run = _try_in(configurations[0], run, seed)
    run = _with_fewest_players(run, configurations, seed)
    default = configurations[0]
    own = with_players(run, configurations, run.game.players)
    if own and own is not default:
        run = _try_in(own, run, seed)
    run = _cut(run, _REPLAYED)
    smallest = next((each for each in configurations[1:] if each.players == default.players), None)
    if smallest and run.turns > _SHORT:
        other = _try_in(smallest, run, seed)
        if other.size < run.size:
            run = _cut(other, _REPLAYED // 5)
    return run


def _with_fewest_players(run: Run, configurations: Sequence[Configuration], seed: int) -> Run:
    """The fewest are tried first. If they do not show the fault, it is taken to need some number or more: bisect."""
    default = configurations[0]
    counts = [count for count in run.game.model.player_counts if default.players <= count < run.game.players]
    place = 0
    while counts:
        configuration = with_players(run, configurations, counts[place])
        if configuration and configuration is not default:  # the default has been tried
            run = _try_in(configuration, run, seed)
        shows_the_fault = run.game.players == counts[place]
        counts = counts[:place] if shows_the_fault else counts[place + 1 :]
        place = len(counts) // 2
    return run


def with_players(run: Run, configurations: Sequence[Configuration], players: int) -> Configuration | None:
    """A configuration with the run's settings, if the rules allow it for so many."""
    first, settings = configurations[0], {**configurations[0].settings, **changed_settings(run.game.model)}
    known = (
        configuration
        for configuration in configurations
        if (configuration.players, configuration.settings) == (players, settings)
    )
    configuration = next(known, None) or Configuration(first.files, players, settings, first.unchecked)
    return configuration if configuration.is_allowed else None


def _fails_alike(best: Run, other: Run) -> bool:
    """One fault often breaks several properties, and whichever shows it soonest will do."""
    first, second = best.finding, other.finding
    if not first or not second:
        return False
    return first.same(second) or first.kind == second.kind == FindingKind.PROPERTY


def _needs_inspection(run: Run) -> bool:
    return bool(run.finding and run.finding.kind in _FOUND_BY_INSPECTION)


def _cut(run: Run, effort: int) -> Run:
    def judge(steps: list[Step], best: Run) -> Run | None:
        replayed = watch(best.game, cutting.replaying_loosely(steps), best.turns, _needs_inspection(best))
        return replayed if _fails_alike(best, replayed) else None

    return cutting.cut(run, judge, effort)


def _try_in(configuration: Configuration, best: Run, seed: int) -> Run:
    """The same moves in another configuration, and then fresh games there."""
    replayed = watch(configuration.game, cutting.replaying_loosely(best.steps), best.turns, _needs_inspection(best))
    if _fails_alike(best, replayed) and replayed.size <= best.size:
        best = replayed
    assert best.finding
    if best.finding.kind in _FOUND_IN_BULK and best.turns > 0:
        return _search_in_bulk(best, configuration, seed)
    return _search_by_watching(best, configuration, seed)


def _search_by_watching(best: Run, configuration: Configuration, seed: int) -> Run:
    """Fresh games on the reference interpreter, each stopped when it is as long as the best."""
    rng, ways, effort = stream(seed, "closely", configuration.players), policies(configuration.players), _INSPECTED
    while effort > 0 and (best.turns > 1 or configuration.players < best.game.players):
        source = ignoring_turn(Chooser(rng.choice(ways), rng))
        limit = best.turns - 1 if configuration.players == best.game.players else 2 * best.turns
        found = watch(configuration.game, source, limit, _needs_inspection(best), stalling=True)
        effort -= len(found.steps) + 20
        if _fails_alike(best, found) and found.size < best.size:
            best = found
    return best


def _search_in_bulk(best: Run, configuration: Configuration, seed: int) -> Run:
    """Fresh games that must fail sooner, from the start or from part of the way through the best so far."""
    assert best.finding
    rng, engine = stream(seed, "search", configuration.players), configuration.engine
    if best.finding.kind is FindingKind.STUCK:
        ways = [Policy()]  # a stubborn player can make any turn last
        status = Status.STUCK
        overhead = limits.MOVES_IN_TURN // 100  # what a game costs beyond its turns
    else:
        ways = policies(configuration.players)
        status = Status.FAULT
        overhead = 5
    budget = _SEARCHED_NATIVE if engine.is_native else _SEARCHED_REFERENCE
    batches = _BATCHES_NATIVE if engine.is_native else _BATCHES_REFERENCE
    for attempt in range(batches):
        has_fewer_players = configuration.players < best.game.players
        if has_fewer_players and attempt >= batches // 3:
            break
        if not has_fewer_players and best.turns <= 1:
            break
        kept = _steps_to_keep(best, rng) if best.game is configuration.game and attempt % 3 else 0
        before = best.steps[kept].turn if kept else 0
        # With fewer players, even a longer game is a better story.
        most_turns = max(4 * best.turns, 200) if has_fewer_players else best.turns - 1
        limit = most_turns - before
        if limit < 0:
            continue
        games = range(max(1, budget // batches // (limit + overhead)))
        start = best.states[kept] if kept else None
        job = Job(rng.getrandbits(48), games, limit, ways[attempt % len(ways)], start)
        rows = engine.play(job).rows
        failing = sorted((int(rows[at, TURNS]), int(at)) for at in (rows[:, STATUS] == status).nonzero()[0])
        for _, number in failing[:3]:
            answers = [*best.answers[:kept], *engine.trace(job, number)]
            found = watch(configuration.game, replaying(answers), before + limit, inspect=False)
            if _fails_alike(best, found) and found.size < best.size:
                best = found
                break
    return best


def _steps_to_keep(run: Run, rng: random.Random) -> int:
    """A random point in the run that an engine can start from, or else 0."""
    kept = rng.randrange(len(run.steps) + 1)
    return kept if kept < len(run.steps) and not has_sealed_answers(run.states[kept]) else 0
