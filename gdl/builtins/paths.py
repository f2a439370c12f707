"""Searches of a board along any rule, as in `distance(start, goals, exits)`.

The checker writes the rule as two last arguments: the board's squares, and for each of those the squares one step on.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..model.builtin import Builtin, Expect, Form, NoValue, Parameter, Role
from ..model.topology import Squares
from ..model.types import NONE, NUMBER, List, Square, Type, board_of

Types = Sequence[Type]
_MOST_TRIES = 100_000  # for `longest_path` before play
_RULE = Parameter("board"), Parameter("rule")


def _distances(starts: Squares, squares: Squares, steps: Sequence[Squares]) -> dict[int, int]:
    """Returns the fewest steps to each square that can be reached, in breadth-first order."""
    onward, found = dict(zip(squares, steps, strict=True)), dict.fromkeys(starts, 0)
    queue = list(found)
    for square in queue:
        if square not in onward:
            raise NoValue
        for reached in (each for each in onward[square] if each not in found):
            found[reached] = found[square] + 1
            queue.append(reached)
    return found


def _distance(_: Types, starts: Squares, goals: Squares, squares: Squares, steps: Sequence[Squares]) -> int:
    return next((far for square, far in _distances(starts, squares, steps).items() if square in goals), NONE)


def _longest_path(_: Types, through: Squares, squares: Squares, steps: Sequence[Squares]) -> int:
    onward: Mapping[int, Squares] = dict(zip(squares, steps, strict=True))
    pending, longest = [(square, frozenset[frozenset[int]]()) for square in squares], 0
    for _try in range(_MOST_TRIES):
        if not pending:
            return longest
        here, used = pending.pop()
        longest = max(longest, len(used))
        if here in through or not used:
            links = ((there, frozenset((here, there))) for there in onward[here])
            pending += ((there, used | {link}) for there, link in links if link not in used)
    raise NoValue("has too many paths to work out before play")


REACHED = Builtin(
    "connected",
    Form.SYNTAX,
    (Parameter("squares", Expect.SQUARES, Role.SOURCE), *_RULE),
    lambda types: List(Square(board_of(types[0]))),
    lambda _, *args: tuple(_distances(*args)),
)
DISTANCE = Builtin(
    "distance", Form.SYNTAX, (Parameter("start"), Parameter("goal"), *_RULE), lambda _: NUMBER, _distance
)
LONGEST_PATH = Builtin("longest_path", Form.SYNTAX, (Parameter("through"), *_RULE), lambda _: NUMBER, _longest_path)
SEARCHES = {each.name: each for each in (REACHED, DISTANCE, LONGEST_PATH)}
