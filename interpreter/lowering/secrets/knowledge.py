"""Writes the code that works out, in play, which seats know a value.

Who knows a secret changes as the game goes on, so it is a set of seats in the state. A formula is known to the seats
that know everything that it reads. While a `Watch` is open, each read of a secret narrows its set.
"""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Iterator
from typing import assert_never

from attrs import define, frozen

from gdl import model as m
from gdl.keywords import Visibility
from gdl.model.types import Type

from ...core import program as c
from ..builder import Builder
from ..ranges import Num, num
from ..values import Atom


@define(eq=False)
class Watch:
    start: c.Body  # the gap in which `seen` becomes a variable, at the first read of a secret
    seen: Num
    tainted: bool = False  # a secret has been read during this watch

    @property
    def knowers(self) -> Num | None:
        """Return the seats that know the value, or None if no secret was read."""
        return self.seen if self.tainted else None


@frozen
class HiddenLocal:
    """A local that some seats do not know. It is dealt anew when a bot samples a state for one of those seats."""

    seen: c.Var
    type: Type
    value: Atom  # its fields are variables, or loads from a list's regions


class Knowledge:
    def __init__(self, b: Builder) -> None:
        self._b = b
        self._watch: Watch | None = None
        self._throughout: list[Watch] = []  # open watches that also hear the reads of the watches inside them
        self.tainted = False  # the current statement has read a secret
        self._branches: list[Num] = []  # the seats that know each secret on which play has branched to come here
        self.hidden_locals: list[HiddenLocal] = []

    @contextlib.contextmanager
    def afresh(self) -> Iterator[None]:
        """Start with no watch open. The locals that are made inside are never part of a state."""
        self._watch, self._throughout, self._branches, self.tainted = None, [], [], False
        in_state, self.hidden_locals = self.hidden_locals, []
        try:
            yield
        finally:
            self.hidden_locals = in_state

    @contextlib.contextmanager
    def watching(self) -> Iterator[Watch]:
        outer, self._watch = self._watch, Watch(self._b.gap(), num(self._b.everyone))
        yield self._watch
        self._watch = outer

    @contextlib.contextmanager
    def watching_throughout(self) -> Iterator[Watch]:
        """Open a watch over whole statements. Unlike `watching`, it also hears the reads of the watches inside it."""
        with self.watching() as watch:
            self._throughout.append(watch)
            yield watch
            self._throughout.pop()

    def seen_throughout(self) -> Num:
        """Return the seats that know all that has been read since the innermost `watching_throughout` began.

        The result is always a variable, since in a loop a read further on comes before the next round.
        """
        watch = self._throughout[-1]
        self._make_variable(watch)
        return watch.seen

    def _make_variable(self, watch: Watch) -> None:
        if not watch.tainted:
            with self._b.inside(watch.start):
                watch.seen = self._b.variable(self._b.everyone, 0, self._b.everyone)
            watch.tainted = True

    @property
    def is_watching(self) -> bool:
        return self._watch is not None

    @contextlib.contextmanager
    def branch(self, knowers: Num | None) -> Iterator[None]:
        """Mark the code inside as depending on a secret that only the `knowers` know. None marks nothing."""
        outer = self._branches
        self._branches = outer if knowers is None else [*outer, knowers]
        yield
        self._branches = outer

    @property
    def in_secret_branch(self) -> bool:
        return bool(self._branches)

    def in_branch(self, seen: Num) -> Num:
        """Return those of the seats in `seen` that also know that play has come here."""
        return functools.reduce(operator.and_, self._branches, seen)

    def read(self, seen: Num) -> None:
        """Note a read of something that only these seats know."""
        b, self.tainted = self._b, True
        for watch in filter(None, dict.fromkeys([self._watch, *self._throughout])):
            self._make_variable(watch)
            b.set(watch.seen, watch.seen & seen)

    def read_component(self, component: m.Component, copy: Num, shown: Num) -> None:
        """Note a read of a component. `shown` has the seats, besides its viewers, that know what is read."""
        if not component.is_open:
            self.read(self.viewers(component, copy) | shown)

    def viewers(self, component: m.Component, copy: Num) -> Num:
        """Return the seats that always see the whole of this copy of a component."""
        match component.visibility:
            case Visibility.OPEN:
                return num(self._b.everyone)
            case Visibility.PRIVATE:
                return owner_of(component, copy).bit()
            case Visibility.HIDDEN:
                return num(0)
            case _:
                assert_never(component.visibility)


def owner_of(component: m.Component, copy: Num) -> Num:
    return copy // component.owner.copies_per_seat
