"""Compiles code that masks a state by a seat's `Sight`, and fills the observation array of `runtime/planes.py`."""

from __future__ import annotations

from typing import assert_never

from gdl.model.types import NONE

from ...lowering.areas import SHUFFLED
from ...runtime.compiled import CompiledGame
from ...runtime.layout import UNSEEN, Hiding, Rule
from ...runtime.planes import Amounts, OneHot, Source, Tally, Top
from .ir import Function, Value

_VECTOR = 8  # cells that are compared at once
_FEW_CODES = 16  # with more codes than this, `_scatter` is quicker than `_compare`


def clear(f: Function, pointer: str, size: int) -> None:
    """Write code that zeroes `size` bytes."""
    f.module.declare("void @llvm.memset.p0.i64(ptr, i8, i64, i1)")
    f.do(f"call void @llvm.memset.p0.i64(ptr {pointer}, i8 0, i64 {size}, i1 0)")


def observe(f: Function, game: CompiledGame, state: str, before: str | None, spare: str, seat: str, out: str) -> None:
    """Write code that fills `out` with the seat's observation, except for the parts of an option chosen so far.

    `spare` is scratch room for a state. `before` is the state at the start of the current sealed block, or the state
    itself outside such a block. It is None if the game has no sealed block.
    """
    rules = [game.layout.sight(1 << each).rules for each in range(game.players)]
    known = state
    if any(rules) or before:
        known = spare
        f.copy(known, before or state, 4 * len(game.program.start))
    for base, length, is_by_seat in game.layout.own_runs if before else ():
        start = f.op("add", base, f.op("mul", seat, length)) if is_by_seat else base
        f.copy(f.at(known, start), f.at(state, start), 4 * length)
    for each, own in enumerate(rules):
        with f.when(f.test("eq", seat, each)):
            for rule in own:
                _hide(f, rule, known)
    clear(f, out, 4 * game.planes.size)
    put(f, out, seat, 1)
    for start, source in game.planes.sources:
        _fill(f, source, known, f.at(out, start, "float"))


def _index(f: Function, major: Value, stride: int, minor: Value) -> str:
    return f.op("add", f.op("mul", major, stride), minor)


def _hide(f: Function, rule: Rule, known: str) -> None:
    run, source = f.at(known, rule.start), f.at(known, rule.source)
    if rule.hiding is Hiding.NOTHING:
        return clear(f, run, 4 * rule.length)
    if rule.hiding is Hiding.KNOWN_COUNTS:
        return f.copy(run, source, 4 * rule.length)
    with f.count(rule.length) as at:
        code, stays = f.load(run, at), f.test("ne", f.op("and", f.load(source, at), rule.seats))
        for blank in (NONE, SHUFFLED) if rule.hiding is Hiding.SHOWN_PIECES else ():
            stays = f.op("or", stays, f.test("eq", code, blank), "i1")
        f.store(run, at, f.select(stays, code, UNSEEN))


def put(f: Function, out: str, index: Value, amount: Value) -> None:
    f.put(f.at(out, index, "float"), f.cast("sitofp", amount, "i64", "float"), "float")


def count_one(f: Function, out: str, index: Value) -> None:
    entry = f.at(out, index, "float")
    f.put(entry, f.op("fadd", f.get(entry, "float"), "1.0", "float"), "float")


def _fill(f: Function, source: Source, known: str, out: str) -> None:
    slots = f.at(known, source.slot)
    match source:
        case OneHot():
            with f.count(source.copies) as copy:
                cells = f.at(slots, f.op("mul", copy, source.cells))
                plane = f.at(out, f.op("mul", copy, source.cells * len(source.codes)), "float")
                if source.cells >= _VECTOR and len(source.codes) <= _FEW_CODES:
                    _compare(f, source, cells, plane)
                else:
                    _scatter(f, source, cells, plane)
        case Amounts():
            with f.count(source.length) as at:
                value = f.load(slots, at)
                put(f, out, at, f.select(f.test("sgt", value, UNSEEN), f.op("add", value, source.offset), 0))
        case Tally():
            with f.count(source.copies) as copy, f.count(source.room) as at:
                code = f.load(slots, _index(f, copy, source.room, at))
                with f.when(f.test("ult", code, source.kinds)):
                    count_one(f, out, _index(f, copy, source.kinds, code))
        case Top():
            with f.count(source.copies) as copy, f.count(source.depth) as depth:
                at = f.op("sub", f.op("sub", f.load(f.at(known, source.heights), copy), 1), depth)
                with f.when(f.test("ult", at, source.room)):
                    code = f.load(slots, _index(f, copy, source.room, at))
                    with f.when(f.test("ult", code, source.kinds)):
                        put(f, out, _index(f, _index(f, copy, source.depth, depth), source.kinds, code), 1)
        case _:
            assert_never(source)


def _scatter(f: Function, source: OneHot, cells: str, plane: str) -> None:
    with f.count(source.cells) as cell:
        place = f.op("sub", f.load(cells, cell), source.codes.start)
        with f.when(f.test("ult", place, len(source.codes))):
            put(f, plane, _index(f, place, source.cells, cell), 1)


def _compare(f: Function, source: OneHot, cells: str, plane: str) -> None:
    """Fill a one-hot plane a vector at a time. The last vector overlaps the one before, so as not to overrun."""
    codes, bits, floats = (f"<{_VECTOR} x {type}>" for type in ("i32", "i1", "float"))
    with f.count(-(-source.cells // _VECTOR)) as number:
        first = f.intrinsic("umin", "i64", f.op("mul", number, _VECTOR), source.cells - _VECTOR)
        found = f.value(f"load {codes}, ptr {f.at(cells, first)}, align 4")
        for place, code in enumerate(source.codes):
            matches = f.test("eq", found, f"<{', '.join([f'i32 {code}'] * _VECTOR)}>", codes)
            entries = f.at(plane, f.op("add", first, place * source.cells), "float")
            f.do(f"store {floats} {f.cast('uitofp', matches, bits, floats)}, ptr {entries}, align 4")
