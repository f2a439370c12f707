"""Compiles a `LaneTest` to a mask, with a bit for each lane that passes, and looks for lines in such a mask."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator

from attrs import evolve, frozen

from ....core import program as c
from ..expressions import UNSIGNED_DIVISIONS, Expressions
from ..ir import Function, Value
from .nodes import MARGIN, MOST_LANES, LaneTest, Lines
from .symbolic import children, depends_on, substituted

_VECTOR_LANES = 16


@frozen
class Mask:
    bits: str
    type: str  # an integer type, of some multiple of 64 bits


def mask_of(scalars: Expressions, test: LaneTest) -> Mask:
    f = scalars.f
    if test.is_unrolled:
        bits = "0"
        for lane in range(test.lanes):
            passes = scalars.truth(substituted(test.test, test.lane, lane))
            bits = f.op("or", bits, f.select(passes, 1 << lane, 0))
        return Mask(bits, "i64")
    masks = _Masks(scalars, test)
    every_lane = (1 << test.lanes) - 1
    return Mask(f.op("and", masks.of(test.test), every_lane, masks.type), masks.type)


@contextlib.contextmanager
def each_word(scalars: Expressions, test: LaneTest) -> Iterator[tuple[Value, Mask]]:
    """Yield the first lane of a mask, and that mask. For a wide test, write a loop that does so for every 64 lanes."""
    if not test.is_wide:
        yield 0, mask_of(scalars, test)
        return
    f = scalars.f
    with f.count((test.lanes + 63) // 64) as word:
        first = f.op("mul", word, 64)
        beyond = f.intrinsic("smax", "i64", f.op("sub", first, test.lanes - 64), 0)
        bits = _Masks(scalars, evolve(test, lanes=64), first).of(test.test)
        yield first, Mask(f.op("and", bits, f.op("lshr", -1, beyond)), "i64")


@contextlib.contextmanager
def each_lane(scalars: Expressions, test: LaneTest) -> Iterator[str]:
    """Write a loop over the lanes that pass the test, lowest first, and yield the lane."""
    f = scalars.f
    with each_word(scalars, test) as (first, mask):
        type = mask.type
        left, after = f.slot(type), f.label()
        f.put(left, mask.bits, type)
        top = f.begin()
        bits = f.get(left, type)
        f.jump_if(f.test("eq", bits, 0, type), after)
        f.put(left, f.op("and", bits, f.op("sub", bits, 1, type), type), type)  # clears the lowest set bit
        yield f.op("add", first, f.cast("trunc", f.intrinsic("cttz", type, bits, zero_is_defined=True), type, "i64"))
        f.jump(top)
        f.begin(after)


def bit_count(f: Function, mask: Mask) -> str:
    return f.cast("trunc", f.intrinsic("ctpop", mask.type, mask.bits), mask.type, "i64")


def nth_set_bit(f: Function, mask: Mask, skipped: Value) -> str:
    """Return the index of the set bit that has `skipped` set bits below it."""
    word, start = f.cast("trunc", mask.bits, mask.type, "i64"), "0"
    for first in range(64, int(mask.type[1:]), 64):
        here = f.intrinsic("ctpop", "i64", word)
        is_later = f.test("sge", skipped, here)
        is_later = f.op("and", is_later, f.test("eq", start, first - 64), "i1")
        following = f.cast("trunc", f.op("lshr", mask.bits, first, mask.type), mask.type, "i64")
        word, start = f.select(is_later, following, word), f.select(is_later, first, start)
        skipped = f.select(is_later, f.op("sub", skipped, here), skipped)
    if f.module.has_pdep:
        f.module.declare("i64 @llvm.x86.bmi.pdep.64(i64, i64)")
        word = f.value(f"call i64 @llvm.x86.bmi.pdep.64(i64 {f.op('shl', 1, skipped)}, i64 {word})")
    else:
        bits = f.slot()
        f.put(bits, word)
        with f.count(skipped):
            f.put(bits, f.op("and", f.get(bits), f.op("sub", f.get(bits), 1)))
        word = f.get(bits)
    return f.op("add", start, f.intrinsic("cttz", "i64", word, zero_is_defined=True))


def has_line(scalars: Expressions, test: LaneTest, lines: Lines) -> str:
    """Return whether all the lanes of some line pass the test.

    Lines of one shape are tested together. On a board 3 wide, every column has the shape {0, 3, 6}, and they start at
    lanes 0, 1 and 2. So `mask & mask >> 3 & mask >> 6 & 0b111` has a bit for each full column.

    A shape that is made of equal pairs is halved first. For {0, 1, 2, 3}, `pairs = mask & mask >> 1` leaves only the
    shape {0, 2} to be found in `pairs`.
    """
    f = scalars.f
    mask = mask_of(scalars, test)
    type = mask.type
    starts_by_shape: dict[frozenset[int], int] = {}
    for line in lines:
        shape = frozenset(lane - min(line) for lane in line)
        starts_by_shape[shape] = starts_by_shape.get(shape, 0) | (1 << min(line))
    found = "0"
    for shape, starts in starts_by_shape.items():
        bits, offsets = mask.bits, sorted(shape)
        while _is_equal_pairs(offsets):
            bits = f.op("and", bits, f.op("lshr", bits, offsets[1], type), type)
            offsets = offsets[::2]
        full = str(starts)
        for offset in offsets:
            full = f.op("and", full, f.op("lshr", bits, offset, type), type)
        found = f.op("or", found, full, type)
    return f.test("ne", found, 0, type)


def _is_equal_pairs(offsets: list[int]) -> bool:
    if len(offsets) % 2:
        return False
    gaps = {second - first for first, second in zip(offsets[::2], offsets[1::2], strict=True)}
    return len(gaps) == 1


@frozen
class _BoardComparison:
    """A comparison of `board[start + lane]` with a value that is the same in every lane."""

    board: c.Region
    start: int
    value: c.Expr


class _Masks:
    """Compiles the parts of one test to masks: from a board's bitboards where possible, and otherwise from vectors."""

    def __init__(self, scalars: Expressions, test: LaneTest, first: str | None = None) -> None:
        """`first` is the number of the first lane, if these lanes are one word of a wide test."""
        self.scalars, self.f, self.lanes, self.first = scalars, scalars.f, test.lanes, first
        self.type = f"i{(test.lanes + 63) // 64 * 64}"
        self.varies = depends_on(test.lane)
        self._done: dict[int, str] = {}
        self._bitboards_used: dict[int, bool] = {}

    def of(self, e: c.Expr) -> str:
        if id(e) not in self._done:
            self._done[id(e)] = self._of(e)
        return self._done[id(e)]

    def _of(self, e: c.Expr) -> str:
        f = self.f
        if not self.varies(e):
            return f.cast("sext", self.scalars.truth(e), "i1", self.type)
        if not self._uses_bitboards(e):
            return self._from_vectors(e)
        if isinstance(e, c.Select):
            condition, then, otherwise = map(self.of, children(e))
            return f.op("xor", otherwise, f.op("and", condition, f.op("xor", then, otherwise)))  # a select, bit by bit
        assert isinstance(e, c.Binary)
        comparison = self._board_comparison(e)
        if comparison is None:  # the only other expression that uses bitboards is a negation
            return f.op("xor", self.of(e.left), -1)
        bitboards = self.scalars.memory.bitboards_of(f, comparison.board)
        equal = f.op("lshr", bitboards.cells_with(self.scalars.number(comparison.value)), comparison.start)
        return equal if e.operator == "==" else f.op("xor", equal, -1)

    def _board_comparison(self, e: c.Expr) -> _BoardComparison | None:
        if not (isinstance(e, c.Binary) and e.operator in ("==", "!=")):
            return None
        for cells, value in ((e.left, e.right), (e.right, e.left)):
            match cells:
                case c.Load(board, c.Binary("+", int(start), _)) if self.varies(cells) and not self.varies(value):
                    if (
                        board in self.scalars.memory.bitboards
                        and 0 <= start < 64
                        and self.lanes <= 64
                        and not self.first
                    ):
                        return _BoardComparison(board, start, value)
        return None

    def _uses_bitboards(self, e: c.Expr) -> bool:
        """Whether the expression is a comparison that bitboards can make, or a negation or select around one."""
        if id(e) not in self._bitboards_used:
            is_negation = isinstance(e, c.Binary) and e.operator == "==" and e.right == 0
            if self._board_comparison(e):
                used = True
            elif is_negation or isinstance(e, c.Select):
                used = any(map(self._uses_bitboards, children(e)))
            else:
                used = False
            self._bitboards_used[id(e)] = used
        return self._bitboards_used[id(e)]

    def _from_vectors(self, e: c.Expr) -> str:
        f = self.f
        mask = "0"
        for first in range(0, self.lanes, _VECTOR_LANES):
            width = _VECTOR_LANES if self.lanes - first > _VECTOR_LANES // 2 else _VECTOR_LANES // 2
            vectors = _VectorExpressions(self.scalars, self.varies, range(first, first + width), self.first)
            packed = f.cast("bitcast", vectors.truth(e), vectors.truth_type, f"i{width}")
            bits = f.cast("zext", packed, f"i{width}", self.type)
            mask = f.op("or", mask, f.op("shl", bits, first, self.type), self.type)
        return mask


