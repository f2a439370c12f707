"""Tracks the range of each core expression, in order to fold constants and leave out most run-time checks."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from gdl.model.types import NONE

from ..core import program as c


@frozen(eq=False)
class Num:
    """A core expression whose value is between `low` and `high`, or may also be NONE if `maybe` is set.

    Arithmetic is done only on values that cannot be NONE.
    """

    expr: c.Expr
    low: int
    high: int
    maybe: bool = False
    size: int = 1  # the number of nodes in the expression

    @property
    def fixed(self) -> int | None:
        return self.expr if isinstance(self.expr, int) else None

    def within(self, low: int, high: int) -> Num:
        """Return the value with its range narrowed. The caller must know that it is in this range and is not NONE."""
        low = min(max(low, self.low), high)
        if self.fixed is not None:
            return num(min(max(self.fixed, low), high))
        return Num(self.expr, low, max(low, min(high, self.high)), False, self.size)

    @property
    def sure(self) -> Num:
        """Return the value marked as never NONE. The caller must know that this is so."""
        return self.within(self.low, max(self.low, self.high))

    def _with(self, operator: str, other: Num, low: int, high: int) -> Num:
        if low == high:
            return num(low)
        return Num(c.Binary(operator, self.expr, other.expr), low, high, False, self.size + other.size + 1)

    def __add__(self, other: Num | int) -> Num:
        other = num(other)
        if other.fixed == 0 or self.fixed == 0:
            return self if other.fixed == 0 else other
        if self.fixed is not None and other.fixed is None:
            return other + self
        match self.expr, other.fixed:
            case c.Binary("+", inner, int(offset)), int(more):
                expr = c.Binary("+", inner, offset + more) if offset + more else inner
                return Num(expr, self.low + more, self.high + more, False, self.size)
        return self._with("+", other, self.low + other.low, self.high + other.high)

    def __sub__(self, other: Num | int) -> Num:
        other = num(other)
        if other.fixed is not None:
            return self + -other.fixed
        return self._with("-", other, self.low - other.high, self.high - other.low)

    def __mul__(self, other: Num | int) -> Num:
        other = num(other)
        if other.fixed == 1 or self.fixed == 1:
            return self if other.fixed == 1 else other
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return self._with("*", other, min(corners), max(corners))

    def __floordiv__(self, other: Num | int) -> Num:
        other = num(other)
        if other.fixed == 1:
            return self
        if other.low > 0:
            corners = [a // b for a in (self.low, self.high) for b in (other.low, other.high)]
            return self._with("/" if self.low >= 0 else "floor/", other, min(corners), max(corners))
        most = max(abs(self.low), abs(self.high))
        return self._with("floor/", other, -most, most)

    def __mod__(self, other: Num | int) -> Num:
        other = num(other)
        if self.fixed is not None and other.fixed:
            return num(self.fixed % other.fixed)
        if 0 <= self.low <= self.high < other.low:
            return self
        operator = "%" if self.low >= 0 and other.low > 0 else "floor%"
        return self._with(operator, other, min(0, other.low + 1), max(0, other.high - 1))

    def __and__(self, other: Num | int) -> Num:
        other = num(other)
        if self.fixed is not None and other.fixed is not None:
            return num(self.fixed & other.fixed)
        return self._with("&", other, 0, min(self.high, other.high))

    def __or__(self, other: Num | int) -> Num:
        other = num(other)
        if self.fixed is not None and other.fixed is not None:
            return num(self.fixed | other.fixed)
        if self.fixed == 0 or other.fixed == 0:
            return other if self.fixed == 0 else self
        return self._with("|", other, 0, (1 << max(self.high, other.high).bit_length()) - 1)

    def bit(self) -> Num:
        """Return the set, as a mask, that holds only this seat or square."""
        if self.low == self.high:
            return num(1 << self.low)
        return Num(c.Binary("<<", 1, self.expr), 1 << self.low, 1 << self.high, False, self.size + 2)

    def has(self, member: Num | int) -> Num:
        member = num(member)
        return self._with(">>", member, self.low >> member.high, self.high >> member.low) & 1

    def equals(self, other: Num | int) -> Num:
        other = num(other)
        if (self.fixed is not None and other.fixed is not None) or self.expr == other.expr:
            return num(self.expr == other.expr)
        apart = max(self.low, other.low) > min(self.high, other.high) and not (self.maybe and other.maybe)
        return num(0) if apart else self._with("==", other, 0, 1)

    def differs(self, other: Num | int) -> Num:
        return ~self.equals(other)

    def __lt__(self, other: Num | int) -> Num:
        other = num(other)
        return self._with("<", other, int(self.high < other.low), int(self.low < other.high))

    def __le__(self, other: Num | int) -> Num:
        other = num(other)
        return self._with("<=", other, int(self.high <= other.low), int(self.low <= other.high))

    def between(self, low: Num | int, high: Num | int) -> Num:
        return both(num(low) <= self, self <= high)

    def __invert__(self) -> Num:
        """Return the logical negation."""
        match self.expr:
            case c.Binary("==" | "!=" as operator, left, right):
                return Num(c.Binary("!=" if operator == "==" else "==", left, right), 0, 1, False, self.size)
            case c.Binary("<" | "<=" as operator, left, right):
                return Num(c.Binary("<=" if operator == "<" else "<", right, left), 0, 1, False, self.size)
        return self.equals(0)

    def minimum(self, other: Num) -> Num:
        return self._with("min", other, min(self.low, other.low), min(self.high, other.high))

    def maximum(self, other: Num) -> Num:
        return self._with("max", other, max(self.low, other.low), max(self.high, other.high))

    def __bool__(self) -> bool:
        raise TypeError("a Num is only known at run time")


def num(value: Num | int) -> Num:
    if isinstance(value, Num):
        return value
    return Num(NONE, 0, -1, True) if value == NONE else Num(int(value), int(value), int(value))


def spanning(expr: c.Expr, values: Sequence[Num], size: int = 1) -> Num:
    """Return the expression with a range that covers all of these values."""
    ranged = [value for value in values if value.low <= value.high]
    low, high = min((each.low for each in ranged), default=0), max((each.high for each in ranged), default=-1)
    return Num(expr, low, high, any(value.maybe for value in values), size)


def select(condition: Num, then: Num | int, otherwise: Num | int) -> Num:
    then, otherwise = num(then), num(otherwise)
    if condition.fixed is not None:
        return then if condition.fixed else otherwise
    if then.expr == otherwise.expr:
        return spanning(then.expr, (then, otherwise), then.size)
    if (then.fixed, otherwise.fixed) == (1, 0) and condition.low >= 0 and condition.high <= 1:
        return condition
    size = condition.size + then.size + otherwise.size + 1
    return spanning(c.Select(condition.expr, then.expr, otherwise.expr), (then, otherwise), size)


def both(left: Num, right: Num) -> Num:
    return select(left, right, 0)


def either(left: Num, right: Num) -> Num:
    return left if right.fixed == 0 else select(left, 1, right)
