"""Builds and rewrites core expressions, folding what is constant.

Substitution makes expressions that share their parts many times over. So they are walked by identity, each part
once; comparing or hashing them would take exponential time.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from ....core import program as c

UNKNOWN = c.Var(-1)  # stands for whatever cannot be worked out before a loop starts


def both(left: c.Expr, right: c.Expr) -> c.Expr:
    return left if right == 1 else select(left, right, 0)


def either(left: c.Expr, right: c.Expr) -> c.Expr:
    return left if right == 0 else select(left, 1, right)


def select(condition: c.Expr, then: c.Expr, otherwise: c.Expr) -> c.Expr:
    if isinstance(condition, int):
        return then if condition else otherwise
    return then if then is otherwise else c.Select(condition, then, otherwise)


def negated(test: c.Expr) -> c.Expr:
    return int(not test) if isinstance(test, int) else c.Binary("==", test, 0)


def children(e: c.Expr) -> tuple[c.Expr, ...]:
    match e:
        case c.Load():
            return (e.index,)
        case c.Binary():
            return e.left, e.right
        case c.Select():
            return e.condition, e.then, e.otherwise
        case c.Var() | int():
            return ()
        case _:
            assert_never(e)


def rewritten(root: c.Expr, rule: Callable[[c.Expr], c.Expr | None]) -> c.Expr:
    """Rewrite an expression from the top down. `rule` returns a part's replacement, or None to visit its children."""
    done: dict[int, c.Expr] = {}

    def visit(e: c.Expr) -> c.Expr:
        if id(e) not in done:
            replacement = rule(e)
            done[id(e)] = rebuilt(e) if replacement is None else replacement
        return done[id(e)]

    def rebuilt(e: c.Expr) -> c.Expr:
        match e:
            case c.Load():
                return c.Load(e.region, visit(e.index))
            case c.Binary(operator="==", right=0):
                return negated(visit(e.left))
            case c.Binary():
                return c.Binary(e.operator, visit(e.left), visit(e.right))
            case c.Select():
                return select(visit(e.condition), visit(e.then), visit(e.otherwise))
            case c.Var() | int():
                return e
            case _:
                assert_never(e)

    return visit(root)


def substituted(root: c.Expr, var: c.Var, value: int) -> c.Expr:
    return rewritten(root, lambda e: value if e is var else None)


def depends_on(*variables: c.Var) -> Callable[[c.Expr], bool]:
    """Return a caching function that says whether an expression mentions any of these variables."""
    known: dict[int, tuple[c.Expr, bool]] = {}  # holding each expression keeps its id from being used again

    def depends(e: c.Expr) -> bool:
        if id(e) not in known:
            found = e in variables if isinstance(e, c.Var) else any(map(depends, children(e)))
            known[id(e)] = e, found
        return known[id(e)][1]

    return depends


def has_unknown(e: c.Expr) -> bool:
    return depends_on(UNKNOWN)(e)


def over_approximated(root: c.Expr) -> c.Expr:
    """Return a test with no UNKNOWN in it, which holds whenever the given test might.

    `a and UNKNOWN` becomes `a`, and `a or UNKNOWN` becomes true.
    """
    is_unknown = depends_on(UNKNOWN)
    done: dict[tuple[int, bool], c.Expr] = {}

    def may_be(e: c.Expr, truth: bool) -> c.Expr:
        if (id(e), truth) not in done:
            done[id(e), truth] = worked_out(e, truth)
        return done[id(e), truth]

    def worked_out(e: c.Expr, truth: bool) -> c.Expr:
        if not is_unknown(e):
            return e if truth else negated(e)
        match e:
            case c.Select():
                by_then = both(may_be(e.condition, True), may_be(e.then, truth))
                by_otherwise = both(may_be(e.condition, False), may_be(e.otherwise, truth))
                return either(by_then, by_otherwise)
            case c.Binary(operator="!=", right=0):
                return may_be(e.left, truth)
            case c.Binary(operator="==", right=0):
                return may_be(e.left, not truth)
            case _:
                return 1

    return may_be(root, True)
