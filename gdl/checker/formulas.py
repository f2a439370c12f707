"""Types a formula: its operators, lists and comprehensions."""

from __future__ import annotations

import contextlib
from typing import assert_never

from attrs import evolve

from .. import model as m
from ..builtins import lists, numbers
from ..diagnostics import error
from ..keywords import Operator, Quantifier
from ..model.types import NOTHING, NUMBER, TEXT, TRUTH, List, Piece, Type, Word
from ..source import Span
from ..syntax import tree as t
from . import attributes, comparisons, lookahead, named_pieces, names, searches
from .context import Scope
from .conversions import as_list, comparable, convert, items, listing, mismatch, ordered, single_items, unify


def check(scope: Scope, formula: t.Expr, wanted: Type | None = None) -> m.Expr:
    with scope.context.nested(formula.span):
        result = _check(scope, formula)
    scope.context.annotations.types.setdefault(formula.span, result.type)
    return convert(scope, result, wanted) if wanted else result


def optional(scope: Scope, formula: t.Expr | None, wanted: Type | None = None) -> m.Expr | None:
    return check(scope, formula, wanted) if formula else None


def _check(scope: Scope, formula: t.Expr) -> m.Expr:
    span = formula.span
    match formula:
        case t.Number():
            return m.Const(span, NUMBER, formula.value)
        case t.Text():
            parts = (part if isinstance(part, str) else check(scope, part) for part in formula.parts)
            return m.Text(span, TEXT, tuple(parts))
        case t.Name():
            return names.look_up(scope, formula)
        case t.Call() if lookahead.is_meant(scope, formula):
            return lookahead.call(scope, formula)
        case t.Call() if searches.is_meant(scope, formula):
            return searches.call(scope, formula)
        case t.Call():
            return names.call(scope, span, formula.name, tuple(check(scope, arg) for arg in formula.arguments))
        case t.Attribute():
            return attributes.attribute(scope, span, check(scope, formula.subject), formula.name)
        case t.Index() if named_pieces.is_meant(scope, formula):
            return named_pieces.find(scope, formula)
        case t.Index():
            return attributes.index(scope, span, check(scope, formula.subject), formula.keys)
        case t.Listing():
            return _listing(scope, formula)
        case t.Range():
            return m.call(span, lists.RANGE, check(scope, formula.low, NUMBER), check(scope, formula.high, NUMBER))
        case t.Subsets():
            source = check(scope, formula.source)
            single_items(scope, source)
            size = [check(scope, formula.size, NUMBER)] if formula.size else []
            return m.call(span, lists.SUBSETS, source, *size)
        case t.Arrow():
            raise error("`->` belongs in an `arrows` line", span)
        case t.Arithmetic():
            return _arithmetic(scope, formula)
        case t.Negative():
            term = m.Term(span, Operator.MINUS, check(scope, formula.operand, NUMBER))
            return m.Arithmetic(span, NUMBER, m.Const(span, NUMBER, 0), (term,))
        case t.Logic():
            return m.Logic(
                span, TRUTH, formula.connective, tuple(check(scope, each, TRUTH) for each in formula.operands)
            )
        case t.Not():
            return m.call(span, numbers.NOT, check(scope, formula.operand, TRUTH))
        case t.Comparison():
            return comparisons.check(scope, formula)
        case t.Conditional():
            return _conditional(scope, formula)
        case t.Quantified():
            return _quantified(scope, formula)
        case t.Selection():
            return _selection(scope, formula)
        case t.Mapping():
            return _mapping(scope, formula)
        case _:
            assert_never(formula)


def negate(formula: m.Expr) -> m.Expr:
    if isinstance(formula, m.Call) and formula.builtin is numbers.NOT:
        return formula.args[0]
    return m.call(formula.span, numbers.NOT, formula)


def _listing(scope: Scope, formula: t.Listing) -> m.Expr:
    """Types a list. Inner lists nest if it has square brackets, and run together if not. Ranges always run together."""
    entries = [check(scope, item) for item in formula.items]
    has_lists = any(isinstance(entry.type, List) for entry in entries)
    has_ranges = any(isinstance(item, t.Range) for item in formula.items)
    if has_ranges or (has_lists and not formula.square_brackets):
        return _concatenation(scope, formula.span, entries)
    return listing(formula.span, *unify(scope, entries))


