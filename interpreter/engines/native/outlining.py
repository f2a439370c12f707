"""Compiles a large statement as a function of its own. Statements that compile to the same text share one function.

The lowering writes a rule out wherever it is used, and LLVM's time grows faster than a function's length. An outlined
function takes its caller's locals by value and its lists by pointer, so two copies of a rule come out the same even
though their variables differ. It returns a status, and leaves the locals that it has set in `%results`.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from ...core import program as c
from .ir import Function
from .vectors.extents import Extents
from .vectors.nodes import MaskedLoop, flattened

FIRST_EXIT = 16  # a function returns 0, a `Status`, or this plus the index in `exits` of the block that it leaves
_SMALLEST = 16  # the fewest statements that are worth a call


@frozen
class Outlined:
    """What a caller needs to know of an outlined function."""

    name: str
    inputs: Sequence[c.Var]
    lists: Sequence[c.Region]
    outputs: Sequence[c.Var]
    exits: Sequence[c.Block]
    has_registers: bool


class Outliner:
    """Decides which statements of one body to outline, and remembers the functions that were made for them."""

    def __init__(self, body: c.Body) -> None:
        self.extents = Extents(body)
        self.known: dict[c.Stmt, Outlined] = {}

    def is_worth_a_call(self, s: c.Stmt) -> bool:
        if not isinstance(s, c.For | c.Block | MaskedLoop) or self.extents.size(s) < _SMALLEST:
            return False
        return s in self.known or not any(isinstance(each, c.Pause | c.Call | c.Yield) for each in flattened([s]))


def parameters(f: Function, inputs: int, has_registers: bool) -> str:
    pointers = ["%m", *(["%r"] if has_registers else []), "%results", *f.lists.values()]
    return ", ".join([*(f"ptr noalias {each}" for each in pointers), *(f"i64 %in{at}" for at in range(inputs))])
