"""What an action allows, as a formula: `can(advance)`, `afterwards(...)`, and choosing an action part by part."""

from __future__ import annotations

from attrs import evolve

from .. import model as m
from ..diagnostics import error
from ..keywords import Connective
from ..model.types import TEXT, TRUTH
from ..source import Span
from ..syntax import tree as t
from . import formulas, routines
from .context import Scope
from .conversions import single
from .functions import AFTERWARDS, CAN


def is_meant(scope: Scope, formula: t.Call) -> bool:
    return formula.name.text in (CAN, AFTERWARDS) and not scope.context.meant(formula.name)


def call(scope: Scope, formula: t.Call) -> m.Expr:
    span, name = formula.span, formula.name.text
    if len(formula.arguments) != 1:
        raise error(f"`{name}` is written `{name}({'action' if name == CAN else 'formula'})`", span)
    [argument] = formula.arguments
    if name == AFTERWARDS:
        if not scope.action:
            raise error(
                "`afterwards` belongs in a `needs` line", span, "It looks at the game once that action is done."
            )
        routine, params = scope.action
        scope.context.tried.append(routine)
        result = single(scope, formulas.check(evolve(scope, action=None), argument))
        return m.Afterwards(span, result.type, result, routine, tuple(m.local(span, var) for var in params))
    if not scope.has_me:
        raise error(
            "nobody is acting here, so nobody can do that", span, "Put it in a `rule`, and write `active's ...`."
        )
    if not (action := routines.whole_action(scope, argument)):
        return m.Const(span, TRUTH, 0)
    given = len(action.given)
    possible = _all_hold(span, [*_needs(action, given), _can_be_completed(span, action, given)])
    return m.Apply(span, TRUTH, m.Rule(action.params[:given], possible, action=action.name), action.given)


def _needs(action: m.Action, known: int) -> list[m.Expr]:
    """Returns the conditions of the needs that are tested as soon as `known` parts have been chosen."""
    return [need.condition for need in action.needs if need.after == known]


def _all_hold(span: Span, conditions: list[m.Expr]) -> m.Expr:
    return m.Logic(span, TRUTH, Connective.AND, tuple(conditions))


def _can_be_completed(span: Span, action: m.Action, known: int) -> m.Expr:
    """Returns a formula for whether the parts after the first `known` can be chosen so as to meet their needs."""
    if known == len(action.params):
        return m.Const(span, TRUTH, 1)
    rest = _all_hold(span, [*_needs(action, known + 1), _can_be_completed(span, action, known + 1)])
    return m.Some(span, TRUTH, action.params[known], action.domains[known - len(action.given)], rest)


def part_by_part(action: m.Action) -> m.Action:
    """Splits an action into a chain of actions with one part each.

    Each offers the next, and none leads to a dead end.
    """
    span, first = action.span, len(action.given) + 1
    link, title = action, _spoken(action.name).capitalize()
    for known in reversed(range(first, len(action.params) + 1)):
        params, part = action.params[:known], action.params[known - 1]
        needs = tuple(need for need in action.needs if max(need.after, first) == known)
        given = action.given if known == first else tuple(m.local(span, var) for var in params[:-1])
        own = evolve(action, params=params, given=given, domains=(action.domains[known - first],), needs=needs)
        if known < len(action.params):
            reason = m.Text(span, TEXT, ("the rest of the move could not then be chosen",))
            prompt = m.Text(span, TEXT, (f"{title}: {_spoken(link.params[-1].name)}?",))
            label = m.Text(span, TEXT, (f"{title} {_spoken(part.name)}: ", m.local(span, part)))
            rest = m.Layer(params, (m.Offer(span, False, (link,), prompt),))
            own = evolve(
                own,
                needs=(*needs, m.Need(_can_be_completed(span, action, known), reason, known)),
                label=label,
                has_default_label=False,
                routine=m.Routine(f"{action.name} up to {part.name}", span, (), rest, (), ()),
                is_partial=True,
                next_part=link,
            )
        link = own
    return link


def _spoken(name: str) -> str:
    return name.replace("_", " ")
