"""The statements that `tuning` adds to the core. Each tests many rounds of a loop at once, one to a lane.

In a `Sieve`'s test, the lane appears only as a table's whole index, or added last to another region's index.
"""

from __future__ import annotations

from attrs import define, frozen

from ...core import program as c

MOST_LANES = 256


@frozen(eq=False)
class Sieve:
    lane: c.Var
    lanes: int
    test: c.Expr
    is_scattered: bool = False  # its test can have any form, and is worked out lane by lane, but with no branch


@define(eq=False)
class Each(c.Stmt):
    """A loop, but for the rounds that fail the sieve, which would do nothing."""

    loop: c.For
    sieve: Sieve


@define(eq=False)
class Tally(c.Stmt):
    """Sets `var` to how many lanes pass the sieve; or with `lines`, to whether all the lanes of some line do."""

    var: c.Var
    sieve: Sieve
    lines: tuple[tuple[int, ...], ...] = ()


def flattened(body: c.Body) -> list[c.Stmt]:
    """As `walk`, and through each `Each` too."""
    found: list[c.Stmt] = []
    for statement in c.walk(body):
        found += [statement, *flattened(statement.loop.body)] if isinstance(statement, Each) else [statement]
    return found
