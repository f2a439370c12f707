"""Checks figures. A figure for each player or word becomes several, named like `gold.1` and `sold.red`."""

from __future__ import annotations

from .. import limits
from .. import model as m
from ..diagnostics import error
from ..loading.ruleset import Entry
from ..model.types import NUMBER, PLAYER, TRUTH, Word
from ..syntax import tree as t
from . import formulas, names, settings
from .context import Context, Scope
from .conversions import convert

_HINT = "Write, for example, `(player in players)` or `(color in Color)`."


def figures(context: Context, entry: Entry) -> dict[str, m.Figure]:
    declaration, scope = entry.declaration, Scope(context)
    context.entry(declaration.key)
    if not declaration.params:
        return {declaration.key: _figure(scope, entry, ())}
    domain, found = _domain(scope, declaration.params), {}
    for value in domain.values:
        seat = value if domain.type is PLAYER else None
        key = domain.spell(value) if seat is None else seat + 1
        given = m.Const(declaration.params[0].span, domain.type, value)
        found[f"{declaration.key}.{key}"] = _figure(scope, entry, (given,), seat)
    return found


def _domain(scope: Scope, params: tuple[t.Param, ...]) -> settings.Domain:
    if len(params) > 1:
        raise error("a figure has at most one part", params[1].span, "Write a figure for each value of this one.")
    if not (written := params[0].domain):
        raise error(f"say what `{params[0].name.text}` goes through", params[0].span, _HINT)
    domain = settings.domain(scope, written)
    is_everyone = domain.type is PLAYER and list(domain.values) == list(range(scope.context.players))
    if not (is_everyone or domain.type is NUMBER or isinstance(domain.type, Word)):
        raise error("a figure is given for all the players, or for some words or numbers", written.span, _HINT)
    if len(domain.values) > limits.FIGURE_KEYS:
        raise error(f"a figure is given for at most {limits.FIGURE_KEYS} words or numbers", written.span)
    return domain


def _figure(scope: Scope, entry: Entry, args: tuple[m.Expr, ...], seat: int | None = None) -> m.Figure:
    declaration = entry.declaration
    assert isinstance(declaration, t.Figure)
    use = names.apply(scope, declaration.name.span, entry, args)
    body = use.rule.body
    formula = m.Apply(body.span, body.type, use.rule, args) if args else body
    if formula.type is not TRUTH:
        formula = convert(scope, formula, NUMBER)
    if not declaration.condition:
        return m.Figure(formula, None, seat)
    inner, params = names.parameters(scope, declaration, tuple(arg.type for arg in args))
    condition = formulas.check(inner, declaration.condition, TRUTH)
    return m.Figure(formula, m.Apply(condition.span, TRUTH, m.Rule(params, condition), args), seat)