def _concatenation(scope: Scope, span: Span, entries: list[m.Expr]) -> m.Expr:
    _, parts = unify(scope, [as_list(entry) for entry in entries])
    first, *rest = parts
    leading = first.args if isinstance(first, m.Call) and first.builtin is lists.CONCAT else (first,)
    return m.call(span, lists.CONCAT, *leading, *rest)


def _arithmetic(scope: Scope, formula: t.Arithmetic) -> m.Expr:
    """Types a chain of operators.

    A run of numbers, or of added lists, stays flat however long it is. Other terms nest.
    """
    result = check(scope, formula.first)
    with contextlib.ExitStack() as nesting:
        for term in formula.terms:
            right = check(scope, term.operand)
            if on_lists := _list_operation(scope, term, result, right):
                if term.operator is not Operator.PLUS:
                    nesting.enter_context(scope.context.nested(term.span))
                result = on_lists
                continue
            left, step = convert(scope, result, NUMBER), m.Term(term.span, term.operator, convert(scope, right, NUMBER))
            if isinstance(left, m.Arithmetic) and term is not formula.terms[0]:
                result = evolve(left, span=term.span, terms=(*left.terms, step))
            else:
                result = m.Arithmetic(term.span, NUMBER, left, (step,))
    return result


def _list_operation(scope: Scope, term: t.Term, left: m.Expr, right: m.Expr) -> m.Expr | None:
    """Types an operator that works on lists, or returns None if it works on numbers."""
    if term.operator is Operator.PLUS and (isinstance(left.type, List | Piece) or isinstance(right.type, List)):
        return _concatenation(scope, term.span, [left, right])
    if term.operator is Operator.MINUS and isinstance(left.type, List):
        return m.call(term.span, lists.MINUS, left, comparable(scope, as_list(right), List(single_items(scope, left))))
    if term.operator is Operator.TIMES and isinstance(right.type, List | Piece | Word):
        return m.call(term.span, lists.COPIES, convert(scope, left, NUMBER), as_list(right))
    return None


def _conditional(scope: Scope, formula: t.Conditional) -> m.Expr:
    conditions, results = [], []
    for case in formula.cases:
        conditions.append(check(scope, case.condition, TRUTH))
        results.append(check(scope, case.result))
    type, (*converted, otherwise) = unify(scope, [*results, check(scope, formula.otherwise)])
    return m.Conditional(formula.span, type, tuple(map(m.Case, conditions, converted)), otherwise)


def filtered(
    scope: Scope, span: Span, name: t.Name, written: t.Expr, condition: t.Expr | None
) -> tuple[Scope, m.Var, m.Expr]:
    """Types `name in source where condition`. Returns the scope with the name, its variable, and the items that fit."""
    source = check(scope, written)
    inner, var = scope.define(name, items(scope, source))
    if condition:
        source = m.Filter(span, List(var.type), var, source, check(inner, condition, TRUTH))
    return inner, var, source


def _quantified(scope: Scope, formula: t.Quantified) -> m.Expr:
    """Types `some`, `every` or `no`. The last two are rewritten with `some` and `not`."""
    inner, var, source = filtered(scope, formula.span, formula.name, formula.source, None)
    condition = check(inner, formula.condition, TRUTH)
    if formula.quantifier is Quantifier.EVERY:
        condition = negate(condition)
    some = m.Some(formula.span, TRUTH, var, source, condition)
    return some if formula.quantifier is Quantifier.SOME else negate(some)


def _selection(scope: Scope, formula: t.Selection) -> m.Expr:
    inner, var, source = filtered(scope, formula.span, formula.name, formula.source, None)
    if formula.so_long_as:
        single_items(scope, source)
        source = m.While(formula.span, List(var.type), var, source, check(inner, formula.so_long_as, TRUTH))
    if formula.condition:
        source = m.Filter(formula.span, List(var.type), var, source, check(inner, formula.condition, TRUTH))
    if formula.extreme and formula.key:
        key = ordered(scope, check(inner, formula.key))
        source = m.Best(formula.span, List(var.type), var, source, key, formula.extreme)
    return m.call(formula.span, lists.ONLY, source) if formula.only_one else source


def _mapping(scope: Scope, formula: t.Mapping) -> m.Expr:
    inner, var, source = filtered(scope, formula.span, formula.name, formula.source, formula.condition)
    result = check(inner, formula.result)
    if result.type is TEXT or result.type is NOTHING:
        raise mismatch(scope, result, "something that a list can hold")
    if formula.has_more_loops:
        return m.FlatMap(formula.span, result.type, var, source, result)
    return m.Map(formula.span, List(result.type), var, source, result)
