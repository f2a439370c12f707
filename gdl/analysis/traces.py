"""Traces a formula back to what it reads, without working out its value."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from typing import TypeVar, assert_never

from attrs import evolve, frozen

from .. import limits
from .. import model as m
from ..builtins import players
from ..constants import evaluate
from ..diagnostics import RulesError
from ..keywords import Connective
from ..model.builtin import BoardRead, Constant, Role
from ..model.types import NOTHING, List, Square, Type, container_of
from ..source import Span

# Stands for a player who is not known until play. It is the statement or formula that picks the player out, so
# whatever belongs to the seat of an `at once` block can be told from what may be another's.
Seat = object

# What a value depends on: parts of choices, names of picks, and names that `set` changes. See `secrecy`.
Origins = frozenset[m.Var]
SECRET = m.Var("a secret", NOTHING)  # among origins, it stands for any component that is not open

T = TypeVar("T")
_EFFORT = 4 * limits.PROGRAM_SIZE  # more than the lowering allows, since that can skip what ranges rule out


@frozen
class Read:
    """A look at one seat's copy of a component."""

    component: m.Component
    seat: Seat
    span: Span


@frozen
class Telling:
    """A pair of braces in a text, and a secret that it names."""

    span: Span
    secret: Read


@frozen
class Trace:
    reads: frozenset[Read] = frozenset()  # the reads that are made in working out the value
    secrets: frozenset[Read] = frozenset()  # what it gives away, whenever that was read
    unopened: frozenset[Read] = frozenset()  # piles that it names, whose pieces nothing has looked at yet
    tellings: frozenset[Telling] = frozenset()
    origins: Origins = frozenset()
    homes: frozenset[m.Container] = frozenset()  # where its pieces can lie
    seat: Seat = None  # the player that it is, or whose pieces or squares it is
    varies: bool = False  # it depends on play
    constant: Constant | None = None  # the value of a name that does not vary

    @property
    def opened(self) -> Trace:
        """The trace after the pieces in the piles that it names have been looked at."""
        if not self.unopened:
            return self
        secrets = self.secrets | {read for read in self.unopened if not read.component.is_open}
        origins = self.origins | {SECRET} if secrets else self.origins
        return evolve(self, reads=self.reads | self.unopened, secrets=secrets, origins=origins, unopened=frozenset())

    @property
    def counted(self) -> Trace:
        """The trace after the pieces in the piles that it names have only been counted."""
        return evolve(self, reads=self.reads | self.unopened, unopened=frozenset())

    @property
    def kept(self) -> Trace:
        """The trace of a name that holds this value. Using the name reads nothing again."""
        return evolve(self, reads=frozenset())


Names = Mapping[m.Var, Trace]


class Unbound(Exception):
    """A formula uses a name that is not in scope, as one under `earlier` can."""


def combined(origin: Seat, read: Iterable[Trace], sources: Iterable[Trace] = ()) -> Trace:
    """Returns the trace of a result that depends on `read` and `sources`.

    The result's players, pieces or squares come from the `sources`.
    """
    sources = list(sources)
    parts, seats = [*read, *sources], {source.seat for source in sources}
    return Trace(
        reads=_union(part.reads for part in parts),
        secrets=_union(part.secrets for part in parts),
        unopened=_union(part.unopened for part in parts),
        tellings=_union(part.tellings for part in parts),
        origins=_union(part.origins for part in parts),
        homes=_union(source.homes for source in sources),
        seat=seats.pop() if len(seats) == 1 else origin,
        varies=any(part.varies for part in parts),
    )


def _union(sets: Iterable[frozenset[T]]) -> frozenset[T]:
    return functools.reduce(frozenset.union, filter(None, sets), frozenset())


def _names_containers(type: Type) -> bool:
    """Whether a value of this type is a pile itself, or a list of piles, and so can be passed on unopened."""
    return isinstance(type, List) and (type.container is not None or _names_containers(type.item))


