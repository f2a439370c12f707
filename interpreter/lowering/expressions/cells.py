"""Reads the slots of values, piles, stacks and boards, noting who can know what is read."""

from __future__ import annotations

import functools
from typing import assert_never

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.model.types import NONE, List, Square

from ..areas import SHUFFLED, cell_bounds, may_be_none
from ..context import Lowering, Names
from ..ranges import Num, both, num, select
from ..values import Atom, Stream, Value, Visit, constant, packed, unpacked
from . import formulas

HasCells = m.Scalar | m.Stack | m.Board


def copy_of(lo: Lowering, ref: m.Ref, names: Names) -> Num:
    """Return the index of the copy of a component that a reference names."""
    return packed(ref.owner.type, formulas.present(lo, ref.owner, names)) if ref.owner else num(0)


def container(lo: Lowering, formula: m.Expr, names: Names) -> tuple[m.Container, Num]:
    """Return the pile, stack or board that a formula names, and the index of the copy."""
    found = formulas.stream(lo, formula, names).container
    assert found
    return found


def heap(lo: Lowering, formula: m.Expr, names: Names) -> tuple[m.Heap, Num]:
    found, copy = container(lo, formula, names)
    assert isinstance(found, m.Heap)
    return found, copy


def stack(lo: Lowering, formula: m.Expr, names: Names) -> tuple[m.Stack, Num]:
    found, copy = container(lo, formula, names)
    assert isinstance(found, m.Stack)
    return found, copy


# The slots of an `Area`


def cell(lo: Lowering, component: HasCells, copy: Num, index: Num | int = 0) -> Num:
    area, (low, high) = lo.areas[component], cell_bounds(lo.model, component)
    if area.shuffles:
        low = SHUFFLED
    return lo.b.load(area.cells, copy * area.room + index, low, high, may_be_none(component))


def shown(lo: Lowering, component: HasCells, copy: Num, index: Num | int = 0) -> Num:
    """Return the seats that have been shown a cell."""
    area = lo.areas[component]
    return num(0) if component.is_open else lo.b.load(area.shown, copy * area.room + index, 0, lo.everyone)


def told(lo: Lowering, container: m.Stack | m.Board, copy: Num, index: Num) -> Num | None:
    """Return the parts of a cell's piece that have been shown by themselves, or None if no rule shows any here."""
    area = lo.areas[container]
    return lo.b.load(area.told, copy * area.room + index, 0, limits.NUMBER) if area.told.size else None


def count(lo: Lowering, heap: m.Heap, copy: Num, kind: Num) -> Num:
    area = lo.areas[heap]
    return lo.b.load(area.counts, copy * area.kinds + kind, 0, area.alike)


def counted(lo: Lowering, heap: m.Heap, copy: Num) -> Num:
    return lo.b.load(lo.areas[heap].counted, copy, 0, lo.areas[heap].room)


def known_count(lo: Lowering, pile: m.Pile, copy: Num, seat: Num, kind: Num | int) -> Num:
    area = lo.areas[pile]
    return lo.b.load(area.shown, (copy * lo.model.players + seat) * area.kinds + kind, 0, area.room)


def public_count(lo: Lowering, pile: m.Pile, copy: Num, kind: Num | int) -> Num:
    area = lo.areas[pile]
    return lo.b.load(area.public, copy * area.kinds + kind, 0, area.room)


def size(lo: Lowering, heap: m.Heap, copy: Num) -> Num:
    area = lo.areas[heap]
    return lo.b.load(area.sizes, copy, 0, area.room)


# Pieces, and where they lie


def located(lo: Lowering, home: m.Container, copy: Num, code: Num, index: Num | int = NONE) -> Atom:
    return Atom(code, copy, num(lo.areas[home].number), num(index), frozenset([home]))


def homes_of(lo: Lowering, piece: Atom) -> list[m.Container]:
    return sorted(piece.homes, key=lambda home: lo.areas[home].number)


def lies_in(lo: Lowering, piece: Atom, home: m.Container) -> Num:
    return piece.area.equals(lo.areas[home].number)


def viewers_of(lo: Lowering, piece: Atom) -> Num:
    """Return the seats that always see the place where a piece lies."""
    seats = num(0)
    for home in homes_of(lo, piece):
        seats = select(
            lies_in(lo, piece, home), lo.knowledge.viewers(home, piece.copy.within(0, home.copies - 1)), seats
        )
    return seats


def board_index(lo: Lowering, piece: Atom) -> Num:
    """Return the index of a piece's square if it is on a board, and NONE if not."""
    index = piece.index
    for home in homes_of(lo, piece):
        if isinstance(home, m.Stack):
            index = select(lies_in(lo, piece, home), NONE, index)
    return index


