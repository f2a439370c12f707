"""Lowers `afterwards`, which runs an action on the state itself, works out a formula, and undoes the action.

Such a run of an action is called a *trial*.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from gdl import model as m
from gdl.builtins import players

from ...core import program as c
from .. import locals
from ..builder import Builder, leave_on_failure
from ..context import Binding, Control, Lowering, Names
from ..notices import Noted
from ..ranges import Num
from ..statements import claims, routines, turns
from ..values import Atom, array, junction
from . import formulas

Remember = Callable[[c.Store, c.Body], None]  # adds to a body the code that notes what a store will overwrite


def afterwards(lo: Lowering, formula: m.Afterwards, names: Names) -> Atom:
    """Lower `afterwards`. Its result is known to the seats that know all that the action and the formula read."""
    b, knowledge = lo.b, lo.knowledge
    span, was_tainted, in_state = b.span, knowledge.tainted, len(knowledge.hidden_locals)
    copies = {arg.var: locals.evaluate(lo, arg.var, arg, names) for arg in formula.args}
    with b.inside([]) as trial, knowledge.watching_throughout() as watch:
        _try(lo, formula, list(copies.values()), names)
    b.span, knowledge.tainted = span, was_tainted
    del knowledge.hidden_locals[in_state:]
    result = junction(b)
    with b.block() as whole:
        whole.is_trial = True
        undoing = _run_reversibly(lo, trial)
        if watch.tainted:
            knowledge.read(watch.seen)
        result.put(formulas.atom(lo, formula.formula, {**names, **copies}))
        b.body += undoing
    return result.get()


def rehearse(lo: Lowering, routine: m.Routine, args: tuple[m.Local, ...], names: Names) -> None:
    """Write a trial that notes what the action does, and stops quietly at an error."""
    b = lo.b
    with b.inside([]) as trial, lo.knowledge.watching_throughout():
        copies = [_copied(lo, arg.var, names[arg.var]) for arg in args]
        with b.block() as stop:
            lo.control = Control(trial=stop, is_rehearsal=True, sees_wins=False)
            routines.run(lo, routine, copies, names)
            lo.control = Control()
        leave_on_failure(stop.body, stop)
    with b.block() as whole:
        whole.is_trial = True
        undoing = _run_reversibly(lo, trial)
        b.body += undoing


def _copied(lo: Lowering, var: m.Var, binding: Binding) -> Binding:
    """Return a binding that the trial can change. Making it does not count as reading the value."""
    return locals.bind(lo, var, binding.value, binding.seen)


def _try(lo: Lowering, formula: m.Afterwards, args: list[Binding], names: Names) -> None:
    """Write the action up to its first choice or chance. Wins are checked only if the formula asks about them."""
    b, outer = lo.b, (lo.control, lo.sealed, lo.claims.is_deciding_in_trial)
    calls = (part.builtin for part in m.within(formula.formula) if isinstance(part, m.Call))
    asks = any(builtin in (players.OVER, players.WINNERS) for builtin in calls)
    sees_wins = asks and not (lo.sealed or lo.claims.is_deciding_in_trial)
    lo.claims.is_deciding_in_trial |= sees_wins
    with b.block() as stop:
        with b.block() as over:
            lo.control, lo.sealed = Control(trial=stop, sees_wins=sees_wins, play=over if sees_wins else None), None
            routines.run(lo, formula.routine, args, names, lambda: claims.check_endings(lo))
        if sees_wins:
            lo.control.play = None
            with b.when(lo.progress.stop.differs(0)):
                turns.after_play(lo)
    lo.control, lo.sealed, lo.claims.is_deciding_in_trial = outer


def _run_reversibly(lo: Lowering, trial: c.Body) -> c.Body:
    """Write the trial without its events, but for a rehearsal's notes, and return the code that undoes it.

    The cost depends only on what the trial changes. A store outside any loop keeps the old value in a variable. A
    region that is written in a loop gets a log of its stores, or is copied whole if that is cheaper.
    """
    b, undoing = lo.b, c.Body()
    state = {*lo.progress.regions, *(region for area in lo.areas.values() for region in area.regions)}
    most_stores, in_loops = Counter[c.Region](), set[c.Region]()
    for statement, times in _writes(trial, 1):
        most_stores[statement.region] += int(min(times, statement.region.size))
        if times > 1:
            in_loops.add(statement.region)
    remembering: dict[c.Region, Remember] = {}
    for region, most in most_stores.items():
        if region in state and region not in in_loops:
            remembering[region] = _in_variables(b, undoing)
        elif region in state and most < region.size:
            remembering[region] = _in_a_log(b, region, most, undoing)
        elif region in state:
            _copy_whole(b, region, undoing)

    def rewrite(body: c.Body) -> None:
        statements, body[:] = list(body), []
        for s in statements:
            if isinstance(s, c.Store) and s.region in remembering:
                remembering[s.region](s, body)
            for inner in () if isinstance(s, c.Fail) else c.bodies(s):
                rewrite(inner)
            if not isinstance(s, c.Emit) or isinstance(b.meanings[s.meaning], Noted):
                body.append(s)

    rewrite(trial)
    b.body += trial
    return undoing


def _writes(body: c.Body, times: float) -> Iterator[tuple[c.Store | c.Fill, float]]:
    """Yield each write with the most times that it can run. A fill counts as endless, so that its region is copied."""
    for s in body:
        if isinstance(s, c.Store | c.Fill):
            yield s, times if isinstance(s, c.Store) else math.inf
        rounds = max(s.most, 1) if isinstance(s, c.For) else math.inf if isinstance(s, c.Block) and s.repeats else 1
        for inner in c.bodies(s):
            yield from _writes(inner, times * rounds)


def _in_variables(b: Builder, undoing: c.Body) -> Remember:
    def remember(store: c.Store, before: c.Body) -> None:
        index, old = b.variable(-1, -1, store.region.size), b.variable(0, 0, 0)
        with b.inside(before):
            b.set(index, Num(store.index, 0, 0))
            b.set(old, b.load(store.region, index, 0, 0))
        with b.inside([]) as undo, b.when(index.differs(-1)):
            b.set(b.load(store.region, index, 0, 0), old)
        undoing[:0] = undo

    return remember


def _in_a_log(b: Builder, region: c.Region, room: int, undoing: c.Body) -> Remember:
    indexes, olds, length = array(b, room, 0, region.size - 1), array(b, room, 0, 0), b.variable(0, 0, room)
    with b.inside(undoing), b.count(length) as step:
        at = b.pin((length - 1 - step).within(0, room - 1))
        b.set(b.load(region, indexes(at), 0, 0), olds(at))

    def remember(store: c.Store, before: c.Body) -> None:
        with b.inside(before):
            b.set(indexes(length), Num(store.index, 0, 0))
            b.set(olds(length), b.load(region, indexes(length), 0, 0))
            b.increase(length)

    return remember


def _copy_whole(b: Builder, region: c.Region, undoing: c.Body) -> None:
    saved = array(b, region.size, 0, 0)
    with b.count(region.size) as at:
        b.set(saved(at), b.load(region, at, 0, 0))
    with b.inside(undoing), b.count(region.size) as at:
        b.set(b.load(region, at, 0, 0), saved(at))
