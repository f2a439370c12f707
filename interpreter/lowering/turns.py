"""Lowers who starts, and the taking of turns."""

from __future__ import annotations

from typing import assert_never

from gdl import limits
from gdl import model as m
from gdl.keywords import Extreme
from gdl.model.types import NONE, PLAYER, List

from ..core import program as c
from . import claims, effects, flow, formulas, messages, players, routines
from .context import Lowering, Names, as_player
from .numbers import num
from .values import Atom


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
