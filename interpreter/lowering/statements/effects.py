"""Lowers the statements that set values, bring in chance, and tell things."""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from gdl import model as m
from gdl.analysis.announcements import is_announced
from gdl.analysis.walking import targets_of
from gdl.model.types import NONE, NUMBER, PLAYER, List, Piece, Square, Type, item_type

from ...core import program as c
from .. import locals, messages, prose
from ..areas import may_be_none
from ..choosing import rehearsals
from ..context import Binding, Lowering, Names, me
from ..expressions import arithmetic, cells, formulas, lists
from ..messages import Part
from ..notices import Chance
from ..ranges import Num, num, select
from ..secrets import doubt, showing
from ..values import Atom, Stream, Visit, as_printed, packed, scratch, unpacked
from . import moves, transfers


def effect(lo: Lowering, statement: m.Effect, names: Names) -> Names:
    """Lower a statement that does not steer play, and return the names that are in scope after it."""
    _doubt_secret_owners(lo, statement, names)
    if lo.control.is_rehearsal:
        rehearsals.note(lo, statement, names)
    match statement:
        case m.Let():
            return {**names, statement.var: locals.evaluate(lo, statement.var, statement.value, names)}
        case m.Pick():
            return {**names, statement.var: _pick(lo, statement, names)}
        case m.Draw():
            return moves.draw(lo, statement, names)
        case m.SetLocal():
            locals.assign(lo, statement, names)
        case m.Set():
            _set(lo, statement, names)
        case m.Alter():
            moves.alter(lo, statement, names)
        case m.Roll():
            _roll(lo, statement, names)
        case m.Deal():
            _deal(lo, statement, names)
        case m.MoveToken():
            _move_token(lo, statement, names)
        case m.Move():
            moves.move(lo, statement, names)
        case m.Add():
            moves.add(lo, statement, names)
        case m.Remove():
            moves.remove(lo, statement, names)
        case m.Shuffle():
            moves.shuffle(lo, statement, names)
        case m.Show():
            showing.show(lo, statement, names)
        case m.Say():
            prose.say(lo, statement, names)
        case _:
            assert_never(statement)
    return names


def _doubt_secret_owners(lo: Lowering, statement: m.Effect, names: Names) -> None:
    """Make seats forget every value that a statement could set, if they do not know whose value it sets."""
    for target in targets_of(statement):
        if target.component in lo.can_be_forgotten:
            with lo.knowledge.watching() as watch:
                each_copy(lo, target, names, lambda *_: None)
            if watch.tainted:
                doubt.about(lo, [(statement,)], names, watch.seen | lo.control.already_in_doubt)


def each_copy(lo: Lowering, target: m.Target, names: Names, visit: Callable[[m.Scalar, Num], None]) -> None:
    """Visit each copy that a target names: one for `my gold`, or every player's for `players' gold`."""

    def visit_one(inner: Names) -> None:
        visit(target.component, lo.b.pin(cells.copy_of(lo, target.ref, inner)))

    if (var := target.var) and target.owners:
        owners = lists.stored(lo, formulas.stream(lo, target.owners, names))
        owners.walk(lambda owner: visit_one(formulas.given(lo, names, var, owner)))
    else:
        visit_one(names)


def _write(lo: Lowering, scalar: m.Scalar, copy: Num, value: Num) -> None:
    value, allowed = lo.b.pin(value), num(1)
    if scalar.domain:
        domain = scalar.domain if isinstance(scalar.domain, range) else tuple(sorted(set(scalar.domain)))
        allowed = arithmetic.place_in(lo, domain, as_printed(lo.b, scalar.holds, value.sure)).differs(NONE)
    words = (*transfers.named(scalar, copy), " cannot be ", (scalar.holds, unpacked(scalar.holds, value)))
    hint = "See what follows `in` where it is declared."
    lo.require(select(value.equals(NONE), int(may_be_none(scalar)), allowed), *words, hint=hint)
    _store(lo, scalar, copy, value)


def _store(lo: Lowering, scalar: m.Scalar, copy: Num, value: Num) -> None:
    """Store a new value, and clear the seats that were shown the old one."""
    lo.require_own(scalar, copy)
    lo.b.set(cells.cell(lo, scalar, copy), value)
    if not scalar.is_open:
        lo.b.set(cells.shown(lo, scalar, copy), 0)


def _set(lo: Lowering, statement: m.Set, names: Names) -> None:
    value = lo.b.pin(packed(statement.value.type, formulas.atom(lo, statement.value, names)))
    each_copy(lo, statement.target, names, lambda scalar, copy: _write(lo, scalar, copy, value))


def by_chance(lo: Lowering, type: Type, source: Stream, name: str, question: str = "") -> Atom:
    """Write a chance node that picks one item of a list, each as likely as any other, and return the item."""
    b = lo.b
    length, item = lists.direct(lo, source)
    lo.require(length.differs(0), "there is nothing to pick from")
    index = Num(var := b.var(), 0, max(length.high - 1, 0))
    with b.inside([]) as code:
        found = item(index)
    assert isinstance(found, Atom)
    outcome = [packed(type, found)]
    if isinstance(type, Piece):
        outcome += [found.area, found.copy, cells.board_index(lo, found)]
    written_out = tuple(_inlined(part.expr, code) for part in outcome)
    lo.chance(c.Pick(var, length.expr, written_out), Chance(type, b.span, name, question, length.high))
    b.body += code
    return found


