"""Holds what the analysis knows as it walks a game, and turns its findings into summaries and diagnostics."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from attrs import Factory, define

from .. import model as m
from ..diagnostics import Diagnostic, Note, Severity
from ..keywords import Visibility
from ..source import Span
from .traces import Names, Read, Seat, Telling, Trace


@define
class Footprint:
    """What a routine touches, with the steps that it does and the actions that it offers."""

    reads: set[m.Component] = Factory(set)
    writes: set[m.Component] = Factory(set)
    reveals: set[m.Component] = Factory(set)

    def include(self, other: Footprint) -> None:
        self.reads |= other.reads
        self.writes |= other.writes
        self.reveals |= other.reveals


@define
class Sealed:
    """An `at once` block that is under way.

    Each seat's part must give the same result whatever the others choose. So a seat may change only its own
    components, and may not look at others' copies of those that change.
    """

    seat: Seat
    routines: int  # how many were under way when it began
    writes: dict[m.Component, Span] = Factory(dict)
    foreign_reads: dict[m.Component, Span] = Factory(dict)


class Findings:
    def __init__(self) -> None:
        self.problems: list[Diagnostic] = []
        self.footprints: dict[m.Routine, Footprint] = {}
        self.sealed: Sealed | None = None
        self._footprint = Footprint()  # of the innermost routine, or outside any of the whole game
        self._unreadable: list[tuple[Telling, Severity]] = []

    def report(self, message: str, span: Span, hint: str = "", *notes: Note) -> None:
        self.problems.append(Diagnostic(message, span, hint, notes))

    @contextlib.contextmanager
    def apart(self) -> Iterator[Footprint]:
        """Collects what is touched meanwhile in a footprint of its own, which also counts in the one around it."""
        outer, self._footprint = self._footprint, Footprint()
        yield self._footprint
        outer.include(self._footprint)
        self._footprint = outer

    @contextlib.contextmanager
    def within(self, routine: m.Routine) -> Iterator[None]:
        with self.apart() as footprint:
            yield
        self.footprints.setdefault(routine, Footprint()).include(footprint)

    @contextlib.contextmanager
    def sealing(self, sealed: Sealed) -> Iterator[None]:
        outer, self.sealed = self.sealed, sealed
        yield
        self.sealed = outer
        for component, span in sealed.foreign_reads.items():
            if component in sealed.writes:
                name, note = component.name, Note("it is changed here", sealed.writes[component])
                message = f"players change `{name}` while they act at once, so each can look only at their own"
                self.report(message, span, f"Write `my {name}`.", note)

    def read(self, reads: Iterable[Read]) -> None:
        for read in sorted(reads, key=lambda read: read.span.start):
            self._footprint.reads.add(read.component)
            if self.sealed and read.component.owner.copies_per_seat and read.seat is not self.sealed.seat:
                self.sealed.foreign_reads.setdefault(read.component, read.span)

    def write(self, component: m.Component, span: Span) -> None:
        self._footprint.writes.add(component)
        self._change(component, span)

    def reveal(self, component: m.Component, span: Span) -> None:
        self._footprint.reveals.add(component)
        self._change(component, span)  # who knows it is part of the state

    def _change(self, component: m.Component, span: Span) -> None:
        if not self.sealed:
            return
        self.sealed.writes.setdefault(component, span)
        if not component.owner.copies_per_seat:
            message = (
                f"while players act at once, each may change only their own things, and `{component.name}` is shared"
            )
            self.report(message, span, "Keep the choice in a value of their own, and act on it afterwards.")

    def pause(self, span: Span) -> None:
        """Records that play stops here for something other than a choice, which is an error inside an `at
        once` block.
        """
        if self.sealed:
            hint = "Roll, draw or take turns before the `at once` block, or after it."
            self.report("while players act at once, there can only be choices", span, hint)

    def tell_all(self, tellings: Iterable[Telling]) -> None:
        self._unreadable += ((telling, Severity.ERROR) for telling in tellings)

    def tell_some(self, tellings: Iterable[Telling], only_to: Seat) -> None:
        """Records the secrets that a text names to only some players.

        `only_to` is the reader, if that is the acting player alone. Naming another seat's secret is only a warning,
        since that seat may turn out to be the reader.
        """
        for telling in tellings:
            secret = telling.secret
            if secret.component.visibility is Visibility.HIDDEN:
                self._unreadable.append((telling, Severity.ERROR))
            elif only_to and secret.component.per_player and secret.seat not in (None, only_to):
                self._unreadable.append((telling, Severity.WARNING))

    def diagnostics(self) -> list[Diagnostic]:
        """Returns the problems found, once the walk is over.

        A text may name any secret that the rules show somewhere.
        """
        unreadable = []
        for telling, severity in self._unreadable:
            component, span = telling.secret.component, telling.span
            if component not in self._footprint.reveals:
                message = (
                    f"this names `{span.text}`, but {component.name} is {component.visibility.value}"
                    " and is never shown to its reader"
                )
                hint = "`show` it first, or `say` it only `to` those who can see it."
                unreadable.append(
                    Diagnostic(message, span, hint, (Note("it is declared here", component.span),), severity)
                )
        unreadable.sort(key=lambda problem: (problem.span.start if problem.span else 0, problem.message))
        return list(dict.fromkeys([*self.problems, *unreadable]))


# The local names in scope


@define(eq=False)
class Local:
    """A value that has a local name. A step that is given the name shares this object, so its changes show here."""

    origin: m.Var | m.Expr  # its first name, or the argument that it was made from
    trace: Trace
    loops: int  # how many loops it was given inside
    sealed: Sealed | None  # the `at once` block that it was given inside


Scope = Mapping[m.Var, Local]


def traces(scope: Scope) -> Names:
    return {var: local.trace for var, local in scope.items()}


def acting(scope: Scope) -> Scope:
    """Returns the part of a scope that a routine takes over from its caller, which is only `me`."""
    return {m.ME: scope[m.ME]} if m.ME in scope else {}
