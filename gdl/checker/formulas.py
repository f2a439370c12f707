"""Types a formula: its operators, lists and comprehensions."""

from __future__ import annotations

from .. import model as m
from ..diagnostics import error, listed, suggest
from ..source import Span
from ..syntax import tree as t
from ..things import NONE, NOTHING, NUMBER, TEXT, TRUTH, List, Piece, Square, Store, Type, Word
from . import belongings, names
from .context import Scope
from .typing import as_list, convert, item_type, items, listing, mismatch, on_track, single, unify


def check(scope: Scope, formula: t.Expr, wanted: Type | None = None) -> m.Expr:
    with scope.context.nested(formula.span):
        result = _check(scope, formula)
    return convert(scope, result, wanted) if wanted else result


def _check(scope: Scope, formula: t.Expr) -> m.Expr:
    span = formula.span
    match formula:
        case t.Number():
            return m.Const(span, NUMBER, formula.value)
        case t.Text():
            return m.Text(span, TEXT, tuple(p if isinstance(p, str) else check(scope, p) for p in formula.parts))
        case t.Name():
            return names.look_up(scope, formula)
        case t.Call():
            return names.call(scope, span, formula.name, tuple(check(scope, arg) for arg in formula.arguments))
        case t.Field():
            return belongings.belonging(scope, span, check(scope, formula.owner), formula.name)
        case t.Listing():
            return _listing(scope, formula)
        case t.Comprehension():
            return _comprehension(scope, formula)
    assert isinstance(formula, t.Operation)
    return _operation(scope, formula)


def negate(formula: m.Expr, span: Span | None = None) -> m.Expr:
    if isinstance(formula, m.Op) and formula.name == "not" and not span:
        return formula.args[0]
    return m.Op(span or formula.span, TRUTH, "not", (formula,))


def _listing(scope: Scope, formula: t.Listing) -> m.Expr:
    """In brackets, lists nest; without them, as in a declaration, lists run together. Ranges always do."""
    entries = [check(scope, item) for item in formula.items]
    ranges = any(isinstance(item, t.Operation) and item.operator == "to" for item in formula.items)
    if any(isinstance(entry.type, List) for entry in entries) and (ranges or not formula.bracketed):
        return concatenation(scope, formula.span, entries)
    return listing(formula.span, *unify(scope, entries))


def concatenation(scope: Scope, span: Span, entries: list[m.Expr]) -> m.Expr:
    type, lists = unify(scope, [as_list(entry) for entry in entries])
    return m.Op(span, List(item_type(type)), "concat", lists)


def _operation(scope: Scope, formula: t.Operation) -> m.Expr:
    span, operator, operands = formula.span, formula.operator, formula.operands
    match operator:
        case "and" | "or" | "not":
            return m.Op(span, TRUTH, operator, tuple(check(scope, each, TRUTH) for each in operands))
        case "if":
            condition = check(scope, operands[0], TRUTH)
            type, branches = unify(scope, [check(scope, branch) for branch in operands[1:]])
            return m.Op(span, type, "if", (condition, *branches))
        case "is" | "is not" | "is in" | "is not in":
            test = (_membership if operator.endswith(" in") else _sameness)(scope, span, *operands)
            return negate(test, span) if "not" in operator else test
        case "<" | "<=" | ">" | ">=":
            type, pair = unify(scope, [ordered(scope, check(scope, each)) for each in operands])
            return m.Op(span, TRUTH, operator.replace(">", "<"), pair[::-1] if ">" in operator else pair)
        case "to":
            return m.Op(span, List(NUMBER), "range", tuple(check(scope, each, NUMBER) for each in operands))
        case "some of" | "of":
            source = check(scope, operands[-1])
            single(scope, m.Const(source.span, item := items(scope, source), 0))
            size = [check(scope, operands[0], NUMBER)] if operator == "of" else []
            return m.Op(span, List(List(item)), "groups", (source, *size))
        case "[]":
            return belongings.index(scope, span, check(scope, operands[0]), operands[1:])
        case "->":
            raise error("`->` belongs in an `arrows` line", span)
    return _arithmetic(scope, span, operator, check(scope, operands[0]), check(scope, operands[1]))


def ordered(scope: Scope, formula: m.Expr) -> m.Expr:
    """Numbers have an order, and so do words: that of their `kind` line."""
    return formula if isinstance(formula.type, Word) else convert(scope, formula, NUMBER)


