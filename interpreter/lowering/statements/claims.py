"""Lowers wins, endings and properties, at the moments when they are checked."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.keywords import ClaimKind
from gdl.model.types import PLAYER, List, item_type

from ...core import program as c
from .. import locals, messages, prose
from ..context import Binding, Lowering, Names, as_player, me
from ..expressions import formulas, players
from ..notices import GroupKind, Landmark, LandmarkKind, Literal
from ..ranges import Num, both, num


def endings_among(claims: Sequence[m.Claim]) -> list[m.Claim]:
    return [claim for claim in claims if not claim.kind.is_property]


def properties_among(claims: Sequence[m.Claim]) -> list[m.Claim]:
    return [claim for claim in claims if claim.kind.is_property]


def prepare(lo: Lowering) -> None:
    """Write the procedures that check the claims which name no moment of their own."""
    if endings := endings_among(lo.model.claims):
        with lo.b.procedure() as lo.claims.decide:
            _decide(lo, endings, ())
    if lo.claims.testing and (properties := properties_among(lo.model.claims)):
        with lo.b.procedure() as lo.claims.verify:
            _verify(lo, properties, (), {})


def check_endings(lo: Lowering) -> None:
    if lo.control.play and not lo.sealed and endings_among(lo.model.claims):
        decide_now(lo)
        _leave_if_over(lo)


def decide_now(lo: Lowering) -> None:
    """Check the wins and endings that name no moment. A trial gets its own copy of that code, to undo its stores."""
    if lo.control.trial:
        check_moment(lo, lo.model.claims, (), {})
    elif lo.claims.decide:
        lo.b.add(c.Call(lo.claims.decide))


def _leave_if_over(lo: Lowering) -> None:
    if lo.control.play:
        lo.b.leave(lo.control.play, lo.progress.ending.differs(0))


def note_stop(lo: Lowering, name: str) -> None:
    """Record the name of what stopped play, unless something else has stopped it already."""
    stops, stop = lo.claims.stops, lo.progress.stop
    if name not in stops:
        stops.append(name)
    with lo.b.when(stop.equals(0)):
        lo.b.set(stop, stops.index(name))


def check_always(lo: Lowering) -> None:
    if lo.claims.verify and lo.control.is_in_game and not lo.sealed:
        lo.b.add(c.Call(lo.claims.verify))


def remember(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], actor: Names) -> None:
    """Work out each `earlier(...)` in a routine's properties, as the routine begins."""
    if not lo.claims.testing or lo.control.trial:
        return
    for claim in claims:
        names = {**actor, **dict(zip(claim.condition.params, args, strict=True))}
        for part in m.within(claim.condition.body):
            if isinstance(part, m.Earlier):
                lo.claims.earlier[part] = locals.evaluate(lo, part, part.formula, names)


def check_moment(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], actor: Names) -> None:
    if lo.claims.testing and not lo.control.trial:
        _verify(lo, properties_among(claims), args, actor)
    if lo.control.sees_wins and (endings := endings_among(claims)):
        _decide(lo, endings, args)
        _leave_if_over(lo)


@contextlib.contextmanager
def _each_player(lo: Lowering, claim: m.Claim, args: Sequence[Binding], actor: Names) -> Iterator[Names]:
    """Yield the names for a claim's condition. If it needs a `me` and nobody is acting, loop over the players."""
    names = dict(zip(claim.condition.params, args, strict=True))
    lo.begin_statement(claim.span)
    is_personal = claim.kind.is_win or any(m.uses(each, m.ME) for each in (claim.condition.body, claim.text) if each)
    if actor or not is_personal:
        yield {**names, **actor}
    else:
        with lo.b.count(lo.model.players) as seat:
            yield {**names, **as_player(seat)}


@contextlib.contextmanager
def _wherever_it_holds(lo: Lowering, claim: m.Claim, args: Sequence[Binding]) -> Iterator[Names]:
    with _each_player(lo, claim, args, {}) as names, lo.b.when(formulas.sure(lo, claim.condition.body, names)):
        yield names


