"""Numbers, truths and comparisons."""

from __future__ import annotations

from typing import assert_never

from ..keywords import Operator
from ..model.builtin import Builtin, Expect, Form, Parameter
from ..model.types import NUMBER, TRUTH

_NUMBER = Parameter("number", Expect.NUMBER)
_PAIR = Parameter("left"), Parameter("right")

ABS = Builtin("abs", Form.FUNCTION, (_NUMBER,), lambda _: NUMBER, lambda _, number: abs(number))
REMAINDER = Builtin(
    "remainder",
    Form.FUNCTION,
    (_NUMBER, Parameter("divisor", Expect.NUMBER)),
    lambda _: NUMBER,
    lambda _, number, divisor: number % divisor,
)
NOT = Builtin("not", Form.SYNTAX, (Parameter("truth"),), lambda _: TRUTH, lambda _, truth: not truth)
IS = Builtin("is", Form.SYNTAX, _PAIR, lambda _: TRUTH, lambda _, left, right: left == right, takes_none=True)
LESS = Builtin("<", Form.SYNTAX, _PAIR, lambda _: TRUTH, lambda _, left, right: left < right)
AT_MOST = Builtin("<=", Form.SYNTAX, _PAIR, lambda _: TRUTH, lambda _, left, right: left <= right)


def calculate(operator: Operator, left: int, right: int) -> int:
    match operator:
        case Operator.PLUS:
            return left + right
        case Operator.MINUS:
            return left - right
        case Operator.TIMES:
            return left * right
        case Operator.DIVIDE:
            return left // right
        case _:
            assert_never(operator)
