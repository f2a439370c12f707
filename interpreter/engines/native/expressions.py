"""Compiles expressions, without branches: both sides of a `Select` are worked out, so none may trap."""

from __future__ import annotations

from collections.abc import Callable

from ...core import program as c
from .guards import assuming, mentioning, parts
from .ir import Function, Value
from .memory import Memory
from .nodes import MOST_LANES, Sieve

_PLAIN = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or"}
_RELATIONS = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle"}
_SHIFTS = {"<<": "shl", ">>": "ashr"}
_DIVISIONS = {"/": "udiv", "%": "urem"}
_WIDTH = 16  # lanes in one vector


class Expressions:
    """For one moment in the code: a part that appears twice is worked out once."""

    type, bits, truths = "i64", 64, "i1"

    def __init__(self, f: Function, memory: Memory, slot: Callable[[c.Var], str]) -> None:
        self.f, self.memory, self.slot = f, memory, slot
        self._done: dict[tuple[int, bool], tuple[c.Expr, Value]] = {}

    def number(self, e: c.Expr) -> Value:
        if (id(e), False) not in self._done:
            self._done[id(e), False] = e, self._number(e)
        return self._done[id(e), False][1]

    def truth(self, e: c.Expr) -> str:
        if (id(e), True) not in self._done:
            self._done[id(e), True] = e, self._truth(e)
        return str(self._done[id(e), True][1])

    def _truth(self, e: c.Expr) -> str:
        f, bit = self.f, self.truths
        match e:
            case c.Binary("==" | "!=", c.Load(board, index), value) if board in self.memory.planes and bit == "i1":
                holding = self.memory.planes_of(f, board).holding(self.number(value))
                there = f.op("and", self._binary(">>", holding, self.number(index)), 1)
                return f.test("ne" if e.operator == "==" else "eq", there)
            case c.Binary(operator="==", right=0):
                return f.op("xor", self.truth(e.left), self.truth(1), bit)
            case c.Binary() if e.operator in _RELATIONS:
                return f.test(_RELATIONS[e.operator], self.number(e.left), self.number(e.right), self.type)
            case c.Select():
                condition, then, otherwise = map(self.truth, (e.condition, e.then, e.otherwise))
                return f.value(f"select {bit} {condition}, {bit} {then}, {bit} {otherwise}")
        return f.test("ne", self.number(e), self.number(0), self.type)

    def _number(self, e: c.Expr) -> Value:
        f = self.f
        match e:
            case c.Var():
                return f.get(self.slot(e))
            case c.Load():
                return self.memory.load(f, e.region, self.number(e.index))
            case c.Select():
                condition, then, otherwise = self.truth(e.condition), self.number(e.then), self.number(e.otherwise)
                return f.value(f"select {self.truths} {condition}, {self.type} {then}, {self.type} {otherwise}")
            case c.Binary() if e.operator in _RELATIONS:
                return f.cast("zext", self.truth(e), self.truths, self.type)
            case c.Binary():
                return self._binary(e.operator, self.number(e.left), self.number(e.right))
        return int(e)

    def _binary(self, operator: str, left: Value, right: Value) -> Value:
        f = self.f
        if operator in _PLAIN:
            return f.op(_PLAIN[operator], left, right, self.type)
        if operator in _SHIFTS:
            return f.op(_SHIFTS[operator], left, f.op("and", right, self.number(self.bits - 1), self.type), self.type)
        if operator in ("min", "max"):
            return f.intrinsic(f"s{operator}", self.type, left, right)
        return self._division(operator, left, right)

    def _division(self, operator: str, left: Value, right: Value) -> Value:
        """Every number that is divided fits 32 bits."""
        f = self.f
        left, right = (f.cast("trunc", each, "i64", "i32") for each in (left, right))
        if operator in _DIVISIONS:
            return f.cast(
                "zext", f.op(_DIVISIONS[operator], left, f.intrinsic("umax", "i32", right, 1), "i32"), "i32", "i64"
            )
        left, right = (f.cast("sext", each, "i32", "i64") for each in (left, right))
        right = f.select(f.test("eq", right), 1, right)
        rest = f.op("srem", left, right)
        too_high = f.op("and", f.test("ne", rest), f.test("slt", f.op("xor", rest, right)), "i1")
        if operator == "floor%":
            return f.op("add", rest, f.select(too_high, right, 0))
        return f.op("sub", f.op("sdiv", left, right), f.select(too_high, 1, 0))

    def mask(self, sieve: Sieve) -> tuple[str, str]:
        """A bit for each lane that passes, and the integer type that holds them."""
        if sieve.is_scattered:
            bits = "0"
            for lane in range(sieve.lanes):
                test = assuming(sieve.test, sieve.lane, lane)
                bits = self.f.op("or", bits, self.f.select(self.truth(test), 1 << lane, 0))
            return bits, "i64"
        masks = _Masks(self, sieve)
        return self.f.op("and", masks.of(sieve.test), (1 << sieve.lanes) - 1, masks.type), masks.type

    def has_line(self, sieve: Sieve, lines: tuple[tuple[int, ...], ...]) -> str:
        """Lines of one shape are all tested together, by shifting the mask onto their first lanes, pairs first."""
        f, (mask, type), found = self.f, self.mask(sieve), "0"
        starts: dict[frozenset[int], int] = {}
        for line in lines:
            shape = frozenset(lane - min(line) for lane in line)
            starts[shape] = starts.get(shape, 0) | 1 << min(line)
        for shape, places in starts.items():
            whole, offsets = mask, sorted(shape)
            while len(offsets) % 2 == 0 and len({b - a for a, b in zip(offsets[::2], offsets[1::2], strict=True)}) == 1:
                whole, offsets = f.op("and", whole, f.op("lshr", whole, offsets[1], type), type), offsets[::2]
            starting = str(places)
            for offset in offsets:
                starting = f.op("and", starting, f.op("lshr", whole, offset, type), type)
            found = f.op("or", found, starting, type)
        return f.test("ne", found, 0, type)


