"""Lowers the course of play: a series of games, each game from its set-up to its end, who starts, and the turns."""

from __future__ import annotations

from typing import assert_never

from gdl import limits
from gdl import model as m
from gdl.keywords import Extreme
from gdl.model.types import NONE, PLAYER, List

from ...core import program as c
from .. import messages
from ..context import Control, Frame, Lowering, Names, as_player
from ..expressions import formulas, players
from ..notices import PositionSet
from ..ranges import num
from ..values import Atom
from . import claims, effects, flow, routines


def take_turns(lo: Lowering, statement: m.TakeTurns, names: Names) -> None:
    b, progress, next_player = lo.b, lo.progress, lo.model.next_player
    assert lo.model.turn
    if statement.start:
        b.set(progress.active, formulas.sure(lo, statement.start, names))
    claims.check_endings(lo)
    with b.block(repeats=True) as turns:
        if statement.until:
            b.leave(turns, formulas.sure(lo, statement.until, names))
        b.span = statement.span
        b.add(c.Turn(progress.active.expr, b.site(lo.model.turn.span)))
        b.increase(progress.turns)
        seat = b.pin(progress.active)
        actor = as_player(seat)

        def pass_turn() -> None:
            claims.check_endings(lo)
            claims.check_always(lo)
            game_ended = lo.control.frames[0].ended
            with b.when(num(1) if game_ended is None else ~game_ended):
                following = formulas.sure(lo, next_player, actor) if next_player else players.following(lo, seat, 1)
                b.set(progress.active, following)
            b.set(progress.previous, seat)

        routines.run(lo, lo.model.turn, (), actor, pass_turn)


def settle_first(lo: Lowering, first: m.First) -> None:
    b, active = lo.b, lo.progress.active
    b.span = first.span
    match first:
        case m.FirstNamed():
            b.set(active, formulas.sure(lo, first.player, {}))
        case m.FirstByChance():
            everyone = formulas.stream(lo, m.Const(first.span, List(PLAYER), tuple(range(lo.model.players))), {})
            b.set(active, effects.by_chance(lo, PLAYER, everyone, "first player", first.question).value)
        case m.FirstByContest():
            _contest(lo, first)
        case _:
            assert_never(first)
    messages.message(b, [(PLAYER, Atom(active)), " goes first."])


def _contest(lo: Lowering, first: m.FirstByContest) -> None:
    b, active, sign = lo.b, lo.progress.active, 1 if first.extreme is Extreme.HIGHEST else -1
    leaders = b.variable(lo.everyone, 0, lo.everyone)
    with b.repeating(first.span), b.block(repeats=True) as rounds:
        b.tick()
        trying, best = b.pin(leaders), b.variable(NONE, NONE, limits.NUMBER)
        with b.count(lo.model.players) as seat, b.when(trying.has(seat)):
            names = flow.block(lo, first.body, as_player(seat))
            key = b.pin(formulas.sure(lo, first.key, names) * sign)
            with b.when(best < key):
                b.set(best, key)
                b.set(leaders, 0)
                b.set(active, seat)
            with b.when(best.equals(key)):
                b.set(leaders, leaders | seat.bit())
        b.leave(rounds, leaders.equals(active.bit()))
        messages.message(b, [(List(PLAYER), players.seats(lo, leaders)), " are tied, and try again."])


RAN_ITS_COURSE = "play ran its course"


def one_game(lo: Lowering, example: m.Example | None = None) -> None:
    outer, lo.control = lo.control, Control()
    _play(lo, example)
    after_play(lo)
    lo.control = outer


def next_game(lo: Lowering) -> None:
    """Lower the next game of a series.

    Every component is first restored, except those that last `during` the series or a step that is under way.
    """
    lasting = {frame.name for frame in lo.control.frames}
    for component in lo.areas:
        if not lasting.intersection(component.during):
            routines.restore(lo, component)
    lo.progress.restart(lo.b)
    one_game(lo)


def series(lo: Lowering, routine: m.Routine) -> None:
    """Lower a series of games. If the series has no wins or endings of its own, the last game's winners stand."""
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
    """Lower the set-up, the choice of who starts, and play. A win or an ending jumps out of all three."""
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
            settle_first(lo, model.first)
        routines.begin(lo, model.play, (), {})
        claims.note_stop(lo, RAN_ITS_COURSE)
    lo.control.play = None


def after_play(lo: Lowering) -> None:
    """Lower what follows play. Unless somebody has won already, run the `after` layers and check the wins once more."""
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