class _VectorExpressions(Expressions):
    """Compiles expressions for one vector of lanes. A part that is the same in every lane is left to `scalars`."""

    bits = 32

    def __init__(self, scalars: Expressions, varies: Callable[[c.Expr], bool], lanes: range, first: str | None) -> None:
        super().__init__(scalars.f, scalars.memory, scalars.slot)
        self.scalars, self.varies, self.lanes, self.first = scalars, varies, lanes, first
        self.type, self.truth_type = f"<{len(lanes)} x i32>", f"<{len(lanes)} x i1>"

    def _splat(self, value: str, type: str) -> str:
        """Return a vector with the value in every lane."""
        vector = f"<{len(self.lanes)} x {type}>"
        first = self.f.value(f"insertelement {vector} poison, {type} {value}, i32 0")
        return self.f.value(f"shufflevector {vector} {first}, {vector} poison, {self.type} zeroinitializer")

    def _truth(self, e: c.Expr) -> str:
        if isinstance(e, int):
            return f"splat (i1 {int(e != 0)})"
        return super()._truth(e) if self.varies(e) else self._splat(self.scalars.truth(e), "i1")

    def _number(self, e: c.Expr) -> Value:
        f = self.f
        if isinstance(e, int):
            return f"splat (i32 {ctypes.c_int32(e).value})"
        if not self.varies(e):
            return self._splat(f.cast("trunc", self.scalars.number(e), "i64", "i32"), "i32")
        if not isinstance(e, c.Load):
            return super()._number(e)
        is_table = e.region.lifetime is c.Lifetime.TABLE
        if isinstance(e.index, c.Binary):
            # Clamped like this, the load stays within the margins: the memory's, or those that are part of a table.
            low, high = (0, e.region.size - MARGIN) if is_table else (-MOST_LANES, e.region.size)
            start = f.op("add", self.scalars.number(e.index.left), self.first or 0)
            start = f.intrinsic("smax", "i64", f.intrinsic("smin", "i64", start, high), low)
        elif self.first:
            start = self.first  # a table is padded to a power of two, so its last word is whole
        else:
            contents = e.region.contents
            values = [contents[lane] if lane < len(contents) else 0 for lane in self.lanes]
            return "<" + ", ".join(f"i32 {value}" for value in values) + ">"
        pointer = f.at(self.memory.pointer(f, e.region), f.op("add", start, self.lanes[0]))
        return f.value(f"load {self.type}, ptr {pointer}, align 4{self.memory.alias_tag(f, e.region)}")

    def _division(self, operator: str, left: Value, right: Value) -> Value:
        """Compile a division. It needs no guard, since `lanes.py` allows only division by a positive constant."""
        return self.f.op(UNSIGNED_DIVISIONS[operator], left, right, self.type)