class _Masks:
    """Tests on a sieve's lanes, as bits: from a board's planes where they tell, and elsewhere from vectors."""

    def __init__(self, scalars: Expressions, sieve: Sieve) -> None:
        self.scalars, self.f, self.lanes = scalars, scalars.f, sieve.lanes
        self.type, self.varies = f"i{-(-sieve.lanes // 64) * 64}", mentioning(sieve.lane)
        self._done: dict[int, str] = {}
        self._planar: dict[int, bool] = {}

    def of(self, e: c.Expr) -> str:
        if id(e) not in self._done:
            self._done[id(e)] = self._of(e)
        return self._done[id(e)]

    def _of(self, e: c.Expr) -> str:
        f, type = self.f, self.type
        if not self.varies(e):
            return f.cast("sext", self.scalars.truth(e), "i1", type)
        if not self._has_planes(e):
            return self._from_vectors(e)
        if isinstance(e, c.Select):
            condition, then, otherwise = map(self.of, parts(e))
            return f.op("xor", otherwise, f.op("and", condition, f.op("xor", then, otherwise)))
        assert isinstance(e, c.Binary)
        if not (found := self._comparison(e)):
            return f.op("xor", self.of(e.left), -1)
        board, start, value = found
        bits = f.op("lshr", self.scalars.memory.planes_of(f, board).holding(self.scalars.number(value)), start)
        return bits if e.operator == "==" else f.op("xor", bits, -1)

    def _comparison(self, e: c.Binary) -> tuple[c.Region, int, c.Expr] | None:
        """If it compares a board's cells with one value: the board, the first lane's cell, and the value."""
        for cells, value in ((e.left, e.right), (e.right, e.left)) if e.operator in ("==", "!=") else ():
            match cells:
                case c.Load(board, c.Binary("+", int(start), _)) if self.varies(cells) and not self.varies(value):
                    if board in self.scalars.memory.planes and 0 <= start < 64 and self.lanes <= 64:
                        return board, start, value
        return None

    def _has_planes(self, e: c.Expr) -> bool:
        if id(e) not in self._planar:
            is_logic = isinstance(e, c.Select) or isinstance(e, c.Binary) and (e.operator, e.right) == ("==", 0)
            compares = isinstance(e, c.Binary) and bool(self._comparison(e))
            self._planar[id(e)] = compares or is_logic and any(map(self._has_planes, parts(e)))
        return self._planar[id(e)]

    def _from_vectors(self, e: c.Expr) -> str:
        f, type, mask = self.f, self.type, "0"
        for first in range(0, self.lanes, _WIDTH):
            width = _WIDTH if self.lanes - first > _WIDTH // 2 else _WIDTH // 2
            lanes = _Lanes(self.scalars, self.varies, range(first, first + width))
            bits = f.cast("zext", f.cast("bitcast", lanes.truth(e), lanes.truths, f"i{width}"), f"i{width}", type)
            mask = f.op("or", mask, f.op("shl", bits, first, type), type)
        return mask


class _Lanes(Expressions):
    """The same, on a vector of some of a sieve's lanes."""

    bits = 32

    def __init__(self, scalars: Expressions, varies: Callable[[c.Expr], bool], lanes: range) -> None:
        super().__init__(scalars.f, scalars.memory, scalars.slot)
        self.scalars, self.varies, self.lanes = scalars, varies, lanes
        self.type, self.truths = f"<{len(lanes)} x i32>", f"<{len(lanes)} x i1>"

    def _spread(self, value: str, type: str) -> str:
        vector = f"<{len(self.lanes)} x {type}>"
        first = self.f.value(f"insertelement {vector} poison, {type} {value}, i32 0")
        return self.f.value(f"shufflevector {vector} {first}, {vector} poison, {self.type} zeroinitializer")

    def _truth(self, e: c.Expr) -> str:
        return super()._truth(e) if self.varies(e) else self._spread(self.scalars.truth(e), "i1")

    def _number(self, e: c.Expr) -> Value:
        f = self.f
        if not self.varies(e):
            return self._spread(f.cast("trunc", self.scalars.number(e), "i64", "i32"), "i32")
        if not isinstance(e, c.Load):
            return super()._number(e)
        if e.region.lifetime is c.Lifetime.TABLE:
            values = e.region.contents
            return f"<{', '.join(f'i32 {values[lane] if lane < len(values) else 0}' for lane in self.lanes)}>"
        assert isinstance(e.index, c.Binary)
        start = f.intrinsic(
            "smax", "i64", f.intrinsic("smin", "i64", self.scalars.number(e.index.left), e.region.size), -MOST_LANES
        )
        pointer = f.at(self.memory.pointer(f, e.region), f.op("add", start, self.lanes[0]))
        return f.value(f"load {self.type}, ptr {pointer}, align 4{self.memory.apart(e.region)}")

    def _division(self, operator: str, left: Value, right: Value) -> Value:
        return self.f.op(_DIVISIONS[operator], left, right, self.type)
