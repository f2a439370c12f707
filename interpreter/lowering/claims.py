"""Lowers wins, endings and properties, at the moments when they are looked at."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.things import PLAYER, TEXT, TRUTH, List

from ..core import program as c
from . import formulas, locals, prose
from .context import Binding, Lowering, Names
from .notices import GroupKind, Landmark, LandmarkKind, Literal
from .numbers import Num, both, num
from .values import Atom

_ENDINGS = ("win", "shared win", "end")
_EXPLAINED = 8  # values in the report of a broken property


def prepare(lo: Lowering) -> None:
    """Writes, once, the checks that have no moment of their own."""
    for name, keywords in (("endings", _ENDINGS), ("always", ("always", "sometimes") if lo.testing else ())):
        if found := [claim for claim in lo.model.claims if claim.keyword in keywords]:
            with lo.b.procedure() as lo.checks[name]:
                (_decide if name == "endings" else _verify)(lo, found, (), None)


def check_endings(lo: Lowering) -> None:
    if "endings" in lo.checks and lo.over and not lo.sealed:
        lo.b.add(c.Call(lo.checks["endings"]))
        lo.b.leave(lo.over, lo.ending.differs(0))


def check_always(lo: Lowering) -> None:
    if "always" in lo.checks and not lo.sealed:
        lo.b.add(c.Call(lo.checks["always"]))


def remember(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], acting: Names) -> None:
    """Works out each `earlier(...)` of a step's properties, as the step begins."""
    for claim in claims if lo.testing else ():
        names = {**acting, **dict(zip(claim.condition.params, args, strict=True))}
        for part in m.within(claim.condition.body):
            if isinstance(part, m.Op) and part.name == "earlier":
                try:
                    lo.earlier[part] = locals.evaluate(lo, m.Var("", part.type), part.args[0], names)
                except KeyError:
                    hint = "Move `earlier` outward, so that it holds the whole list."
                    lo.report("`earlier` cannot use a name that is given only later", part.span, hint)
                    lo.earlier[part] = Binding(
                        formulas.value(lo, m.Const(part.span, part.type, () if isinstance(part.type, List) else 0), {})
                    )


def check_moment(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], acting: Names) -> None:
    if lo.testing:
        _verify(lo, [claim for claim in claims if claim.keyword not in _ENDINGS], args, acting or None)
    if endings := [claim for claim in claims if claim.keyword in _ENDINGS]:
        if lo.sealed:
            lo.report("the game cannot end while players act at once", endings[0].span, "Name a later moment.")
        _decide(lo, endings, args, None)
        if lo.over:
            lo.b.leave(lo.over, lo.ending.differs(0))


@contextlib.contextmanager
def _each_player(lo: Lowering, claim: m.Claim, args: Sequence[Binding], acting: Names | None) -> Iterator[Names]:
    """With nobody acting, `me` is each player in turn."""
    names = dict(zip(claim.condition.params, args, strict=True))
    lo.b.span, lo.tainted = claim.span, False
    personal = claim.keyword.endswith("win") or any(
        m.uses(each, m.ME) for each in (claim.condition.body, claim.text) if each
    )
    if acting or not personal:
        yield {**names, **(acting or {})}
    else:
        with lo.b.count(lo.model.players) as seat:
            yield {**names, m.ME: Binding(Atom(seat))}


def _decide(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], acting: Names | None) -> None:
    """Sets the winners and the ending, if a claim holds. A win comes before an `end`."""
    b = lo.b
    winners, alone = b.variable(0, 0, lo.everyone), b.variable(0, 0, 1)
    wins = [claim for claim in claims if claim.keyword != "end"]
    for claim in wins:
        with _each_player(lo, claim, args, acting) as names, b.when(formulas.sure(lo, claim.condition.body, names)):
            me = names[m.ME].value
            assert isinstance(me, Atom)
            with b.when(~winners.has(me.value)):
                b.set(winners, winners | me.value.bit())
                b.set(alone, alone | (claim.keyword == "win"))
                _end_with(lo, claim, names, winners.equals(me.value.bit()))
    with b.when(winners.differs(0)):
        b.span, lo.tainted = next((claim.span for claim in wins if claim.keyword == "win"), b.span), False
        hint = "If they share the victory, write `shared win`. If not, add what breaks the tie."
        tied = both(alone, (winners & (winners - 1).within(0, lo.everyone)).differs(0))
        lo.require(~tied, (List(PLAYER), formulas.seats(lo, winners)), " win at the same moment", hint=hint)
        b.set(lo.winners, winners)
    with b.otherwise(), b.block() as ended:
        for claim in claims:
            if claim.keyword == "end":
                with (
                    _each_player(lo, claim, args, acting) as names,
                    b.when(formulas.sure(lo, claim.condition.body, names)),
                ):
                    _end_with(lo, claim, names, num(1))
                    b.leave(ended)


