"""Lowers `do ... later`, with a list of the runs that wait and one loop. So the core needs no call stack.

Each argument, and the acting player, has a list of its own. The next run is the last item of each.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gdl import keywords, limits
from gdl import model as m
from gdl.model.types import Square

from .. import locals
from ..context import Binding, Lowering, Names, Waiting
from ..ranges import Num
from ..values import Atom, Stream
from . import routines

_PER_SQUARE = 8  # as many runs may wait for each square as it has neighbors


def run_all(
    lo: Lowering,
    routine: m.Routine,
    args: Sequence[Binding],
    actor: Names,
    run: Callable[[Sequence[Binding], Names], None],
) -> None:
    """Write the loop that does the first run of a routine and then each that waits. `run` writes one run."""
    b, params = lo.b, [*routine.main.params, *actor]
    given = [*args, *actor.values()]
    boards = (var.type.board for var in params if isinstance(var.type, Square))
    room = limits.WAITING + max((_PER_SQUARE * len(board.topology.squares) for board in boards), default=0)
    may_be_secret = routine.name in lo.analysis.waits_in_secret
    lists = [
        locals.empty_list(lo, var.type, room, var is not m.ME and (may_be_secret or arg.seen is not None))
        for var, arg in zip(params, given, strict=True)
    ]
    waiting = Waiting(lists, b.variable(0, 0, room), b.variable(0, 0, room))
    _insert(lo, routine.name, waiting, given)
    with b.block(repeats=True) as loop:
        b.tick()
        b.leave(loop, waiting.length.equals(0))
        b.increase(waiting.length, -1)
        b.set(waiting.older, waiting.length)
        taken = [_take_last(lo, var, each, waiting.length) for var, each in zip(params, lists, strict=True)]
        lo.control.waiting[routine.name] = waiting
        run(taken[: len(args)], dict(zip(actor, taken[len(args) :], strict=True)))
        del lo.control.waiting[routine.name]
        for frame in lo.control.frames:  # a routine around this one may have been ended
            if frame.ended is not None:
                b.leave(loop, frame.ended)


def do_later(lo: Lowering, statement: m.DoLater, names: Names) -> None:
    if waiting := lo.control.waiting.get(statement.name):  # a trial of an action does not look so far ahead
        given = [*routines.arguments(lo, statement.args, names), *([names[m.ME]] if m.ME in names else [])]
        _insert(lo, statement.name, waiting, given[: len(waiting.lists)])


def _insert(lo: Lowering, name: str, waiting: Waiting, given: Sequence[Binding]) -> None:
    """Add a run under those that the present run has asked for already, so that they come in the order of asking."""
    b, room = lo.b, waiting.length.high
    hint = "See that it cannot go on asking for more runs for ever."
    lo.require(
        waiting.length < room,
        f"more than the limit of {room:,} runs of `{keywords.as_written(name)}` are waiting",
        hint=hint,
    )
    for each, arg in zip(waiting.lists, given, strict=True):
        assert each.storage and isinstance(arg.value, Atom)
        for region, field in zip(each.storage.regions, arg.value.fields, strict=False):
            with b.count(waiting.length - waiting.older) as step:
                at = b.pin((waiting.length - step).within(1, room - 1))
                b.set(b.load(region, at, 0, 0), b.load(region, at - 1, 0, 0))
            b.set(b.load(region, waiting.older.within(0, room - 1), 0, 0), field)
        b.increase(each.storage.length)
        if each.seen is not None:
            b.set(each.seen, lo.knowledge.in_branch(each.seen & (lo.everyone if arg.seen is None else arg.seen)))
    b.increase(waiting.length)


def _take_last(lo: Lowering, var: m.Var, runs: Binding, at: Num) -> Binding:
    b = lo.b
    assert runs.storage and isinstance(runs.value, Stream) and runs.value.item
    at = b.pin(at.within(0, at.high - 1))
    value = runs.value.item(at)
    taken = Binding(Atom(value.value.sure)) if var is m.ME else locals.bind(lo, var, value, runs.seen)
    for region in runs.storage.regions:  # so that states that play alike are equal
        b.set(b.load(region, at, 0, 0), 0)
    b.set(runs.storage.length, at)
    if runs.seen is not None:
        with b.when(at.equals(0)):
            b.set(runs.seen, lo.everyone)
    return taken
