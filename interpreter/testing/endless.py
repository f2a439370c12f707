"""Finds where a game that never ends went wrong: the earliest position from which random play cannot finish."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from gdl.diagnostics import Diagnostic

from ..core.reference import Answer
from ..engines.protocol import STATUS, Job, Status
from ..runtime.state import State
from . import cutting
from .shrinking import seated, shrink
from .tables import Table
from .watching import Finding, Run, following, is_sealed, watch

_FRESH = {True: 30, False: 2}  # games that must all fail to finish, for a position to count as a dead end
_DEAD_ENDS = {True: 4, False: 0}  # further ones that are looked for, in the hope of a shorter
_LOOKED_THROUGH = 2000  # games, for each of those


def played_on(table: Table, run: Run, seed: int) -> list[Answer] | None:
    """A game's answers, with those of random play from where it stopped, if that passes the limit on turns."""
    if run.finding or run.states[-1].is_over or is_sealed(run.states[-1]):
        return None
    job = Job(seed, range(1), table.game.model.turn_limit, start=run.states[-1])
    if table.engine.play(job).rows[0, STATUS] != Status.TOO_LONG:
        return None
    return [*run.answers, *table.engine.trace(job, 0)]


def dead_end(table: Table, tables: Sequence[Table], answers: Sequence[Answer], seed: int) -> Run:
    """The shortest story for a game that passed the limit on turns."""
    best = earliest(table, answers, seed)
    assert best.finding
    if best.finding.kind not in ("endless", "too long"):
        return shrink(best, tables, seed)
    if best.finding.kind == "too long":
        return best
    best = _squeezed(table, best, seed)
    for other in dict.fromkeys([tables[0], seated(best, tables, tables[0].players) or table]):
        for attempt in range(_DEAD_ENDS[other.engine.is_native]):
            found = _another(other, seed + 1 + attempt) if best.turns or other.players < best.game.players else None
            if not found:
                break
            if found.size < best.size:
                best, table = found, other
    return confirmed(table, best, seed)


def _another(table: Table, seed: int) -> Run | None:
    job = Job(seed, range(_LOOKED_THROUGH), table.game.model.turn_limit, until=(Status.TOO_LONG,))
    rows = table.engine.play(job).rows
    if rows[-1, STATUS] != Status.TOO_LONG:
        return None
    found = earliest(table, table.engine.trace(job, len(rows) - 1), seed)
    return _squeezed(table, found, seed) if _is_endless(found) else None


def _is_endless(run: Run) -> bool:
    return bool(run.finding and run.finding.kind == "endless")


def _squeezed(table: Table, run: Run, seed: int) -> Run:
    """The game without its idle turns, if that too comes to a dead end."""
    shorter = watch(table.game, cutting.lenient(cutting.squeezed(run)), run.turns, inspect=False)
    if shorter.size < run.size and (answers := played_on(table, shorter, seed)):
        found = earliest(table, answers, seed)
        if _is_endless(found) and found.size < run.size:
            return found
    return run


def _is_dead(table: Table, state: State, seed: int, scale: int = 1) -> bool:
    games = range(_FRESH[table.engine.is_native] * scale)
    job = Job(seed, games, table.game.model.turn_limit, start=state, until=(Status.FINISHED, Status.FAULT))
    return not state.is_over and table.engine.play(job).rows[-1, STATUS] not in job.until


def earliest(table: Table, answers: Sequence[Answer], seed: int) -> Run:
    """Bisects, since every position after a dead end is one too. The game is replayed only as far as it takes."""
    model, reach = table.game.model, 128
    while True:
        run = watch(table.game, following(answers), min(reach, model.turn_limit), inspect=False)
        places = [place for place, state in enumerate(run.states) if not is_sealed(state)]
        if run.finding or _is_dead(table, run.states[places[-1]], seed):
            break
        if reach >= model.turn_limit:
            message = f"random play passed the limit of {model.turn_limit:,} turns, although the game could still end"
            hint = f"If games really are this long, say so: `limit {model.turn_limit * 10} turns`."
            return evolve(
                run,
                finding=Finding("too long", Diagnostic(message, (model.turn or model.play).span, hint)),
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
    model = table.game.model
    run = watch(table.game, following(answers[:length]), model.turn_limit, inspect=False)
    message = f"this game never ends: from the last position, no random game finished in {model.turn_limit:,} turns"
    hint = "Give the players a way on from there, or add an `end` for it."
    run.finding, run.later = Finding("endless", Diagnostic(message, (model.turn or model.play).span, hint)), answers
    return run


def confirmed(table: Table, best: Run, seed: int) -> Run:
    """A few games can miss a narrow way out, so many more are tried, moving on through the game until none finds one."""
    while len(best.steps) < len(best.later) and (
        is_sealed(best.states[-1]) or not _is_dead(table, best.states[-1], seed + 1, 10)
    ):
        best = _story(table, best.later, len(best.steps) + 1)
    return best
