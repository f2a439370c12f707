"""Estimates what core code costs to run, for the limit on work between two moves.

The unit is about one operation. Anything that takes memory costs more, so the same limit bounds memory too: it allows
at most a million events, and 20 million characters of text or fields of options.
"""

from __future__ import annotations

from gdl import limits

from . import program as c

EVENT = 100
STEP = 2  # the least that a round of a loop with a `Tick` costs
TURN = 200  # the cost of passing a pause at which nobody has anything to decide
LAST_TURN = 10_000  # with less work left than this, the error blames the turns and not the next small loop
KEPT = 5  # the cost of keeping one character of text, or one field of an option
SLOTS_PER_UNIT = 8  # how many slots can be filled or copied together for one unit
_SMALL_BRANCH = 40  # a branch that costs no more than this is charged whether or not it runs

Meter = list[int]  # its one item is the work that is left; generated code changes it in place


def meter() -> Meter:
    return [limits.WORK]


class Costs:
    def __init__(self, program: c.Program) -> None:
        self._program = program
        self._known: dict[c.Stmt, int] = {}

    def of(self, body: c.Body) -> int:
        """Return the cost of running the body once, without its loops and large branches, which are charged apart."""
        for statement in body:
            if statement not in self._known:
                self._known[statement] = 1 + sum(map(_size, c.operands(statement))) + self._extra(statement)
        return sum(self._known[statement] for statement in body)

    def pays_for_itself(self, branch: c.Body) -> bool:
        return self.of(branch) > _SMALL_BRANCH

    def _extra(self, s: c.Stmt) -> int:
        match s:
            case c.Emit():
                return EVENT + KEPT * self._program.text_lengths.get(s.meaning, 0)
            case c.Yield():
                return KEPT * s.width
            case c.Fill():
                return s.count // SLOTS_PER_UNIT
            case c.Forget():
                return s.region.size // SLOTS_PER_UNIT
            case c.Pause():
                return EVENT + (self._program.frame + sum(region.size for region in s.stale)) // SLOTS_PER_UNIT
            case c.If():
                return max(0 if self.pays_for_itself(side) else self.of(side) for side in (s.then, s.otherwise))
            case c.Block() if not s.repeats:
                return self.of(s.body)
        return 0


def _size(expr: c.Expr) -> int:
    match expr:
        case c.Load():
            return 1 + _size(expr.index)
        case c.Binary():
            return 1 + _size(expr.left) + _size(expr.right)
        case c.Select():
            return 1 + _size(expr.condition) + max(_size(expr.then), _size(expr.otherwise))
    return 0
