"""Makes a failing game short: fewest players first, then fewest turns and moves.

Effort is counted in games and moves, never in seconds, so that a seed always gives the same story.
"""

from __future__ import annotations

from collections.abc import Sequence

from gdl import limits

from ..engines.protocol import STATUS, TURNS, Habit, Job, Policy, Status
from ..engines.reference import Chooser
from ..runtime.match import stream
from . import cutting
from .tables import Table, changed_settings
from .watching import Run, Step, following, heedless, is_sealed, watch

_REPLAYED = 25_000  # moves, on the reference interpreter
_SEARCHED = {True: 1_500_000, False: 3_000}  # turns of fresh play at each table, by whether the engine is native
_INSPECTED = 4_000  # moves of fresh play at each table, for the faults that only the reference interpreter sees
_SHORT = 10  # turns; for a longer story, the smallest settings are tried too
_CLOSE_LOOK = ("labels", "peeking")


def policies(players: int) -> list[Policy]:
    """Random play as often as all the rest together."""
    everyone = (1 << players) - 1
    odd = [Policy(habit, seats) for habit in list(Habit)[1:] for seats in (everyone, everyone - 1)]
    odd += [Policy(streaky=True), Policy(Habit.FIRST, everyone, streaky=True), Policy(Habit.LAST, 1, streaky=True)]
    return [policy for each in odd for policy in (Policy(), each)]


def shrink(run: Run, tables: Sequence[Table], seed: int) -> Run:
    run = _cut(run, _REPLAYED // 5)
    run = _at(tables[0], run, seed)
    # The fewest players are tried first. If they do not show the fault, it is taken to need some number or more.
    counts = [count for count in run.game.model.player_counts if tables[0].players <= count < run.game.players]
    place = 0
    while counts:
        if table := seated(run, tables, counts[place]):
            run = run if table is tables[0] else _at(table, run, seed)
        counts = counts[:place] if run.game.players == counts[place] else counts[place + 1 :]
        place = len(counts) // 2
    if (own := seated(run, tables, run.game.players)) and own is not tables[0]:
        run = _at(own, run, seed)
    run = _cut(run, _REPLAYED)
    small = next((table for table in tables[1:] if table.players == tables[0].players), None)
    if small and run.turns > _SHORT and (other := _at(small, run, seed)).size < run.size:
        run = _cut(other, _REPLAYED // 5)
    return run


def seated(run: Run, tables: Sequence[Table], players: int) -> Table | None:
    """A table with the run's settings, if the rules allow it for so many."""
    first, settings = tables[0], {**tables[0].settings, **changed_settings(run.game.model)}
    known = (table for table in tables if (table.players, table.settings) == (players, settings))
    table = next(known, None) or Table(first.files, players, settings, first.unchecked)
    return table if table.is_allowed else None


def _fails_alike(best: Run, other: Run) -> bool:
    """One fault often breaks several properties, and whichever shows it soonest will do."""
    first, second = best.finding, other.finding
    return bool(first and second and (first.same(second) or first.kind == second.kind == "property"))


def _needs_inspection(run: Run) -> bool:
    return bool(run.finding and run.finding.kind in _CLOSE_LOOK)


def _cut(run: Run, effort: int) -> Run:
    def judge(steps: list[Step], best: Run) -> Run | None:
        replayed = watch(best.game, cutting.lenient(steps), best.turns, _needs_inspection(best))
        return replayed if _fails_alike(best, replayed) else None

    return cutting.cut(run, judge, effort)


def _at(table: Table, best: Run, seed: int) -> Run:
    """The same moves at another table, and then fresh games there."""
    replayed = watch(table.game, cutting.lenient(best.steps), best.turns, _needs_inspection(best))
    if _fails_alike(best, replayed) and replayed.size <= best.size:
        best = replayed
    assert best.finding
    quick = best.finding.kind in ("error", "property", "stuck") and best.turns > 0
    return (_search if quick else _search_closely)(best, table, seed)


def _search_closely(best: Run, table: Table, seed: int) -> Run:
    """Fresh games on the reference interpreter, each stopped when it is as long as the best."""
    rng, ways, effort = stream(seed, "closely", table.players), policies(table.players), _INSPECTED
    while effort > 0 and (best.turns > 1 or table.players < best.game.players):
        player = heedless(Chooser(rng.choice(ways), rng))
        limit = best.turns - 1 if table.players == best.game.players else 2 * best.turns
        found = watch(table.game, player, limit, _needs_inspection(best), stalling=True)
        effort -= len(found.steps) + 20
        if _fails_alike(best, found) and found.size < best.size:
            best = found
    return best


def _search(best: Run, table: Table, seed: int) -> Run:
    """Fresh games that must fail sooner, from the start or from part of the way through the best so far."""
    assert best.finding
    rng, engine, stuck = stream(seed, "search", table.players), table.engine, best.finding.kind == "stuck"
    ways = [Policy()] if stuck else policies(table.players)  # a stubborn player can make any turn last
    status, moves = (Status.STUCK, limits.MOVES_IN_TURN // 100) if stuck else (Status.FAULT, 5)
    rounds = 60 if engine.is_native else 6
    for attempt in range(rounds):
        fewer = table.players < best.game.players
        if fewer and attempt >= rounds // 3 or best.turns <= 1 and not fewer:
            break
        cut = rng.randrange(len(best.steps) + 1) if best.game is table.game and attempt % 3 else 0
        cut = cut if cut < len(best.steps) and not is_sealed(best.states[cut]) else 0
        before = best.steps[cut].turn if cut else 0
        limit = (max(4 * best.turns, 200) if fewer else best.turns - 1) - before
        if limit < 0:
            continue
        games = range(max(1, _SEARCHED[engine.is_native] // rounds // (limit + moves)))
        job = Job(rng.getrandbits(48), games, limit, ways[attempt % len(ways)], best.states[cut] if cut else None)
        rows = engine.play(job).rows
        failing = sorted((int(rows[at, TURNS]), int(at)) for at in (rows[:, STATUS] == status).nonzero()[0])
        for _, number in failing[:3]:
            answers = [*best.answers[:cut], *engine.trace(job, number)]
            found = watch(table.game, following(answers), before + limit, inspect=False)
            if _fails_alike(best, found) and found.size < best.size:
                best = found
                break
    return best
