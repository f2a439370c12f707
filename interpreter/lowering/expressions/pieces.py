"""Lowers reading a trait from a piece, and making a piece from its traits."""

from __future__ import annotations

from typing import assert_never

from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin, Constant
from gdl.model.types import NONE, TEXT, List, Piece

from ..context import Lower, Lowering, Names
from ..notices import TraitText
from ..ranges import Num, both, num
from ..values import Atom, Prose, Value, as_printed, constant
from . import arithmetic, formulas


def trait(lo: Lowering, formula: m.TraitOf, names: Names) -> Value:
    assert isinstance(formula.piece.type, Piece)
    sort, index, code = formula.piece.type.sort, formula.index, formulas.sure(lo, formula.piece, names)
    if formula.type is TEXT:
        code = lo.b.pin(code)
        return Prose(lambda: lo.b.emit(TraitText(sort, index), code))
    match catalog := sort.catalog:
        case m.Rows() | m.Family():
            printed = as_printed(lo.b, formula.piece.type, code)
            row = lo.b.pin(printed) if isinstance(formula.type, List) else printed
            return constant(lo.b, formula.type, _column(catalog, index), row)
        case m.Combinations():
            domain = catalog.domains[index]
            return Atom(lo.b.look_up(domain, code // catalog.stride(index) % len(domain)))
        case _:
            assert_never(catalog)


def make(lo: Lowering, formula: m.MakePiece, names: Names) -> Value:
    assert isinstance(formula.type, Piece)
    sort = formula.type.sort
    values = [lo.b.pin(formulas.sure(lo, each, names)) for each in formula.traits]
    match catalog := sort.catalog:
        case m.Rows() | m.Family():
            code = _matching_row(lo, catalog, values)
            lo.require(code.differs(NONE), f"there is no such {sort.name} as `{formula.span.text}`")
            return Atom(code.sure)
        case m.Combinations():
            return Atom(_combination(lo, sort, catalog, values))
        case _:
            assert_never(catalog)


def altered(lo: Lowering, sort: m.Sort, code: Num, index: int, value: Num) -> Num:
    """Return the code of the piece that differs from this one only in having this value for one trait."""
    each = sort.traits[index]
    place = lo.b.pin(arithmetic.place_in(lo, each.domain, value))
    lo.require(place.differs(NONE), f"a {sort.name}'s {each.name} cannot be ", (each.type, Atom(value)))
    if isinstance(catalog := sort.catalog, m.Combinations):
        stride = catalog.stride(index)
        return (code + (place.sure - code // stride % len(each.domain)) * stride).within(0, sort.count - 1)
    rows = [tuple(sort.trait(at, part) for part in range(len(sort.traits))) for at in range(sort.count)]
    codes = {(sort.member(at)[0], row): at for at, row in enumerate(rows)}
    table = [
        codes.get((sort.member(at)[0], (*row[:index], new, *row[index + 1 :])), NONE)
        for at, row in enumerate(rows)
        for new in each.domain
    ]
    found = lo.b.pin(lo.b.look_up(table, code * len(each.domain) + place.sure))
    lo.require(found.differs(NONE), f"there is no such {sort.name} with the {each.name} ", (each.type, Atom(value)))
    return found.sure


def _in_family(lo: Lowering, call: m.Call, names: Names) -> Value:
    return Atom(formulas.sure(lo, call.args[1], names) + formulas.sure(lo, call.args[0], names))


def _column(catalog: m.Rows | m.Family, index: int) -> list[Constant]:
    return [catalog.trait(code, index) for code in range(catalog.count)]


def _matching_row(lo: Lowering, catalog: m.Rows | m.Family, values: list[Num]) -> Num:
    b = lo.b
    code = b.variable(NONE, 0, catalog.count - 1, maybe=True)
    with b.count(catalog.count) as row:
        matches = num(1)
        for index, value in enumerate(values):
            matches = b.pin(both(matches, b.look_up(_column(catalog, index), row).equals(value)))
        with b.when(matches):
            b.set(code, row)
    return code


def _combination(lo: Lowering, sort: m.Sort, catalog: m.Combinations, values: list[Num]) -> Num:
    code = num(0)
    for index, (each, value) in enumerate(zip(sort.traits, values, strict=True)):
        place = lo.b.pin(arithmetic.place_in(lo, each.domain, value))
        lo.require(place.differs(NONE), f"a {sort.name}'s {each.name} cannot be ", (each.type, Atom(value)))
        code += place.sure * catalog.stride(index)
    return code


LOWERINGS: dict[Builtin, Lower] = {records.IN_FAMILY: _in_family}
