"""Lowers `afterwards`: runs an action on the state itself, works out a formula, and puts everything back."""

from __future__ import annotations

from gdl import model as m

from ..core import program as c
from . import formulas, locals, routines
from .context import Control, Lowering, Names, me
from .numbers import Num
from .values import Atom, junction, scratch


def afterwards(lo: Lowering, formula: m.Afterwards, names: Names) -> Atom:
    b, knowledge = lo.b, lo.knowledge
    span, was_tainted, in_state = b.span, knowledge.tainted, len(knowledge.hidden_locals)
    copies = {arg.var: locals.evaluate(lo, arg.var, arg, names) for arg in formula.args}
    outer = lo.control, lo.sealed
    with b.inside([]) as trial, b.block() as stop, knowledge.watching() as watch:
        lo.control, lo.sealed = Control(trial=stop), None
        routines.run(lo, formula.routine, list(copies.values()), names)
    lo.control, lo.sealed = outer
    b.span, knowledge.tainted = span, was_tainted
    del knowledge.hidden_locals[in_state:]
    if watch.tainted:
        knowledge.read(me(names).bit())
    result = junction(b)
    with b.block() as whole:
        whole.is_trial = True
        undoing = _run_reversibly(lo, trial)
        result.put(formulas.atom(lo, formula.formula, {**names, **copies}))
        b.body += undoing
    return result.get()


def _run_reversibly(lo: Lowering, trial: c.Body) -> c.Body:
    """Writes the trial without its events, and gives the code that undoes it.

    A store that runs at most once remembers what it overwrote. A region that is written in a loop is copied whole.
    """
    b, state = lo.b, {region for area in lo.areas.values() for region in area.regions}
    in_loops = {inner for s in c.walk(trial) if _repeats(s) for inner in c.walk([s])}
    writes = [s for s in c.walk(trial) if isinstance(s, c.Store | c.Fill) and s.region in state]
    copied = dict.fromkeys(s.region for s in writes if isinstance(s, c.Fill) or s in in_loops)
    undoing: c.Body = []
    for region in copied:
        saved = scratch(b)(region.size)
        with b.count(region.size) as at:
            b.set(Num(saved(at), 0, 0), b.load(region, at, 0, 0))
        with b.inside(undoing), b.count(region.size) as at:
            b.set(b.load(region, at, 0, 0), Num(saved(at), 0, 0))

    def rewritten(body: c.Body) -> None:
        statements, body[:] = list(body), []
        for s in statements:
            if isinstance(s, c.Store) and s.region in state and s.region not in copied:
                index, old = b.variable(-1, -1, s.region.size), b.variable(0, 0, 0)
                with b.inside(body):
                    b.set(index, Num(s.index, 0, 0))
                    b.set(old, b.load(s.region, index, 0, 0))
                with b.inside([]) as undo, b.when(index.differs(-1)):
                    b.set(b.load(s.region, index, 0, 0), old)
                undoing[:0] = undo
            for inner in () if isinstance(s, c.Fail) else c.bodies(s):
                rewritten(inner)
            if not isinstance(s, c.Emit):
                body.append(s)

    rewritten(trial)
    b.body += trial
    return undoing


def _repeats(statement: c.Stmt) -> bool:
    return isinstance(statement, c.For) or (isinstance(statement, c.Block) and statement.repeats)
