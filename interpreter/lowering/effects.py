"""Lowers the statements that set values, bring in chance, and tell things."""

from __future__ import annotations

from collections.abc import Callable

from gdl import model as m
from gdl.things import NONE, NUMBER, PLAYER, List, Piece, Square, Store, Type

from ..core import program as c
from . import formulas, holders, lists, locals, prose, transfers
from .context import Binding, Lowering, Names, Part
from .memory import may_be_none
from .notices import Chance, GroupKind
from .numbers import Num, num, select
from .values import Atom, Stream, packed, scratch, unpacked

Target = Callable[[Store, Num], None]


def each_target(lo: Lowering, target: m.Expr, names: Names, visit: Target) -> None:
    """The store that `my gold` names, or each that `players' gold` does."""
    if isinstance(target, m.Over):
        owners = lists.stored(lo, formulas.stream(lo, target.source, names))
        owners.walk(lambda owner: each_target(lo, target.body, formulas.given(lo, names, target.var, owner), visit))
    else:
        assert isinstance(target, m.Place)
        visit(target.store, lo.b.pin(holders.copy_of(lo, target, names)))


def write(lo: Lowering, store: Store, copy: Num, value: Num) -> None:
    """Sets a value or die. Only those who can always see it know the new value."""
    value, cell = lo.b.pin(value), holders.cell(lo, store, copy)
    allowed = num(1)
    if store.domain:
        domain = store.domain if isinstance(store.domain, range) else tuple(sorted(set(store.domain)))
        allowed = formulas.place_in(lo, domain, value.sure).differs(NONE)
    words = (*transfers.named(lo, store, copy), " cannot be ", (store.holds, unpacked(store.holds, value)))
    lo.require(
        select(value.equals(NONE), int(may_be_none(store)), allowed),
        *words,
        hint="See what follows `in` where it is declared.",
    )
    lo.write(store, copy)
    lo.b.set(cell, value)
    if store.sight != "open":
        lo.b.set(holders.shown(lo, store, copy), 0)


def assign(lo: Lowering, effect: m.Effect, names: Names) -> None:
    target, formula = effect.args
    assert target and formula
    if isinstance(target, m.Local):
        if lo.sealed and names[target.var] in lo.sealed.outside:
            hint = "Keep it in a value under `each player:`."
            lo.report(f"while players act at once, they cannot all change `{target.var.name}`", effect.span, hint)
        return locals.assign(lo, names[target.var], locals.evaluate(lo, m.Var("", target.type), formula, names))
    value = lo.b.pin(packed(formula.type, formulas.atom(lo, formula, names)))
    each_target(lo, target, names, lambda store, copy: write(lo, store, copy, value))


def by_chance(lo: Lowering, type: Type, source: Stream, name: str, question: str = "") -> Atom:
    """One item of a list, each as likely as any other."""
    b = lo.b
    length, item = lists.direct(lo, source)
    lo.require(length.differs(0), "there is nothing to pick from")
    index = Num(var := b.var(), 0, max(length.high - 1, 0))
    with b.inside([]) as code:
        found = item(index)
    assert isinstance(found, Atom)
    outcome = [packed(type, found)]
    if isinstance(type, Piece):
        outcome += [found.store, found.copy, holders.board_index(lo, found)]
    written_out = tuple(_inlined(part.expr, code) for part in outcome)
    lo.pause(c.Pick(var, length.expr, written_out), Chance(type, b.span, name, question))
    b.body += code
    return found


def _inlined(expr: c.Expr, code: c.Body) -> c.Expr:
    """The expression with the assignments that came before it written into it."""
    match expr:
        case c.Var():
            return next((_inlined(s.value, code) for s in code if isinstance(s, c.Set) and s.var is expr), expr)
        case c.Load():
            return c.Load(expr.region, _inlined(expr.index, code))
        case c.Binary():
            return c.Binary(expr.operator, _inlined(expr.left, code), _inlined(expr.right, code))
        case c.Select():
            return c.Select(*(_inlined(part, code) for part in (expr.condition, expr.then, expr.otherwise)))
    return expr


def pick(lo: Lowering, effect: m.Effect, names: Names) -> Binding:
    assert effect.var and effect.args[0]
    with lo.watching() as watch:
        source = lists.stored(lo, formulas.stream(lo, effect.args[0], names))
    found = by_chance(lo, effect.var.type, source, effect.var.name)
    seen = watch.seen if watch.tainted else None
    return locals.bind(lo, effect.var, found, seen, frozenset(watch.secrets))


