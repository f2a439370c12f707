"""Lowers steps, phases and what actions do, and the `end` that leaves one early."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence

from gdl import model as m
from gdl.analysis.walking import may_cancel

from ...core import program as c
from .. import locals
from ..context import Binding, Frame, Lowering, Names, Sequel, acting
from ..notices import Provisional
from ..ranges import num
from . import claims, flow, waiting


def arguments(lo: Lowering, args: Sequence[m.Expr], names: Names) -> list[Binding]:
    """Return bindings for a step's arguments.

    A name that is never set shares its binding with the step, so that it follows a piece that the step moves.
    """
    return [
        names[arg.var]
        if isinstance(arg, m.Local) and arg.var not in lo.usage.reassigned
        else locals.evaluate(lo, arg, arg, names)
        for arg in args
    ]


def run(
    lo: Lowering, routine: m.Routine, args: Sequence[Binding], names: Names, then: Callable[[], None] | None = None
) -> None:
    """Lower a whole routine, with the lines that come before and after it, and its claims.

    `then` is lowered after those, while the values that last `during` the routine still hold.
    """
    if routine.runs_again:
        waiting.run_all(lo, routine, args, acting(names), functools.partial(_run_once, lo, routine))
    else:
        _run_once(lo, routine, args, acting(names), then)
    reset(lo, routine.name)
    _pass_on(lo)


def _run_once(
    lo: Lowering, routine: m.Routine, args: Sequence[Binding], actor: Names, then: Callable[[], None] | None = None
) -> None:
    claims.remember(lo, routine.claims, args, actor)
    lo.control.frames.append(frame := Frame(routine.name, lo.b.gap()))
    is_cancellable = any(may_cancel(layer, routine.name) for layer in routine.layers)
    with contextlib.ExitStack() as secrecy:
        with _before(lo, routine.after if is_cancellable else (), args, actor, secrecy), leavable(lo):
            begin(lo, routine, args, actor)
        for place, layer in enumerate(routine.after):
            later = routine.after[place + 1 :] if is_cancellable else ()
            with _before(lo, later, args, actor, secrecy), _unless_cancelled(lo, frame):
                run_layer(lo, layer, args, actor)
    with _unless_cancelled(lo, frame):
        claims.check_moment(lo, routine.claims, args, actor)
    if then:
        then()
    lo.control.frames.pop()


def begin(lo: Lowering, routine: m.Routine, args: Sequence[Binding], actor: Names) -> None:
    """Lower the layers that come before a routine, and then its main layer, which is skipped if they `end` it."""
    with contextlib.ExitStack() as secrecy:
        for place, layer in enumerate(routine.before):
            with _before(lo, (*routine.before[place + 1 :], routine.main), args, actor, secrecy):
                run_layer(lo, layer, args, actor)
            _pass_on(lo)
        summary = lo.analysis.summaries.get(routine)
        if summary and summary.tells_if_unopposed and not summary.tells:
            lo.b.emit(Provisional(routine.name, is_withdrawn=True))
        run_layer(lo, routine.main, args, actor)


def _before(
    lo: Lowering, layers: Sequence[m.Layer], args: Sequence[Binding], actor: Names, secrecy: contextlib.ExitStack
) -> contextlib.AbstractContextManager[None]:
    """Note that the code inside may skip these layers, perhaps for a secret reason."""
    if not (layers and lo.has_secrets):
        return contextlib.nullcontext()
    names = {param: arg for layer in layers for param, arg in zip(layer.params, args, strict=True)}
    lines = tuple(statement for layer in layers for statement in layer.body)
    return flow.followed_by(lo, Sequel(lines, {**actor, **names}, lo.b.gap()), secrecy)


def _unless_cancelled(lo: Lowering, frame: Frame) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if frame.cancelled is None else lo.b.when(~frame.cancelled)


def run_layer(lo: Lowering, layer: m.Layer, args: Sequence[Binding], names: Names) -> None:
    """Lower one layer of a routine. A parameter that the layer sets gets a copy of its own."""
    own = {
        param: locals.bind(lo, param, arg.value, arg.seen) if param in lo.usage.reassigned else arg
        for param, arg in zip(layer.params, args, strict=True)
    }
    with leavable(lo):
        flow.block(lo, layer.body, {**acting(names), **own})


@contextlib.contextmanager
def leavable(lo: Lowering) -> Iterator[c.Block]:
    outer = lo.control.layer
    with lo.b.block() as block:
        lo.control.layer = block
        yield block
    lo.control.layer = outer


def end(lo: Lowering, line: m.End) -> None:
    """Lower `end` or `cancel`, which marks the named routine as ended and leaves the innermost body.

    Each routine on the way out runs its `after` layers, unless it is the cancelled one, and then leaves its caller's body.
    """
    frames = lo.control.frames  # in a trial the first frame is the action's, and nothing beyond it can be ended
    frame = next((frame for frame in reversed(frames) if frame.name == line.name), frames[0])
    if frame.ended is None:
        with lo.b.inside(frame.start):
            frame.ended = lo.b.variable(0, 0, 1)
    lo.b.set(frame.ended, 1)
    if line.cancels and frame.name == line.name:
        if frame.cancelled is None:
            with lo.b.inside(frame.start):
                frame.cancelled = lo.b.variable(0, 0, 1)
        lo.b.set(frame.cancelled, 1)
    assert lo.control.layer
    lo.b.leave(lo.control.layer)


def _pass_on(lo: Lowering) -> None:
    """Leave the innermost body if a routine around it has been ended."""
    layer = lo.control.layer
    for frame in lo.control.frames[lo.sealed.frames if lo.sealed else 0 :]:
        if frame.ended is not None and layer:
            lo.b.leave(layer, frame.ended)


def reset(lo: Lowering, moment: str) -> None:
    """Restore the components that last only `during` this routine to how they started."""
    for component in lo.areas:
        if moment in component.during:
            restore(lo, component)


def restore(lo: Lowering, component: m.Component) -> None:
    """Restore a component to how it started. In a sealed block, restore only the acting seat's own copies."""
    b, area = lo.b, lo.areas[component]
    first, copies = num(0), component.copies
    if lo.sealed:
        copies = component.owner.copies_per_seat
        first = lo.sealed.seat * copies
    for region in filter(lambda region: region.size, area.regions):
        each = region.size // component.copies
        if region in (area.shown, area.public, area.told):
            b.add(c.Fill(region, (first * each).expr, copies * each, 0))
            continue
        with b.count(copies * each) as at:
            b.set(b.load(region, first * each + at, 0, 0), b.look_up(region.contents, first * each + at))