class Tracer:
    """Traces formulas. It follows a rule at each use, as the lowering does, so its work has the same bounds."""

    def __init__(self) -> None:
        self.holes: dict[m.Expr, Origins] = {}  # the origins of each pair of braces
        self.reads_of_active: list[Span] = []
        self.uses_of_knows: list[Span] = []
        self._effort = 0
        self._depth = 0

    def enter(self, span: Span) -> None:
        """Counts one operation, and one level of nesting until `leave`."""
        self._effort += 1
        self._depth += 1
        if self._effort > _EFFORT:
            raise limits.too_large_when_expanded(span)
        if self._depth > 2 * limits.EXPANDED_NESTING:
            raise limits.too_deep_when_expanded(span)

    def leave(self) -> None:
        self._depth -= 1

    def value(self, formula: m.Expr, names: Names) -> Trace:
        """Traces a formula whose whole value is looked at."""
        return self.trace(formula, names).opened

    def argument(self, formula: m.Expr, names: Names) -> Trace:
        """Traces a formula whose value is only given a name, so that a pile in it is not looked into."""
        trace = self.trace(formula, names)
        if trace.varies or isinstance(formula.type, List):
            return trace
        return evolve(trace, constant=_constant(formula, names))

    def text(self, formula: m.Expr, names: Names) -> Trace:
        """Traces a formula whose value is put into words."""
        trace = self.value(formula, names)
        tellings = trace.tellings | {Telling(formula.span, secret) for secret in trace.secrets}
        self.holes[formula] = self.holes.get(formula, frozenset()) | trace.origins
        return Trace(reads=trace.reads, tellings=tellings, origins=trace.origins, varies=trace.varies)

    def trace(self, formula: m.Expr, names: Names) -> Trace:
        self.enter(formula.span)
        try:
            return self._trace(formula, names)
        finally:
            self.leave()

    def _trace(self, formula: m.Expr, names: Names) -> Trace:
        match formula:
            case m.Const():
                return Trace(seat=formula)
            case m.Local():
                if formula.var not in names:
                    raise Unbound
                return names[formula.var]
            case m.Ref():
                return self._reference(formula, names)
            case m.Call():
                return self._call(formula, names)
            case m.Arithmetic() | m.MakePiece() | m.TraitOf():
                return combined(formula, [self.value(part, names) for part in m.subformulas(formula)])
            case m.Logic():
                return self._logic(formula, names)
            case m.Conditional():
                return self._conditional(formula, names)
            case m.Earlier():
                return Trace(seat=formula, varies=True)
            case m.Afterwards():
                return evolve(combined(formula, [self.value(formula.formula, names)]), varies=True)
            case m.Filter() | m.While() | m.Map() | m.FlatMap() | m.Some() | m.Best():
                return self._over(formula, names)
            case m.Apply():
                args = (self.argument(arg, names) for arg in formula.args)
                return self.trace(formula.rule.body, {**names, **dict(zip(formula.rule.params, args, strict=True))})
            case m.Text():
                return combined(formula, [self.text(part, names) for part in m.subformulas(formula)])
            case _:
                assert_never(formula)

    def _reference(self, ref: m.Ref, names: Names) -> Trace:
        component = ref.component
        owner = self.value(ref.owner, names) if ref.owner else Trace()
        trace = Trace(reads=owner.reads, secrets=owner.secrets, origins=owner.origins, seat=owner.seat, varies=True)
        if isinstance(component, m.Board):
            return trace
        trace = evolve(trace, unopened=frozenset([Read(component, owner.seat, ref.span)]))
        if isinstance(component, m.Heap):
            return evolve(trace, homes=frozenset([component]))
        return evolve(trace.opened, seat=ref)

    def _call(self, call: m.Call, names: Names) -> Trace:
        builtin, read, sources = call.builtin, list[Trace](), list[Trace]()
        args = [self.trace(arg, names) for arg in call.args]
        if builtin is players.ACTIVE:
            self.reads_of_active.append(call.span)
        if builtin is players.KNOWS:
            self.uses_of_knows.append(call.span)
        for index, trace in enumerate(args):
            match role := builtin.parameter(index).role:
                case Role.READ:
                    read.append(trace.opened)
                case Role.SIZE:
                    read.append(trace.counted)
                case Role.SOURCE:
                    sources.append(trace if _names_containers(call.type) else trace.opened)
                case _:
                    assert_never(role)
        result = combined(call, read, sources)
        if builtin.board_read is not BoardRead.NOTHING:
            result = _with_board(result, call, args[0].seat)
        return result if builtin.fold else evolve(result, varies=True)

    def _logic(self, formula: m.Logic, names: Names) -> Trace:
        """Traces an `and` or `or`, stopping after an operand that always settles it."""
        traces = []
        for operand in formula.operands:
            traces.append(self.argument(operand, names))
            if traces[-1].constant == (formula.connective is Connective.OR):
                break
        return combined(formula, traces)

    def _conditional(self, formula: m.Conditional, names: Names) -> Trace:
        conditions, results = list[Trace](), list[m.Expr]()
        for case in formula.cases:
            conditions.append(self.argument(case.condition, names))
            if conditions[-1].constant != 0:
                results.append(case.result)
            if conditions[-1].constant == 1:
                break
        else:
            results.append(formula.otherwise)
        stays_unopened = len(results) == 1 or _names_containers(formula.type)
        work_out = self.trace if stays_unopened else self.value
        return combined(formula, conditions, [work_out(result, names) for result in results])

    def _over(self, formula: m.Over, names: Names) -> Trace:
        source = self.trace(formula.source, names)
        item = evolve(source if _names_containers(formula.var.type) else source.opened, varies=True, constant=None)
        body = self.trace(formula.body, {**names, formula.var: item})
        if not _names_containers(formula.type):
            body = body.opened
        looked_at = evolve(item, unopened=frozenset())
        if isinstance(formula, m.Map | m.FlatMap):
            return combined(formula, [looked_at], [body])
        return combined(formula, [body.opened], [looked_at if isinstance(formula, m.Some) else item])


def _with_board(trace: Trace, call: m.Call, seat: Seat) -> Trace:
    """Returns the trace with a read of the board added. The call's first argument is that board, or a square of it."""
    subject = call.args[0].type
    board = subject.board if isinstance(subject, Square) else container_of(subject)
    if not isinstance(board, m.Board):
        return trace
    trace = evolve(trace, unopened=frozenset([Read(board, seat, call.span)]), varies=True)
    if call.builtin.board_read is BoardRead.OCCUPANCY:
        return trace.counted
    trace = evolve(trace, homes=frozenset([board]))
    return trace if isinstance(call.type, List) else trace.opened


def _constant(formula: m.Expr, names: Names) -> Constant | None:
    try:
        return evaluate(formula, {var: trace.constant for var, trace in names.items()})
    except RulesError:
        return None