def piece_at(lo: Lowering, home: m.Stack | m.Board, copy: Num, index: Num) -> Atom:
    lo.knowledge.read_component(home, copy, shown(lo, home, copy, index))
    return located(lo, home, copy, cell(lo, home, copy, index), index)


def contents(lo: Lowering, component: m.Component, copy: Num) -> Value:
    """Return the value that a component's name has in a formula."""
    match component:
        case m.Die() | m.Variable() | m.Token():
            lo.knowledge.read_component(component, copy, shown(lo, component, copy))
            return unpacked(component.holds, cell(lo, component, copy))
        case m.Board():
            squares = constant(lo.b, List(Square(component)), [component.topology.squares], num(0), copy)
            assert isinstance(squares, Stream)
            return evolve(squares, container=(component, copy))
        case m.Pile() | m.Stack():
            walk = functools.partial(_walk, lo, component, copy)
            return Stream(
                walk,
                lo.areas[component].room,
                unique=lo.areas[component].alike == 1,
                length=functools.partial(size, lo, component, copy),
                distinct=functools.partial(walk, alike_once=True) if isinstance(component, m.Pile) else None,
                container=(component, copy),
            )
        case _:
            assert_never(component)


def _walk(lo: Lowering, heap: m.Heap, copy: Num, visit: Visit, alike_once: bool = False) -> None:
    """Visit the pieces of a heap: a stack's settled pieces from the bottom up, then the unordered pieces by kind."""
    b, area = lo.b, lo.areas[heap]
    _read_all(lo, heap, copy)
    if isinstance(heap, m.Stack):
        with b.count(size(lo, heap, copy), independent=True) as at:
            code = b.pin(cell(lo, heap, copy, at))
            with b.when(code.differs(SHUFFLED)):
                visit(located(lo, heap, copy, code.within(0, area.kinds - 1), at))
    if area.counts.size:
        with b.count(area.kinds, independent=True) as kind:
            many = count(lo, heap, copy, kind)
            with b.when(many.differs(0)) if alike_once or area.alike == 1 else b.count(many, independent=True):
                visit(located(lo, heap, copy, kind))


def _read_all(lo: Lowering, heap: m.Heap, copy: Num) -> None:
    """Note a read of a whole heap, which is known to its viewers and to the seats that know of every piece in it."""
    b = lo.b
    if heap.is_open or not lo.knowledge.is_watching:
        return lo.knowledge.read_component(heap, copy, num(0))
    knowing = b.variable(lo.everyone, 0, lo.everyone)
    if isinstance(heap, m.Stack):
        with b.count(size(lo, heap, copy)) as at:
            b.set(knowing, knowing & shown(lo, heap, copy, at))
    else:
        with b.count(lo.model.players) as seat, b.count(lo.areas[heap].kinds) as kind:
            missing = known_count(lo, heap, copy, seat, kind) < count(lo, heap, copy, kind)
            b.set(knowing, select(missing, knowing & (num(lo.everyone) - seat.bit()), knowing))
    lo.knowledge.read_component(heap, copy, knowing)


def pile_has(lo: Lowering, pile: m.Pile, copy: Num, code: Num) -> Num:
    _read_all(lo, pile, copy)
    return both(code.differs(NONE), count(lo, pile, copy, code.sure).differs(0))


def end_index(lo: Lowering, stack: m.Stack, copy: Num, top: bool) -> Num:
    return lo.b.pin((size(lo, stack, copy) - 1).maximum(num(0)) if top else 0)


def end_of(lo: Lowering, stack: m.Stack, copy: Num, top: bool) -> Atom:
    """Return the top or bottom piece of a stack, or `none` if the stack is empty."""
    piece = piece_at(lo, stack, copy, end_index(lo, stack, copy, top))
    code = lo.b.pin(piece.value)
    hint = "A shuffled piece is settled only when it is drawn or shown. Use `draw`, or `show` it first."
    lo.require(code.differs(SHUFFLED), f"that piece of {stack.name} is still shuffled", hint=hint)
    return evolve(piece, value=evolve(code, low=0))


def require_order(lo: Lowering, source: Stream) -> None:
    if not source.container:
        return
    stack, copy = source.container
    if isinstance(stack, m.Stack) and lo.areas[stack].shuffles:
        words = f"{stack.name} is shuffled, so it has no order yet"
        lo.require(counted(lo, stack, copy).equals(0), words, hint="Use `draw`.")