def _decide(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding]) -> None:
    """Set the winners and the ending if one of the claims holds. A win takes precedence over an `end`."""
    b, wins = lo.b, [claim for claim in claims if claim.kind.is_win]
    sole_wins = [claim for claim in wins if claim.kind is ClaimKind.WIN]
    winners = b.variable(0, 0, lo.everyone)
    last_sole_win = b.variable(0, 0, len(sole_wins))  # which sole win held last, counted from 1
    for claim in wins:
        with _wherever_it_holds(lo, claim, args) as names, b.when(~winners.has(me(names))):
            b.set(winners, winners | me(names).bit())
            if claim.kind is ClaimKind.WIN:
                b.set(last_sole_win, sole_wins.index(claim) + 1)
            _end_with(lo, claim, names, is_first=winners.equals(me(names).bit()))
    with b.when(winners.differs(0)):
        several = (winners & (winners - 1).within(0, lo.everyone)).differs(0)
        sharing = winners
        if lo.model.partners:
            sharing, several = _with_partners(lo, lo.model.partners, winners)
        hint = "If they share the victory, write `shared win`. If not, add what breaks the tie."
        who = List(PLAYER), players.seats(lo, winners)
        for number, claim in enumerate(sole_wins, 1):
            lo.begin_statement(claim.span)
            lo.require(~both(last_sole_win.equals(number), several), who, " win at the same moment", hint=hint)
        b.set(lo.progress.winners, sharing)
    with b.otherwise(), b.block() as ended:
        for claim in claims:
            if claim.kind is ClaimKind.END:
                with _wherever_it_holds(lo, claim, args) as names:
                    _end_with(lo, claim, names, is_first=num(1))
                    b.leave(ended)


def _with_partners(lo: Lowering, partners: m.Expr, winners: Num) -> tuple[Num, Num]:
    """Return the winners together with their partners, and whether they belong to more than one team."""
    b = lo.b
    sharing, several = b.variable(0, 0, lo.everyone), b.variable(0, 0, 1)
    with b.count(lo.model.players) as seat, b.when(both(winners.has(seat), ~sharing.has(seat))):
        b.set(several, sharing.differs(0))
        b.set(sharing, sharing | seat.bit() | players.mask_of(lo, partners, as_player(seat)))
    with b.when(sharing.differs(winners)):
        also = players.seats(lo, b.pin((sharing - winners).within(0, lo.everyone)))
        messages.message(b, ["The win is shared with ", (List(PLAYER), also), "."])
    return sharing, several


def _end_with(lo: Lowering, claim: m.Claim, names: Names, is_first: Num) -> None:
    """Announce a win or an ending. If several hold at one moment, the game is recorded as ended by the first."""
    b, known = lo.b, lo.claims.endings
    if all(claim.name != each.name for each in known):
        known.append(claim)
    with b.when(is_first):
        b.set(lo.progress.ending, [each.name for each in known].index(claim.name) + 1)
        note_stop(lo, claim.name)
    b.emit(Landmark(LandmarkKind.WIN, claim.name, claim.span))
    with messages.group(b, GroupKind.SAY, lo.everyone):
        if claim.kind.is_win:
            messages.show(b, PLAYER, names[m.ME].value)
        if not claim.text:
            b.emit(Literal(f"{' wins' if claim.kind.is_win else 'The game ends'}: {claim.name.replace('_', ' ')}."))
        elif claim.kind.is_win:
            b.emit(Literal(" "))
            prose.text(lo, claim.text, names)
            b.emit(Literal("."))
        else:
            prose.text(lo, claim.text, names)


def _verify(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], actor: Names) -> None:
    b = lo.b
    for claim in claims:
        if claim.name in lo.claims.unchecked:
            continue
        with _each_player(lo, claim, args, actor) as names:
            mark, condition = Landmark(LandmarkKind.SOMETIMES, claim.name, claim.span), claim.condition.body
            if mark in lo.claims.probed:
                _report(lo, mark, condition, names)
            elif claim.kind is ClaimKind.SOMETIMES:
                with b.when(formulas.sure(lo, condition, names)):
                    b.emit(mark)
            else:
                with b.when(~formulas.sure(lo, condition, names)):
                    _fail(lo, claim, names)


def _report(lo: Lowering, mark: Landmark, condition: m.Expr, names: Names) -> None:
    """Emit the landmark and then the value, for a condition like `[VALUE] is empty`. A value that is a list is left out."""
    for operand in m.subformulas(condition)[:1]:
        if not isinstance(item_type(operand.type), List):
            lo.b.emit(mark)
            messages.show(lo.b, operand.type, formulas.value(lo, operand, names))


def _fail(lo: Lowering, claim: m.Claim, names: Names) -> None:
    b = lo.b
    with b.inside([]) as words:
        b.emit(Literal(f"`{claim.name}` does not hold"))
        if m.ME in names and m.uses(claim.condition.body, m.ME):
            prose.detail(lo, "me", m.local(claim.span, m.ME), names)
        prose.explain(lo, claim.condition.body, names, [])
    b.add(c.Fail(b.site(claim.span, claim=claim.name), words))