def _end_with(lo: Lowering, claim: m.Claim, names: Names, first: Num) -> None:
    b = lo.b
    if all(claim.name != known.name for known in lo.endings):
        lo.endings.append(claim)
    with b.when(first):
        b.set(lo.ending, [known.name for known in lo.endings].index(claim.name) + 1)
    b.emit(Landmark(LandmarkKind.WIN, claim.name, claim.span))
    with prose.group(lo, GroupKind.SAY, lo.everyone):
        if claim.keyword != "end":
            prose.show(lo, PLAYER, names[m.ME].value)
        if claim.text:
            b.emit(Literal(" " * (claim.keyword != "end")))
            prose.checked_text(lo, claim.text, names, None)
            b.emit(Literal("." * (claim.keyword != "end")))
        else:
            b.emit(
                Literal(f"{'The game ends' if claim.keyword == 'end' else ' wins'}: {claim.name.replace('_', ' ')}.")
            )


def _verify(lo: Lowering, claims: Sequence[m.Claim], args: Sequence[Binding], acting: Names | None) -> None:
    b = lo.b
    for claim in (claim for claim in claims if claim.name not in lo.unchecked):
        with _each_player(lo, claim, args, acting) as names:
            holds = formulas.sure(lo, claim.condition.body, names)
            with b.when(holds if claim.keyword == "sometimes" else ~holds):
                if claim.keyword == "sometimes":
                    b.emit(Landmark(LandmarkKind.SOMETIMES, claim.name, claim.span))
                    continue
                with b.inside([]) as words:
                    b.emit(Literal(f"`{claim.name}` does not hold"))
                    if m.ME in names and m.uses(claim.condition.body, m.ME):
                        _line(lo, "me", m.Local(claim.span, PLAYER, m.ME), names)
                    explain(lo, claim.condition.body, names, [])
                b.add(c.Fail(b.site(claim.span, claim=claim.name), words))


def explain(lo: Lowering, formula: m.Expr, names: Names, told: list[str]) -> None:
    """Emits the values that a condition turned on, following the path that its evaluation took."""
    b = lo.b
    if isinstance(formula, m.Const) or formula.type is TEXT or len(told) >= _EXPLAINED:
        return
    match formula:
        case m.Op(name="and" | "or" | "if", args=(first, *rest)) if formula.type is TRUTH:
            explain(lo, first, names, told)
            decided = formulas.sure(lo, first, names)
            for side, test in zip(rest, (~decided,) if formula.name == "or" else (decided, ~decided), strict=False):
                with b.when(test):
                    explain(lo, side, names, told)
        case m.Op(name="not" | "is" | "in" | "<" | "<="):
            for arg in formula.args:
                explain(lo, arg, names, told)
        case m.Over(name="some"):
            with b.block() as found:

                def witness(item: Atom) -> None:
                    inner = formulas.given(lo, names, formula.var, item)
                    with b.when(formulas.sure(lo, formula.body, inner)):
                        _line(lo, formula.var.name, m.Local(formula.span, formula.var.type, formula.var), inner)
                        explain(lo, formula.body, inner, [*told, formula.var.name])
                        b.leave(found)

                formulas.stream(lo, formula.source, names).walk(witness)
        case _ if formula.span.text not in told:
            told.append(formula.span.text)
            _line(lo, formula.span.text, formula, names)
            for arg in formula.args if isinstance(formula, m.Op) and formula.name in "+-*/" else ():
                explain(lo, arg, names, told)


def _line(lo: Lowering, name: str, formula: m.Expr, names: Names) -> None:
    with prose.group(lo, GroupKind.DETAIL):
        lo.b.emit(Literal(f"{name} = "))
        prose.show(lo, formula.type, formulas.value(lo, formula, names))