def _arithmetic(scope: Scope, span: Span, operator: str, left: m.Expr, right: m.Expr) -> m.Expr:
    lists = isinstance(left.type, List) or isinstance(right.type, List)
    if operator == "+" and (lists or isinstance(left.type, Piece)):
        return concatenation(scope, span, [left, right])
    if operator == "-" and isinstance(left.type, List):
        single(scope, m.Const(left.span, left.type.item, 0))
        return m.Op(span, List(left.type.item), "minus", (left, convert(scope, as_list(right), List(left.type.item))))
    if operator == "*" and isinstance(right.type, List | Piece | Word):
        return m.Op(span, List(item_type(right.type)), "copies", (convert(scope, left, NUMBER), as_list(right)))
    return m.Op(span, NUMBER, operator, (convert(scope, left, NUMBER), convert(scope, right, NUMBER)))


def _sameness(scope: Scope, span: Span, subject: t.Expr, other: t.Expr) -> m.Expr:
    left = check(scope, subject)
    if isinstance(other, t.Name) and names.is_test(scope, other):
        return convert(scope, names.call(scope, span, other, (left,)), TRUTH)
    if isinstance(other, t.Name) and not isinstance(left.type, Word):
        names.check_known(
            scope, other, f"Say what it means, like `rule {other.text}(x) = ...`, or declare it as a `value`."
        )
    right = check(scope, other)
    _, pair = unify(scope, [single(scope, left), single(scope, right)])
    _check_possible(scope, left, right)
    _check_possible(scope, right, left)
    return m.Op(span, TRUTH, "is", pair)


def _membership(scope: Scope, span: Span, subject: t.Expr, among: t.Expr) -> m.Expr:
    item, source = single(scope, check(scope, subject)), check(scope, among)
    member = m.Const(source.span, items(scope, source), NONE)
    type, (converted, _) = unify(scope, [item, member])
    for each in [check(scope, each) for each in among.items] if isinstance(among, t.Listing) else []:
        _check_possible(scope, item, each)
    if isinstance(item.type, Word) and isinstance(member.type, Word) and not _is_setting(scope, among):
        convert(scope, item, member.type)
    return m.Op(span, TRUTH, "in", (converted, convert(scope, source, List(type))))


def _is_setting(scope: Scope, formula: t.Expr) -> bool:
    return isinstance(formula, t.Name) and formula.text in scope.context.model.settings


def _check_possible(scope: Scope, subject: m.Expr, other: m.Expr) -> None:
    """Refuses a comparison that can never hold: a face that a die lacks, a square off the board."""
    if isinstance(subject, m.Place) and subject.store.form == "die" and isinstance(other, m.Const):
        faces, words = subject.store.domain or (), scope.context.model.words
        if _predates_faces(scope, subject.store, other.span):
            return
        if other.value != NONE and other.value not in faces and (other.type is NUMBER or other.span.text in words):
            shown = [words[face] if isinstance(subject.type, Word) else str(face) for face in dict.fromkeys(faces)]
            hint = suggest(other.span.text, shown, f"Its faces are {listed(shown[:20])}.")
            raise error(f"{subject.store.name} has no face `{other.span.text}`", other.span, hint)
    elif isinstance(subject.type, Word) and isinstance(other.type, Word) and not isinstance(subject, m.Const | m.Local):
        convert(scope, other, subject.type)
    elif on_track(subject.type) and isinstance(other, m.Const) and other.type is NUMBER:
        assert isinstance(subject.type, Square)
        if not subject.type.board.per_player:
            convert(scope, other, subject.type)


def _predates_faces(scope: Scope, die: Store, span: Span) -> bool:
    """Whether a variant changed the die after this line was written. Then the face just never comes up."""
    book = scope.context.book
    entry = book.entries.get(die.name)
    known = {span.source, *book.ancestors[span.source]}
    return bool(entry and any(edit.span.source not in known for edit in entry.history))


def _comprehension(scope: Scope, formula: t.Comprehension) -> m.Expr:
    span, source = formula.span, check(scope, formula.source)
    item = items(scope, source)
    inner, var = scope.define(formula.name, item)
    condition = check(inner, formula.condition, TRUTH) if formula.condition else None
    if condition and formula.form in ("some", "every", "no"):
        some = m.Over(span, TRUTH, "some", var, source, negate(condition) if formula.form == "every" else condition)
        return some if formula.form == "some" else negate(some)
    if condition:
        source = m.Over(span, List(item), "filter", var, source, condition)
    if formula.result and formula.extreme:
        source = m.Over(span, List(item), formula.extreme, var, source, ordered(scope, check(inner, formula.result)))
    elif formula.result:
        result = check(inner, formula.result)
        if result.type is TEXT or result.type is NOTHING:
            raise mismatch(scope, result, "something that a list can hold")
        source = m.Over(span, List(result.type), "map", var, source, result)
    return m.Op(span, item, "only", (source,)) if formula.form == "the" else source