def _inlined(expr: c.Expr, code: c.Body) -> c.Expr:
    """Return the expression with each local that `code` sets replaced by the value that it is set to."""
    match expr:
        case int():
            return expr
        case c.Var():
            return next((_inlined(s.value, code) for s in code if isinstance(s, c.Set) and s.var is expr), expr)
        case c.Load():
            return c.Load(expr.region, _inlined(expr.index, code))
        case c.Binary():
            return c.Binary(expr.operator, _inlined(expr.left, code), _inlined(expr.right, code))
        case c.Select():
            return c.Select(*(_inlined(part, code) for part in (expr.condition, expr.then, expr.otherwise)))
        case _:
            assert_never(expr)


def _pick(lo: Lowering, pick: m.Pick, names: Names) -> Binding:
    with lo.knowledge.watching() as watch:
        source = lists.stored(lo, formulas.stream(lo, pick.source, names))
    picked = by_chance(lo, pick.var.type, source, pick.var.name, pick.question)
    if pick.var not in lo.secrecy.unseen:
        return locals.bind(lo, pick.var, picked, watch.knowers)
    seen = num(0)
    if watch.tainted:  # among the seats that know the list, only the picker and a piece's owner see the pick
        seen = (cells.viewers_of(lo, picked) | (me(names).bit() if m.ME in names else 0)) & watch.seen
    return locals.bind(lo, pick.var, picked, seen)


def _roll(lo: Lowering, roll: m.Roll, names: Names) -> None:
    """Lower `roll`. Shared open dice are announced together in one line, and other dice only to their viewers."""
    together: list[Part] = []

    def throw(die: m.Scalar, copy: Num) -> None:
        faces = formulas.stream(lo, m.Const(roll.span, List(die.holds), die.domain), names)
        face = by_chance(lo, die.holds, faces, die.name)
        _store(lo, die, copy, face.value)
        if die.is_open and isinstance(die.owner, m.Shared):
            together.extend([" and " if together else " rolls ", (die.holds, Atom(cells.cell(lo, die, copy).sure))])
        elif is_announced(roll) and not is_group:
            words = [*transfers.named(die, copy), " shows ", (die.holds, face), "."]
            messages.message(lo.b, words, audience=lo.knowledge.viewers(die, copy))

    roller: Part = (PLAYER, names[m.ME].value) if m.ME in names else "The table"
    for target in roll.dice:
        is_group = target.component.group is not None and not isinstance(target.owners, m.FlatMap)
        each_copy(lo, target, names, throw)
        if is_group and is_announced(roll):
            _announce_group(lo, target, roller, names)
    if together and is_announced(roll):
        messages.message(lo.b, [roller, *together, "."])


def _announce_group(lo: Lowering, dice: m.Target, roller: Part, names: Names) -> None:
    """Announce the faces of a group of dice in one line, to the seats that can see them."""
    b, type, audience = lo.b, dice.component.holds, lo.b.variable(0, 0, lo.everyone)
    each_copy(lo, dice, names, lambda die, copy: b.set(audience, lo.knowledge.viewers(die, copy)))

    def walk(visit: Visit) -> None:
        each_copy(lo, dice, names, lambda die, copy: visit(Atom(cells.cell(lo, die, copy))))

    messages.message(b, [roller, " rolls ", (List(type), Stream(walk, dice.component.copies)), "."], audience)


def _deal(lo: Lowering, deal: m.Deal, names: Names) -> None:
    """Lower `deal`. The list is copied, and each place gets a random one of the `left` items still in the copy."""
    b, type, regions = lo.b, item_type(deal.source.type), list[c.Region]()
    source = formulas.stream(lo, deal.source, names)
    codes = Stream(lambda visit: source.walk(lambda item: visit(Atom(packed(type, item)))), source.most)
    length, item = lists.direct(lo, lists.stored(lo, codes, scratch(b, regions)))
    left = b.variable(length, 0, length.high)

    def code_at(at: Num) -> Num:
        found = item(at)
        assert isinstance(found, Atom)
        return found.value

    def give(scalar: m.Scalar, copy: Num) -> None:
        lo.require(left.differs(0), "there are more places than the ", (NUMBER, Atom(length)), " things to deal")
        remaining = Stream(lambda _: None, left.high, length=lambda: left, item=lambda at: unpacked(type, code_at(at)))
        code = b.pin(packed(type, by_chance(lo, type, remaining, scalar.name)))
        b.increase(left, -1)
        for region in regions:  # remove the first alike item, so that one outcome always gives the same state
            with b.block() as removed, b.count(left) as at, b.when(code_at(at).equals(code)):
                b.set(b.load(region, at, 0, 0), code_at(left))
                b.leave(removed)
            b.set(b.load(region, left, 0, 0), 0)
        lo.knowledge.tainted |= not scalar.is_open  # so that an error does not tell what was dealt
        _write(lo, scalar, copy, code)

    each_copy(lo, deal.target, names, give)


def _move_token(lo: Lowering, statement: m.MoveToken, names: Names) -> None:
    square = formulas.present(lo, statement.square, names)

    def move(token: m.Scalar, copy: Num) -> None:
        assert isinstance(token.holds, Square)
        who, audience = transfers.named(token, copy), lo.knowledge.viewers(token, copy)
        if is_announced(statement):
            messages.message(lo.b, [*who, " moves to ", (token.holds, square), "."], audience)
        resting = moves.follow_arrows(lo, token.holds.board, square, who, audience)
        _write(lo, token, copy, packed(token.holds, resting))

    each_copy(lo, statement.token, names, move)
