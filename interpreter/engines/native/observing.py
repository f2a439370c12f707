"""Compiles what a seat observes: `runtime/views.py`'s mask, and then `runtime/planes.py`'s array.

Those two say what is right, and the tests hold this to them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from gdl import model as m
from gdl.model.types import NONE

from ...core import program as c
from ...lowering.memory import SHUFFLED, Area
from ...runtime.compiled import CompiledGame
from ...runtime.planes import Amounts, OneHot, Source, Tally, Top
from ...runtime.views import UNSEEN
from .ir import Function, Value

_VECTOR = 8  # cells that are compared at once
_FEW_CODES = 16  # with more, it is quicker to mark the one that each cell holds


def own_regions(game: CompiledGame) -> Iterator[tuple[int, int, bool]]:
    """What can change in a sealed block: a first slot, a length, and whether each seat has a run of that length.

    Seats change only their own things there. A die in the middle of the table can also drop out of the state.
    """
    for component, area in game.lowered.areas.items():
        for region in area.regions:
            if region.base is None or not region.size:
                continue
            if component.owner.copies_per_seat:
                yield region.base, region.size // game.players, True
            elif region.lifetime is c.Lifetime.LOCAL:
                yield region.base, region.size, False


def clear(f: Function, pointer: str, size: int) -> None:
    """`size` is in bytes."""
    f.module.declare("void @llvm.memset.p0.i64(ptr, i8, i64, i1)")
    f.do(f"call void @llvm.memset.p0.i64(ptr {pointer}, i8 0, i64 {size}, i1 0)")


def observe(f: Function, game: CompiledGame, state: str, before: str | None, spare: str, seat: str, out: str) -> None:
    """Fills `out`, but for the parts chosen so far. `spare` has room for a state.

    `before` is the state as the sealed block began, or outside one the state itself; None if the game has no such block.
    """
    secrets = [area for component, area in game.lowered.areas.items() if not component.is_open]
    known = state
    if secrets or before:
        known = spare
        f.copy(known, before or state, 4 * len(game.program.start))
    for base, length, is_by_seat in own_regions(game) if before else ():
        start = f.op("add", base, f.op("mul", seat, length)) if is_by_seat else base
        f.copy(f.at(known, start), f.at(state, start), 4 * length)
    for area in secrets:
        _mask(f, game, area, known, seat)
    clear(f, out, 4 * game.planes.size)
    put(f, out, seat, 1)
    for start, source in game.planes.sources:
        _fill(f, source, known, f.at(out, start, "float"))


def _index(f: Function, major: Value, stride: int, minor: Value) -> str:
    return f.op("add", f.op("mul", major, stride), minor)


def _mask(f: Function, game: CompiledGame, area: Area, known: str, seat: str) -> None:
    component = area.component
    cells, counts, shown = (f.at(known, region.base or 0) for region in (area.cells, area.counts, area.shown))
    with f.count(component.copies) as copy:
        owner = f.op("udiv", copy, component.owner.copies_per_seat) if component.is_private else -1
        with f.when(f.test("ne", owner, seat)):
            with f.count(area.kinds if area.counts.size else 0) as kind:
                place = _index(f, _index(f, copy, game.players, seat), area.kinds, kind)
                count = f.load(shown, place) if isinstance(component, m.Pile) else 0
                f.store(counts, _index(f, copy, area.kinds, kind), count)
            with f.count(area.room if area.cells.size else 0) as cell:
                place = _index(f, copy, area.room, cell)
                code = f.load(cells, place)
                stays = f.test("ne", f.op("and", f.op("lshr", f.load(shown, place), seat), 1))
                for blank in (NONE, SHUFFLED) if isinstance(component, m.Board | m.Stack) else ():
                    stays = f.op("or", stays, f.test("eq", code, blank), "i1")
                f.store(cells, place, f.select(stays, code, UNSEEN))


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
    """A vector at a time. The last overlaps the one before it, so that none runs past the end."""
    codes, bits, floats = (f"<{_VECTOR} x {type}>" for type in ("i32", "i1", "float"))
    with f.count(-(-source.cells // _VECTOR)) as number:
        first = f.intrinsic("umin", "i64", f.op("mul", number, _VECTOR), source.cells - _VECTOR)
        found = f.value(f"load {codes}, ptr {f.at(cells, first)}, align 4")
        for place, code in enumerate(source.codes):
            matches = f.test("eq", found, f"<{', '.join([f'i32 {code}'] * _VECTOR)}>", codes)
            entries = f.at(plane, f.op("add", first, place * source.cells), "float")
            f.do(f"store {floats} {f.cast('uitofp', matches, bits, floats)}, ptr {entries}, align 4")
