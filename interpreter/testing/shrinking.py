"""Makes a failing game short: fewest players first, then fewest turns and moves.

Effort is counted in games and moves, never in seconds, so that a seed always gives the same story.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from gdl.diagnostics import Diagnostic

from ..core import program as c
from ..match import stream
from ..playouts import STATUS, TURNS, Answer, Habit, Job, Policy, Status
from ..state import State
from .tables import Table
from .watching import Finding, Player, Run, Step, following, watch

_REPLAYED = 25_000  # moves, on the reference interpreter
_SEARCHED = {True: 1_500_000, False: 3_000}  # turns of fresh play at each table, by whether the engine is native
_FRESH = {True: 30, False: 2}  # games that must all fail to finish, for a position to count as a dead end
_DEAD_ENDS = {True: 4, False: 0}  # further ones that are looked for at each table, in the hope of a shorter


def policies(players: int) -> list[Policy]:
    """Random play as often as all the rest together."""
    everyone = (1 << players) - 1
    odd = [Policy(habit, seats) for habit in list(Habit)[1:] for seats in (everyone, everyone - 1)]
    odd += [Policy(streaky=True), Policy(Habit.FIRST, everyone, streaky=True), Policy(Habit.LAST, 1, streaky=True)]
    return [policy for each in odd for policy in (Policy(), each)]


def shrink(run: Run, tables: Sequence[Table], seed: int) -> Run:
    finding = run.finding
    assert finding
    inspect = finding.kind in ("labels", "peeking")
    for table in _smaller(run, tables):
        replayed = watch(table.game, _lenient(run.steps), run.turns, inspect)
        if finding.same(replayed.finding) and replayed.size < run.size:
            run = replayed
        if table.players <= run.game.players:
            run = _search(run, table, seed, inspect)
    return _cut(
        run, lambda steps, best: _if_same(finding, watch(best.game, _lenient(steps), best.turns, inspect)), _REPLAYED
    )


def _if_same(finding: Finding, run: Run) -> Run | None:
    return run if finding.same(run.finding) else None


def _smaller(run: Run, tables: Sequence[Table]) -> list[Table]:
    """For each player count up to the run's own, a table with its settings; and the defaults."""
    own, known = (
        run.game.settings,
        {(table.players, *table.game.settings.values()): table for table in tables if "game" in vars(table)},
    )
    first = tables[0]
    counts = [count for count in run.game._model.player_counts if first.players <= count <= run.game.players]
    wanted = [known.get((count, *own.values())) or Table(first.files, count, own, first.unchecked) for count in counts]
    return list(dict.fromkeys([first, *wanted]))