def actor(names: Names) -> list[Part]:
    return [(PLAYER, names[m.ME].value)] if m.ME in names else ["The table"]


def roll(lo: Lowering, effect: m.Effect, names: Names) -> None:
    told: list[Part] = []

    def throw(die: Store, copy: Num) -> None:
        faces = formulas.stream(lo, m.Const(effect.span, List(die.holds), die.domain), names)
        face = by_chance(lo, die.holds, faces, die.name)
        lo.write(die, copy)
        lo.b.set(holders.cell(lo, die, copy), face.value)
        if die.sight != "open":
            lo.b.set(holders.shown(lo, die, copy), 0)
        elif die.copies == 1:
            told.extend([" and " if told else " rolls ", (die.holds, Atom(holders.cell(lo, die, copy).sure))])
        if (die.sight != "open" or die.copies > 1) and not effect.told:
            who = transfers.named(lo, die, copy)
            prose.message(lo, [*who, " shows ", (die.holds, face), "."], audience=lo.viewers(die, copy))

    for die in effect.args:
        assert die
        each_target(lo, die, names, throw)
    if told and not effect.told:
        prose.message(lo, [*actor(names), *told, "."])


def deal(lo: Lowering, effect: m.Effect, names: Names) -> None:
    b, (formula, targets) = lo.b, effect.args
    assert formula and targets
    type, regions = lists.item_of(formula), list[c.Region]()
    source = formulas.stream(lo, formula, names)
    codes = Stream(lambda visit: source.walk(lambda item: visit(Atom(packed(type, item)))), source.most)
    length, item = lists.direct(lo, lists.stored(lo, codes, scratch(b, regions)))
    left = b.variable(length, 0, length.high)

    def code_at(at: Num) -> Num:
        found = item(at)
        assert isinstance(found, Atom)
        return found.value

    def give(store: Store, copy: Num) -> None:
        lo.require(left.differs(0), "there are more places than the ", (NUMBER, Atom(length)), " things to deal")
        remaining = Stream(lambda _: None, left.high, length=lambda: left, item=lambda at: unpacked(type, code_at(at)))
        code = b.pin(packed(type, by_chance(lo, type, remaining, store.name)))
        b.increase(left, -1)
        for region in regions:  # the first alike one goes, so that one outcome gives one state
            with b.block() as removed, b.count(left) as at, b.when(code_at(at).equals(code)):
                b.set(b.load(region, at, 0, 0), code_at(left))
                b.leave(removed)
            b.set(b.load(region, left, 0, 0), 0)
        write(lo, store, copy, code)

    each_target(lo, targets, names, give)


def follow_arrows(lo: Lowering, board: Store, square: Atom, who: list[Part], audience: Num) -> Atom:
    """Where something that lands on a square comes to rest."""
    if not board.arrows:
        return square
    b, size = lo.b, board.geometry.size
    here = b.variable(square.value, 0, size - 1)
    with b.block(repeats=True) as resting:
        head = b.pin(b.look_up([board.arrows.get(at, NONE) for at in range(size)], here))
        b.leave(resting, head.equals(NONE))
        b.set(here, head)
        prose.message(lo, [*who, " follows the arrow to ", (Square(board), Atom(here, square.copy)), "."], audience)
    return Atom(b.pin(here), square.copy)


def move_token(lo: Lowering, effect: m.Effect, names: Names) -> None:
    target, formula = effect.args
    assert target and formula
    square = formulas.present(lo, formula, names)

    def move(token: Store, copy: Num) -> None:
        assert isinstance(token.holds, Square)
        who, audience = list(transfers.named(lo, token, copy)), lo.viewers(token, copy)
        if not effect.told:
            prose.message(lo, [*who, " moves to ", (token.holds, square), "."], audience)
        write(lo, token, copy, packed(token.holds, follow_arrows(lo, token.holds.board, square, who, audience)))

    each_target(lo, target, names, move)


def say(lo: Lowering, effect: m.Effect, names: Names) -> None:
    words, to = effect.args
    assert words
    audience, reader = formulas.mask_of(lo, to, names), None
    if to:
        listener = to.args[0] if isinstance(to, m.Op) and to.name == "list" else to
        reader = (
            formulas.atom(lo, listener, names).value
            if isinstance(listener, m.Local) and listener.type is PLAYER
            else num(NONE)
        )
    lo.messages += 1
    with prose.group(lo, GroupKind.SAY, audience):
        prose.checked_text(lo, words, names, reader)
