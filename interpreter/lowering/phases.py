"""Lowers the course of one game, and of a series of them."""

from __future__ import annotations

from gdl import model as m

from . import claims, flow, routines, turns
from .context import Control, Frame, Lowering, as_player
from .notices import PositionSet
from .numbers import num

RAN_ITS_COURSE = "play ran its course"


def one_game(lo: Lowering, example: m.Example | None = None) -> None:
    outer, lo.control = lo.control, Control()
    _play(lo, example)
    after_play(lo)
    lo.control = outer


def next_game(lo: Lowering) -> None:
    """All goes back to how it started, except what lasts `during` the series, or a step of it that is under way."""
    lasting = {frame.name for frame in lo.control.frames}
    for component in lo.areas:
        if not lasting.intersection(component.during):
            routines.restore(lo, component)
    lo.progress.restart(lo.b)
    one_game(lo)


def series(lo: Lowering, routine: m.Routine) -> None:
    """If it has no wins of its own, the last game's winners stand."""
    lo.control.frames.append(Frame(routine.name, lo.b.gap()))
    with routines.leavable(lo):
        routines.begin(lo, routine, (), {})
    for layer in routine.after:
        routines.run_layer(lo, layer, (), {})
    if endings := claims.endings_among(routine.claims):
        lo.b.set(lo.progress.winners, 0)
        lo.b.set(lo.progress.ending, 0)
        claims.check_moment(lo, endings, (), {})
    claims.check_moment(lo, claims.properties_among(routine.claims), (), {})


def _play(lo: Lowering, example: m.Example | None) -> None:
    """Set-up, who starts, and play; a win or an ending leaves all that at once."""
    model = lo.model
    claims.remember(lo, model.play.claims, (), {})
    lo.control.frames.append(Frame(model.play.name, lo.b.gap()))
    with routines.leavable(lo) as lo.control.play:
        if example and example.from_the_start:
            lo.b.emit(PositionSet())
        routines.run(lo, model.setup, (), {})
        if example and not example.from_the_start:
            flow.block(lo, example.position, as_player(num(0)))
            lo.b.emit(PositionSet())
        elif model.first:
            turns.settle_first(lo, model.first)
        routines.begin(lo, model.play, (), {})
        claims.note_stop(lo, RAN_ITS_COURSE)
    lo.control.play = None


def after_play(lo: Lowering) -> None:
    """Unless somebody has won already: the additions after play, and a last look at the wins."""
    b, play, progress = lo.b, lo.model.play, lo.progress
    with b.when(progress.winners.equals(0)):
        for layer in play.after:
            routines.run_layer(lo, layer, (), {})
        with b.when(progress.ending.equals(0)):
            claims.decide_now(lo)
        with b.when(progress.winners.equals(0)):
            claims.check_moment(lo, claims.endings_among(play.claims), (), {})
    claims.check_moment(lo, claims.properties_among(play.claims), (), {})
    claims.check_always(lo)