def _search(best: Run, table: Table, seed: int, inspect: bool) -> Run:
    """Fresh games that must fail sooner, from the start or from part of the way through the best so far."""
    assert best.finding
    if table.players > best.game.players or inspect or best.finding.kind == "repetition":
        return best
    rng, ways, engine = stream(seed, "search", table.players), policies(table.players), table.engine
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
        games = range(max(1, _SEARCHED[engine.is_native] // rounds // (limit + 5)))
        job = Job(rng.getrandbits(48), games, limit, ways[attempt % len(ways)], best.states[cut] if cut else None)
        rows = engine.play(job).rows
        failing = sorted((int(rows[at, TURNS]), int(at)) for at in (rows[:, STATUS] == Status.FAULT).nonzero()[0])
        for _, number in failing[:3]:
            answers = [*(step.answer for step in best.steps[:cut]), *engine.trace(job, number)]
            found = watch(table.game, following(answers), before + limit, inspect=False)
            if best.finding and best.finding.same(found.finding) and found.size < best.size:
                best = found
                break
    return best


def is_sealed(state: State) -> bool:
    return any(branch.answers for branch in state._branches.values())


def _cut(best: Run, judge: Callable[[list[Step], Run], Run | None], effort: int) -> Run:
    """Takes out runs of turns, and then single moves, for as long as the fault stays."""
    improved = True
    while improved and effort > 0:
        improved, start = False, best
        for edit in _edits(start):
            steps = edit(best)
            effort -= len(best.steps) + 5
            if effort < 0:
                break
            if steps != best.steps and (found := judge(steps, best)) and found.size < best.size:
                best, improved = found, True
    return best


def _edits(run: Run) -> Iterator[Callable[[Run], list[Step]]]:
    def without_turns(first: int, many: int) -> Callable[[Run], list[Step]]:
        return lambda now: [
            step if step.turn < first else evolve(step, turn=step.turn - many)
            for step in now.steps
            if not first <= step.turn < first + many
        ]

    def without_step(place: int) -> Callable[[Run], list[Step]]:
        return lambda now: now.steps[:place] + now.steps[place + 1 :]

    players = run.game.players
    for many in dict.fromkeys([*(players * rounds for rounds in (32, 8, 2, 1)), 2, 1]):
        for first in range(run.turns - many, 0, -max(1, many // 2 if many > players else 1)):
            yield without_turns(first, many)
    yield from (
        without_step(place) for place in reversed(range(len(run.steps))) if not isinstance(run.steps[place].answer, int)
    )


def _lenient(steps: Sequence[Step]) -> Player:
    """Replays each turn's moves where they still can be made. Elsewhere it declines, or takes the first way on."""
    left: dict[tuple[int, bool], list[Answer]] = {}
    for step in steps:
        left.setdefault((step.turn, isinstance(step.answer, int)), []).append(step.answer)
    last, spare = max((step.turn for step in steps), default=0), iter(range(len(steps) + 50))

    def player(state: State, turn: int) -> Answer | None:
        if turn > last and not any(left.values()) or next(spare, None) is None:
            return None
        machine, slots, legal = state._game._machine, state._rest.slots, list[Answer]()
        if isinstance(state._pause, c.Pick):
            legal += range(machine.evaluate(slots, state._pause.count))
        elif state.is_chance:
            legal += (each for each, _, _ in machine.outcomes(slots))
        else:
            legal += state._seat_rest(state.to_move[0]).options or ()
        waiting = left.get((turn, state.is_chance), [])
        given = waiting.pop(0) if waiting else None
        declines = not isinstance(legal[-1], int) and legal[-1][0] < 0
        return given if given in legal else legal[-1 if declines else 0]

    return player


def dead_end(table: Table, tables: Sequence[Table], answers: Sequence[Answer], seed: int) -> Run:
    """For a game that passed the limit on turns: the earliest position from which fresh random play never finishes."""
    best = earliest(table, answers, seed)
    if not best.finding or best.finding.kind != "endless" or best.finding.claim:
        return best
    for other in _smaller(best, tables)[:4]:
        limit = other.game._model.turn_limit
        for attempt in range(_DEAD_ENDS[other.engine.is_native] * (other.players <= best.game.players)):
            job = Job(seed + 1 + attempt, range(1000), limit, until=(Status.TOO_LONG,))
            rows = other.engine.play(job).rows
            if rows[-1, STATUS] != Status.TOO_LONG:
                break
            found = earliest(
                other,
                other.engine.trace(job, len(rows) - 1),
                seed,
                best.turns if other.players == best.game.players else None,
            )
            if best.finding and best.finding.same(found.finding) and found.size < best.size:
                best, table = found, other
    return _confirmed(table, best, seed)


def _is_dead(table: Table, state: State, seed: int, scale: int = 1) -> bool:
    games = range(_FRESH[table.engine.is_native] * scale)
    job = Job(seed, games, table.game._model.turn_limit, start=state, until=(Status.FINISHED, Status.FAULT))
    return not state.is_over and table.engine.play(job).rows[-1, STATUS] not in job.until


def earliest(table: Table, answers: Sequence[Answer], seed: int, within: int | None = None) -> Run:
    """Bisects, since every position after a dead end is one too. The game is replayed only as far as it takes."""
    model, reach = table.game._model, within or 128
    while True:
        run = watch(table.game, following(answers), min(reach, model.turn_limit), inspect=False)
        places = [place for place, state in enumerate(run.states) if not is_sealed(state)]
        if run.finding or _is_dead(table, run.states[places[-1]], seed):
            break
        if within:
            return run
        if reach >= model.turn_limit:
            message = f"random play passed the limit of {model.turn_limit:,} turns, although the game could still end"
            hint = f"If games really are this long, say so: `limit {model.turn_limit * 10} turns`."
            return evolve(
                run,
                finding=Finding("endless", Diagnostic(message, (model.turn or model.play).span, hint), claim="limit"),
            )
        reach *= 4
    if run.finding:
        return run
    low, high = 0, len(places) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if _is_dead(table, run.states[places[middle]], seed) else (middle + 1, high)
    return _story(table, answers, places[high])


def _story(table: Table, answers: Sequence[Answer], length: int) -> Run:
    model = table.game._model
    run = watch(table.game, following(answers[:length]), model.turn_limit, inspect=False)
    message = f"this game never ends: from the last position, no random game finished in {model.turn_limit:,} turns"
    hint = "Give the players a way on from there, or add an `end` for it."
    run.finding, run.later = Finding("endless", Diagnostic(message, (model.turn or model.play).span, hint)), answers
    return run


def _confirmed(table: Table, best: Run, seed: int) -> Run:
    """A few games can miss a narrow way out, so many more are tried, moving on through the game until none finds one."""
    while len(best.steps) < len(best.later) and (
        is_sealed(best.states[-1]) or not _is_dead(table, best.states[-1], seed + 1, 10)
    ):
        best = _story(table, best.later, len(best.steps) + 1)
    return best
