"""The local names that are in scope as the analysis walks a game."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import define

from .. import model as m
from .findings import Sealed
from .traces import Names, Trace


@define(eq=False)
class Local:
    """A value under a name. A step that is given the name shares this, so what it does to the value shows here."""

    origin: m.Var | m.Expr  # its first name, or the argument that it was made from
    trace: Trace
    loops: int  # how many loops it was given inside
    sealed: Sealed | None  # the `at once` block that it was given inside


Scope = Mapping[m.Var, Local]


def traces(scope: Scope) -> Names:
    return {var: local.trace for var, local in scope.items()}


def acting(scope: Scope) -> Scope:
    """What a routine takes over from its caller."""
    return {m.ME: scope[m.ME]} if m.ME in scope else {}
