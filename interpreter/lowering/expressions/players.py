"""Lowers what formulas ask about players. A set of seats is a mask, with a bit for each."""

from __future__ import annotations

from gdl import model as m
from gdl.builtins import players as records
from gdl.model.builtin import Builtin

from ..context import Lower, Lowering, Names
from ..ranges import Num, num, select
from ..values import Atom, Stream, Value, Visit, indexed
from . import formulas


def following(lo: Lowering, seat: Num, places: Num | int) -> Num:
    """Return the seat that is `places` further round the table. `places` runs from 0 to the number of players."""
    count, further = lo.model.players, lo.b.pin(seat + places)
    return select(further < count, further, further - count).within(0, count - 1)


def seats(lo: Lowering, mask: Num) -> Stream:
    def walk(visit: Visit) -> None:
        with lo.b.count(lo.model.players, independent=True) as seat, lo.b.when(mask.has(seat)):
            visit(Atom(seat))

    return Stream(walk, lo.model.players, unique=True)


def mask_of(lo: Lowering, formula: m.Expr | None, names: Names) -> Num:
    """Return the mask of a player or a list of players, or the mask of everyone if there is no formula."""
    if not formula:
        return num(lo.everyone)
    players = formulas.stream(lo, formula, names)
    if players.items and len(players.items) == 1:
        return lo.b.pin(lo.known(players.items[0].value, formula.span).bit())
    mask = lo.b.variable(0, 0, lo.everyone)
    players.walk(lambda seat: lo.b.set(mask, mask | lo.known(seat.value, formula.span).bit()))
    return mask


def _seat_after(lo: Lowering, call: m.Call, names: Names) -> Value:
    player, _, places = (formulas.sure(lo, arg, names) for arg in call.args)
    return Atom(following(lo, player, places % lo.model.players))


def _others(lo: Lowering, call: m.Call, names: Names) -> Value:
    seat = lo.b.pin(formulas.sure(lo, call.args[0], names))
    return indexed(lo.b, num(lo.model.players - 1), lambda at: Atom(lo.b.pin(following(lo, seat, at + 1))), unique=True)


def _copy_of(lo: Lowering, call: m.Call, names: Names) -> Value:
    player, size, place = (formulas.sure(lo, arg, names) for arg in call.args)
    return Atom(player * size + place - 1)


def _knows(lo: Lowering, call: m.Call, names: Names) -> Value:
    seat = lo.b.pin(formulas.sure(lo, call.args[0], names))
    with lo.knowledge.watching() as watch:
        formulas.stream(lo, call.args[1], names).walk(lambda _: None)
    return Atom(lo.b.pin(watch.seen.has(seat)))


LOWERINGS: dict[Builtin, Lower] = {
    records.OVER: lambda lo, call, names: Atom(lo.progress.stop.differs(0)),
    records.KNOWS: _knows,
    records.TURN_NUMBER: lambda lo, call, names: Atom(lo.progress.turns),
    records.COPY_OF: _copy_of,
    records.ACTIVE: lambda lo, call, names: Atom(lo.progress.active),
    records.PREVIOUS: lambda lo, call, names: Atom(lo.progress.previous),
    records.WINNERS: lambda lo, call, names: seats(lo, lo.progress.winners),
    records.SEAT_AFTER: _seat_after,
    records.OTHERS: _others,
}
