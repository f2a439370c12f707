"""Lowers a formula to a value, writing whatever loops and checks it takes."""

from __future__ import annotations

import functools
from typing import assert_never

from attrs import evolve

from gdl import model as m
from gdl.model.builtin import Builtin

from .. import prose
from ..context import Binding, Lower, Lowering, Names
from ..ranges import Num, num
from ..values import Atom, Prose, Stream, Value, constant, pinned
from . import (
    afterwards,
    arithmetic,
    cells,
    conditions,
    leftovers,
    list_functions,
    lists,
    pieces,
    players,
    searches,
    squares,
    subsets,
)

_LARGEST = 30  # an expression with more nodes than this is put in a variable


@functools.cache
def lowerings() -> dict[Builtin, Lower]:
    """Return the function that lowers each built-in operation."""
    modules = (arithmetic, leftovers, list_functions, pieces, players, searches, squares, subsets)
    return {builtin: lower for module in modules for builtin, lower in module.LOWERINGS.items()}


def value(lo: Lowering, formula: m.Expr, names: Names) -> Value:
    outer = lo.b.span
    with lo.b.nested(formula.span):
        result = _value(lo, formula, names)
    lo.b.span = outer
    return kept_small(lo, result) if isinstance(result, Atom) else result


def kept_small(lo: Lowering, atom: Atom) -> Atom:
    return pinned(lo.b, atom) if atom.value.size > _LARGEST else atom


def atom(lo: Lowering, formula: m.Expr, names: Names) -> Atom:
    result = value(lo, formula, names)
    assert isinstance(result, Atom)
    return result


def stream(lo: Lowering, formula: m.Expr, names: Names) -> Stream:
    result = value(lo, formula, names)
    return result if isinstance(result, Stream) else lists.written_out(lo, [result])


def sure(lo: Lowering, formula: m.Expr, names: Names) -> Num:
    """Lower a formula for a number, truth or player, with a check that it is not `none`."""
    return lo.known(atom(lo, formula, names).value, formula.span)


def present(lo: Lowering, formula: m.Expr, names: Names) -> Atom:
    """Lower a formula for a piece or square, with a check that it is not `none`."""
    found = pinned(lo.b, atom(lo, formula, names))
    return evolve(found, value=lo.known(found.value, formula.span))


def given(lo: Lowering, names: Names, var: m.Var, item: Value) -> Names:
    """Return the names with `var` bound to the item. The binding lasts only while a formula is worked out."""
    return {**names, var: Binding(pinned(lo.b, item) if isinstance(item, Atom) else item)}


def _value(lo: Lowering, formula: m.Expr, names: Names) -> Value:
    match formula:
        case m.Const():
            return constant(lo.b, formula.type, [formula.value], num(0))
        case m.Local():
            return _read(lo, names[formula.var])
        case m.Ref():
            return cells.contents(lo, formula.component, cells.copy_of(lo, formula, names))
        case m.Call():
            return lowerings()[formula.builtin](lo, formula, names)
        case m.Arithmetic():
            return arithmetic.chain(lo, formula, names)
        case m.Logic():
            return conditions.logic(lo, formula, names)
        case m.Conditional():
            return conditions.conditional(lo, formula, names)
        case m.MakePiece():
            return pieces.make(lo, formula, names)
        case m.TraitOf():
            return pieces.trait(lo, formula, names)
        case m.Earlier():
            return lo.claims.earlier[formula].value
        case m.Afterwards():
            return afterwards.afterwards(lo, formula, names)
        case m.Filter() | m.While() | m.Map() | m.FlatMap() | m.Some() | m.Best():
            return lists.over(lo, formula, names)
        case m.Apply():
            if fixed := lo.fixed_list(formula.rule):
                return constant(lo.b, formula.type, [fixed], num(0))
            return value(lo, formula.rule.body, with_arguments(lo, formula, names))
        case m.Text():
            return Prose(functools.partial(prose.text, lo, formula, names))
        case _:
            assert_never(formula)


def _read(lo: Lowering, binding: Binding) -> Value:
    if binding.seen is not None:
        lo.knowledge.read(binding.seen)
    return binding.value


def with_arguments(lo: Lowering, formula: m.Apply, names: Names) -> Names:
    """Return the names for working out a rule's body, with its parameters bound to the arguments."""
    inner = names
    for param, arg in zip(formula.rule.params, formula.args, strict=True):
        item = Atom(sure(lo, arg, names)) if param is m.ME else value(lo, arg, names)
        inner = given(lo, inner, param, item)
    return inner
