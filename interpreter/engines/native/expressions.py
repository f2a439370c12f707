"""Compiles expressions, without branches: both sides of a `Select` are worked out, so none may trap."""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from ...core import program as c
from .ir import Function, Value
from .memory import Memory

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "wide%": "urem"}
_RELATIONS = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle"}
_SHIFTS = {"<<": "shl", ">>": "ashr"}
UNSIGNED_DIVISIONS = {"/": "udiv", "%": "urem"}


class Expressions:
    """Compiles expressions, computing each shared part once. A store outdates its cache, so then make a new one."""

    type = "i64"
    truth_type = "i1"
    bits = 64

    def __init__(self, f: Function, memory: Memory, slot: Callable[[c.Var], str]) -> None:
        self.f, self.memory, self.slot = f, memory, slot
        # The caches are keyed by id. Holding each expression keeps its id from being used again.
        self._numbers: dict[int, tuple[c.Expr, Value]] = {}
        self._truths: dict[int, tuple[c.Expr, str]] = {}

    def number(self, e: c.Expr) -> Value:
        if id(e) not in self._numbers:
            self._numbers[id(e)] = e, self._number(e)
        return self._numbers[id(e)][1]

    def truth(self, e: c.Expr) -> str:
        """Return whether the expression is nonzero, as a value of `truth_type`."""
        if id(e) not in self._truths:
            self._truths[id(e)] = e, self._truth(e)
        return self._truths[id(e)][1]

    def _truth(self, e: c.Expr) -> str:
        f, bit = self.f, self.truth_type
        is_scalar = bit == "i1"
        match e:
            case c.Binary("==" | "!=", c.Load(board, index), value) if is_scalar and board in self.memory.bitboards:
                cells = self.memory.bitboards_of(f, board).cells_with(self.number(value))
                is_there = f.op("and", self._binary(">>", cells, self.number(index)), 1)
                return f.test("ne" if e.operator == "==" else "eq", is_there)
            case c.Binary(operator="==", right=0):
                return f.op("xor", self.truth(e.left), self.truth(1), bit)
            case c.Binary() if e.operator in _RELATIONS:
                return f.test(_RELATIONS[e.operator], self.number(e.left), self.number(e.right), self.type)
            case c.Select():
                condition, then, otherwise = map(self.truth, (e.condition, e.then, e.otherwise))
                return f.value(f"select {bit} {condition}, {bit} {then}, {bit} {otherwise}")
            case int() if is_scalar:
                return "true" if e else "false"
            case _:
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
                return f.value(f"select {self.truth_type} {condition}, {self.type} {then}, {self.type} {otherwise}")
            case c.Binary() if e.operator in _RELATIONS:
                return f.cast("zext", self.truth(e), self.truth_type, self.type)
            case c.Binary():
                return self._binary(e.operator, self.number(e.left), self.number(e.right))
            case int():
                return int(e)  # a bool is an int too
            case _:
                assert_never(e)

    def _binary(self, operator: str, left: Value, right: Value) -> Value:
        f = self.f
        if operator in _ARITHMETIC:
            return f.op(_ARITHMETIC[operator], left, right, self.type)
        if operator in _SHIFTS:
            return f.op(_SHIFTS[operator], left, f.op("and", right, self.number(self.bits - 1), self.type), self.type)
        if operator in ("min", "max"):
            return f.intrinsic(f"s{operator}", self.type, left, right)
        return self._division(operator, left, right)

    def _division(self, operator: str, left: Value, right: Value) -> Value:
        """Compile a division or remainder of 32-bit numbers. A divisor of 0 becomes 1, as that result is never used."""
        f = self.f
        left, right = (f.cast("trunc", each, "i64", "i32") for each in (left, right))
        if operator in UNSIGNED_DIVISIONS:
            divisor = f.intrinsic("umax", "i32", right, 1)
            return f.cast("zext", f.op(UNSIGNED_DIVISIONS[operator], left, divisor, "i32"), "i32", "i64")
        left, right = (f.cast("sext", each, "i32", "i64") for each in (left, right))
        right = f.select(f.test("eq", right), 1, right)
        remainder = f.op("srem", left, right)
        # The processor rounds toward 0, which is up when the remainder and the divisor differ in sign.
        was_rounded_up = f.op("and", f.test("ne", remainder), f.test("slt", f.op("xor", remainder, right)), "i1")
        if operator == "floor%":
            return f.op("add", remainder, f.select(was_rounded_up, right, 0))
        return f.op("sub", f.op("sdiv", left, right), f.select(was_rounded_up, 1, 0))
