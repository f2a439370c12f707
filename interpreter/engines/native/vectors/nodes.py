"""The statements that `vectorizing` adds to the core. Each tests many rounds of a loop at once, one to a lane."""

from __future__ import annotations

from attrs import define, frozen

from ....core import program as c

MOST_LANES = 256  # in one mask; a wider test is made a word of 64 lanes at a time
MARGIN = 2 * MOST_LANES  # spare slots around the memory, so that a vector load may read past a region's ends
LANE = c.Var(-3)  # the lane of every test that is made on vectors
Lines = tuple[tuple[int, ...], ...]  # each line is the lanes of its squares


@frozen(eq=False)
class LaneTest:
    """A test that is made for each value of `lane` below `lanes`. The result is a mask, with a bit for each.

    So that it can be run on vectors, `lane` appears only as the whole index of a constant region, or as the right
    side of the `+` that is another region's index. If it `is_unrolled`, the test can have any form: it is written
    out once for each lane, with no branch.
    """

    lane: c.Var
    lanes: int
    test: c.Expr
    is_unrolled: bool = False
    has_search: bool = False  # it stands for an inner loop too, so one round by itself is slow to test

    @property
    def is_wide(self) -> bool:
        return self.lanes > MOST_LANES


@define(eq=False)
class MaskedLoop(c.Stmt):
    """Runs only those rounds of a loop that pass the test. The others would do nothing."""

    loop: c.For
    test: LaneTest


@define(eq=False)
class CountLanes(c.Stmt):
    """Sets `var` to how many lanes pass the test."""

    var: c.Var
    test: LaneTest


@define(eq=False)
class AnyLine(c.Stmt):
    """Sets `var` to whether there is a line whose lanes all pass the test."""

    var: c.Var
    test: LaneTest
    lines: Lines


def unmasked(statement: c.Stmt) -> c.Stmt:
    """Return the loop inside a `MaskedLoop`, or any other statement unchanged."""
    return statement.loop if isinstance(statement, MaskedLoop) else statement


def flattened(body: c.Body) -> list[c.Stmt]:
    """Return every statement that `walk` yields, and also those inside each `MaskedLoop`."""
    found: list[c.Stmt] = []
    for statement in c.walk(body):
        found.append(statement)
        if isinstance(statement, MaskedLoop):
            found += flattened(statement.loop.body)
    return found
