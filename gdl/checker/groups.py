"""A component that comes in a group, with one for each key: `die dice[1 to 5]`, `value points[Box]`.

Its name stands for the list of them all, and an index picks out one or several.
"""

from __future__ import annotations

from attrs import evolve

from .. import model as m
from ..builtins import lists, players
from ..diagnostics import error
from ..model.types import NUMBER, PLAYER, List
from ..source import Span
from .context import Scope
from .conversions import convert, fixed


def reference(span: Span, component: m.Component, player: m.Expr | None = None) -> m.Expr:
    """Returns the formula that a component's name stands for. If each player has one, `player` says whose."""
    if not (group := component.group):
        return m.Ref(span, component.type, component, player)
    key = m.Var("key", group.key_type)
    member = _member(span, component, player or m.Const(span, PLAYER, 0), m.local(span, key))
    return m.Map(span, List(component.type), key, _keys(span, group), member)


def _keys(span: Span, group: m.EachKey) -> m.Expr:
    return m.Const(group.span, List(group.key_type), group.keys)


def _member(span: Span, component: m.Component, player: m.Expr, key: m.Expr) -> m.Ref:
    assert (group := component.group)
    place = m.call(key.span, lists.POSITION, key, _keys(span, group))
    copy = m.call(span, players.COPY_OF, player, m.Const(span, NUMBER, len(group.keys)), place)
    return m.Ref(span, component.type, component, copy)


def player_of(ref: m.Ref) -> m.Expr | None:
    """Returns the formula for the player who owns a component, whether or not it is one of a group."""
    return ref.owner.args[0] if ref.component.group and isinstance(ref.owner, m.Call) else ref.owner


def is_whole(formula: m.Expr) -> bool:
    if not (isinstance(formula, m.Map) and isinstance(formula.body, m.Ref) and (group := formula.body.component.group)):
        return False
    return formula.source.span is group.span


def index(scope: Scope, span: Span, whole: m.Expr, key: m.Expr) -> m.Expr:
    """Types an index into a group, which gives one member, or several for a list of keys."""
    assert isinstance(whole, m.Map) and isinstance(whole.body, m.Ref)
    component, player = whole.body.component, player_of(whole.body)
    assert (group := component.group) and player
    if isinstance(key.type, List):
        return evolve(whole, span=span, source=convert(scope, key, List(group.key_type)))
    key = convert(scope, key, group.key_type)
    if (value := fixed(key)) is not None and value not in group.keys:
        raise error(f"there is no `{span.text}`", key.span, f"There is one for each of `{group.span.text}`.")
    return _member(span, component, player, key)
