"""Types `is`, `is in` and `<`, and refuses a comparison that can never hold."""

from __future__ import annotations

from typing import assert_never

from .. import model as m
from ..builtins import lists, numbers
from ..diagnostics import error, listed, suggest
from ..keywords import Connective, Relation
from ..model.types import NONE, NUMBER, TRUTH, List, Square, Type, Word
from ..source import Span
from ..syntax import tree as t
from . import attributes, formulas, names
from .context import Scope
from .conversions import comparable, convert, items, ordered, single, single_items, unify


def check(scope: Scope, formula: t.Comparison) -> m.Expr:
    span, relation = formula.span, formula.relation
    match relation:
        case Relation.IS:
            return _sameness(scope, formula)
        case Relation.IS_NOT:
            return m.call(span, numbers.NOT, _sameness(scope, formula))
        case Relation.IS_IN:
            return _membership(scope, formula)
        case Relation.IS_NOT_IN:
            return m.call(span, numbers.NOT, _membership(scope, formula))
        case Relation.LESS:
            return m.call(span, numbers.LESS, *_in_order(scope, formula))
        case Relation.AT_MOST:
            return m.call(span, numbers.AT_MOST, *_in_order(scope, formula))
        case Relation.MORE:
            return m.call(span, numbers.LESS, *reversed(_in_order(scope, formula)))
        case Relation.AT_LEAST:
            return m.call(span, numbers.AT_MOST, *reversed(_in_order(scope, formula)))
        case _:
            assert_never(relation)


def _in_order(scope: Scope, formula: t.Comparison) -> tuple[m.Expr, ...]:
    sides = [ordered(scope, formulas.check(scope, side)) for side in (formula.left, formula.right)]
    return unify(scope, sides)[1]


def _sameness(scope: Scope, formula: t.Comparison) -> m.Expr:
    left, other = formulas.check(scope, formula.left), formula.right
    if isinstance(other, t.Name) and names.is_test(scope, other):
        return convert(scope, names.call(scope, formula.span, other, (left,)), TRUTH)
    if isinstance(other, t.Name) and (quality := attributes.quality(scope, formula.span, left, other)):
        return quality
    if isinstance(other, t.Name) and not isinstance(left.type, Word):
        hint = f"Say what it means, like `rule {other.text}(x) = ...`, or declare it as a `value`."
        names.check_known(scope, other, hint)
    right = formulas.check(scope, other)
    if isinstance(left.type, List) and isinstance(right.type, List):
        return _same_items(scope, formula.span, left, right)
    _, pair = unify(scope, [single(scope, left), single(scope, right)])
    _check_possible(scope, left, right)
    _check_possible(scope, right, left)
    return m.call(formula.span, numbers.IS, *pair)


def _same_items(scope: Scope, span: Span, left: m.Expr, right: m.Expr) -> m.Expr:
    """Types `is` between two lists. Their order counts, unless one of them comes from a pile, which has none."""
    for each in (left, right):
        single_items(scope, each)
    _, (left, right) = unify(scope, [left, right])
    length = m.call(span, lists.COUNT, left)
    if _comes_from_a_pile(left) or _comes_from_a_pile(right):
        alike: m.Expr = m.call(span, lists.EMPTY, m.call(span, lists.MINUS, left, right))
    else:
        place, places = m.Var("position", NUMBER, span), m.call(span, lists.RANGE, m.Const(span, NUMBER, 1), length)
        pair = (m.call(span, lists.AT, each, m.local(span, place)) for each in (left, right))
        alike = formulas.negate(m.Some(span, TRUTH, place, places, formulas.negate(m.call(span, numbers.IS, *pair))))
    is_as_long = m.call(span, numbers.IS, length, m.call(span, lists.COUNT, right))
    return m.Logic(span, TRUTH, Connective.AND, (is_as_long, alike))


def _comes_from_a_pile(formula: m.Expr) -> bool:
    """Returns whether a list takes its order from a pile. A list that only asks about a pile has an order of its own."""
    if not isinstance(formula.type, List) or (isinstance(formula, m.Call) and formula.builtin is lists.SORTED):
        return False
    if isinstance(formula, m.Ref):
        return isinstance(formula.component, m.Pile)
    is_subtraction = isinstance(formula, m.Call) and formula.builtin is lists.MINUS
    return any(map(_comes_from_a_pile, m.subformulas(formula)[: 1 if is_subtraction else None]))


def _membership(scope: Scope, formula: t.Comparison) -> m.Expr:
    among = formula.right
    item, source = single(scope, formulas.check(scope, formula.left)), formulas.check(scope, among)
    member = m.Const(source.span, items(scope, source), NONE)
    type, (converted, _) = unify(scope, [item, member])
    if isinstance(among, t.Listing):
        for each in among.items:
            _check_possible(scope, item, formulas.check(scope, each))
    is_setting = isinstance(among, t.Name) and among.text in scope.context.settings
    if isinstance(item.type, Word) and isinstance(member.type, Word) and not is_setting:
        comparable(scope, item, member.type)
    return m.call(formula.span, lists.CONTAINS, converted, convert(scope, source, List(type)))


def _check_possible(scope: Scope, subject: m.Expr, other: m.Expr) -> None:
    """Refuses a comparison with a face that the die lacks, a word that the value cannot hold, or a square off the
    track.
    """
    if isinstance(subject, m.Ref) and isinstance(subject.component, m.Die) and isinstance(other, m.Const):
        _check_face(scope, subject.component, other)
    elif isinstance(subject.type, Word) and isinstance(other.type, Word):
        if isinstance(subject, m.Ref | m.TraitOf) and other.span.text in scope.context.vocabulary.words:
            convert(scope, other, subject.type)
        elif not isinstance(subject, m.Const | m.Local):
            comparable(scope, other, subject.type)
    elif _on_shared_track(subject.type) and isinstance(other, m.Const) and other.type is NUMBER:
        convert(scope, other, subject.type)


def _on_shared_track(type: Type) -> bool:
    return isinstance(type, Square) and type.board.track is not None and not type.board.per_player


def _check_face(scope: Scope, die: m.Die, face: m.Const) -> None:
    words, written = scope.context.vocabulary.words, face.span.text
    if face.value == NONE or face.value in die.faces or _predates_faces(scope, die, face.span):
        return
    if face.type is NUMBER or written in words:
        shown = [words[each] if isinstance(die.holds, Word) else str(each) for each in dict.fromkeys(die.faces)]
        hint = suggest(written, shown, f"Its faces are {listed(shown[:20])}.")
        raise error(f"{die.name} has no face `{written}`", face.span, hint)


def _predates_faces(scope: Scope, die: m.Die, span: Span) -> bool:
    """Returns whether a variant changed the die after this line was written, so that a missing face is no error."""
    rules = scope.context.rules
    entry, known = rules.entries.get(die.name), rules.known_to(span.source)
    return bool(entry and any(edit.span.source not in known for edit in entry.history))
