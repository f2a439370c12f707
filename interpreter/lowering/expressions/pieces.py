"""Lowers reading a trait from a piece, and making a piece from its traits."""

from __future__ import annotations

import contextlib
import itertools
from typing import assert_never

from attrs import evolve

from gdl import model as m
from gdl.builtins import boards
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin, Constant, NoValue
from gdl.model.topology import DIRECTIONS
from gdl.model.types import NONE, TEXT, List, Piece

from ..context import Lower, Lowering, Names
from ..notices import TraitText
from ..ranges import Num, both, num, select
from ..values import Atom, Prose, Value, as_printed, constant
from . import arithmetic, formulas, squares


def trait(lo: Lowering, formula: m.TraitOf, names: Names) -> Value:
    assert isinstance(formula.piece.type, Piece)
    sort, index, code = formula.piece.type.sort, formula.index, formulas.sure(lo, formula.piece, names)
    if formula.type is TEXT:
        code = lo.b.pin(code)
        return Prose(lambda: lo.b.emit(TraitText(sort, index), code))
    if index >= len(sort.traits):
        return Atom(lo.b.look_up(sort.parts[index].domain, _mark_place(sort, code, index)))
    match catalog := sort.catalog:
        case m.Rows() | m.Family():
            printed = as_printed(lo.b, formula.piece.type, code)
            row = lo.b.pin(printed) if isinstance(formula.type, List) else printed
            return constant(lo.b, formula.type, _column(catalog, index), row)
        case m.Combinations():
            domain, code = catalog.domains[index], as_printed(lo.b, formula.piece.type, code)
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
    each, value = sort.parts[index], lo.b.pin(value)
    may_clear = each.domain[0] == NONE  # a mark that starts as `none`
    place = arithmetic.place_in(lo, each.domain[may_clear:], value.sure)
    place = lo.b.pin(
        select(value.equals(NONE), 0 if may_clear else NONE, select(place.equals(NONE), NONE, place.sure + may_clear))
    )
    lo.require(place.differs(NONE), f"a {sort.name}'s {each.name} cannot be ", (each.type, Atom(value)))
    if index >= len(sort.traits):
        stride = sort.count * sort.marking.stride(index - len(sort.traits))
        return (code + (place.sure - _mark_place(sort, code, index)) * stride).within(0, sort.codes - 1)
    if sort.marks:
        printed = lo.b.pin(code % sort.count)
        return (code - printed + altered(lo, evolve(sort, marks=(), written=[]), printed, index, value)).within(
            0, sort.codes - 1
        )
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


def _mark_place(sort: m.Sort, code: Num, index: int) -> Num:
    """Return the place of a mark's value among those that it can have."""
    return code // (sort.count * sort.marking.stride(index - len(sort.traits))) % len(sort.parts[index].domain)


def _of_tile(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower `turned` or `side`, as a table with an entry for each tile and each number of turns or direction."""
    assert isinstance(type := call.args[0].type, Piece) and (fold := call.builtin.fold)
    code, types = lo.b.pin(formulas.sure(lo, call.args[0], names)), [arg.type for arg in call.args]
    if call.builtin is boards.SIDE:
        ways, way = len(DIRECTIONS), squares.direction_of(lo, call.args[1], names)
    else:
        ways = len(boards.sides_of(type))
        way = formulas.sure(lo, call.args[1], names) % ways

    def entry(tile: int, argument: int) -> int:
        with contextlib.suppress(NoValue, ValueError):
            return int(fold(types, tile, argument))
        return NONE

    found = lo.b.pin(
        lo.b.look_up(
            [entry(*each) for each in itertools.product(range(type.sort.codes), range(ways))], code * ways + way
        )
    )
    lo.require(found.differs(NONE), f"`{call.span.text}` has no value for ", (type, Atom(code)))
    return Atom(found.sure)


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


LOWERINGS: dict[Builtin, Lower] = {records.IN_FAMILY: _in_family, boards.TURNED: _of_tile, boards.SIDE: _of_tile}
