"""What each one-line statement reads, writes, tells and reveals."""

from __future__ import annotations

from typing import assert_never

from attrs import evolve

from .. import model as m
from ..builtins import lists
from ..diagnostics import warning
from ..keywords import Visibility
from ..model.types import List, Piece, container_of, item_type
from ..source import Span
from .findings import Findings
from .scopes import Local, Scope, traces
from .traces import Read, Seat, Trace, Tracer
from .usage import Usage, container_at


class Effects:
    def __init__(self, model: m.Model, usage: Usage) -> None:
        self.model, self.usage = model, usage
        self.tracer, self.findings = Tracer(), Findings()
        self.branches = 0  # how many branches and loops the walk is inside
        self.loops = 0
        self.roaming: set[m.Var | m.Expr] = set()

    # Formulas and names

    def value(self, formula: m.Expr, scope: Scope) -> Trace:
        trace = self.tracer.value(formula, traces(scope))
        self.findings.read(trace.reads)
        return trace

    def argument(self, formula: m.Expr, scope: Scope) -> Trace:
        """A pile that is given to a step, or named as a place, is not looked into."""
        trace = self.tracer.argument(formula, traces(scope))
        trace = trace if container_of(formula.type) else trace.opened
        self.findings.read(trace.reads)
        return trace

    def text(self, formula: m.Expr, scope: Scope) -> Trace:
        trace = self.tracer.text(formula, traces(scope))
        self.findings.read(trace.reads)
        return trace

    def local(self, origin: m.Var | m.Expr, trace: Trace) -> Local:
        if origin in self.usage.reassigned:
            holders = (each for each in self.model.components if isinstance(each, m.Container))
            anywhere = frozenset(each for each in holders if each.holds == item_type(origin.type))
            trace = evolve(trace, homes=anywhere, seat=object(), varies=True, constant=None)
        return Local(origin, trace.kept, self.loops, self.findings.sealed)

    def player(self, seat: Seat) -> Local:
        return self.local(m.ME, Trace(seat=seat, varies=True))

    def item(self, var: m.Var, source: Trace) -> Local:
        """One of a list's items."""
        return self.local(var, evolve(source, varies=True, constant=None))

    # Statements

    def effect(self, statement: m.Effect, scope: Scope) -> Scope:
        """Gives the scope below it."""
        span = statement.span
        match statement:
            case m.Let():
                trace = self.argument(statement.value, scope).opened
                self.findings.read(trace.reads)
                return {**scope, statement.var: self.local(statement.var, trace)}
            case m.Pick():
                self.findings.pause(span)
                return {**scope, statement.var: self.item(statement.var, self.value(statement.source, scope))}
            case m.Draw():
                drawn = self.draw(statement, scope)
                return {**scope, statement.var: self.local(statement.var, drawn)} if statement.var else scope
            case m.SetLocal():
                self.set_local(statement, scope)
            case m.Set():
                self.value(statement.value, scope)
                self.write(statement.target, span, scope)
            case m.MoveToken():
                self.value(statement.square, scope)
                self.write(statement.token, span, scope)
            case m.Roll():
                self.findings.pause(span)
                for die in statement.dice:
                    self.write(die, span, scope)
            case m.Deal():
                self.value(statement.source, scope)
                self.findings.pause(span)
                self.write(statement.target, span, scope)
            case m.Move():
                self.settle_whole_stack(statement)
                self.transfer(statement.pieces, statement.source, statement.destination.place, span, scope)
            case m.Remove():
                self.transfer(statement.pieces, statement.source, None, span, scope)
            case m.Add():
                self.value(statement.pieces, scope)
                self.put(statement.destination.place, span, scope)
            case m.Shuffle():
                if statement.pieces:
                    self.transfer(statement.pieces, None, statement.stack, span, scope)
                self.put(statement.stack, span, scope)
            case m.Show():
                if statement.audience:
                    self.value(statement.audience, scope)
                self.show(statement.subject, span, scope)
            case m.Say():
                self.say(statement, scope)
            case _:
                assert_never(statement)
        return scope

    def set_local(self, statement: m.SetLocal, scope: Scope) -> None:
        local, trace = scope[statement.var], self.value(statement.value, scope)
        if local.sealed is not self.findings.sealed:
            message = f"while players act at once, they cannot all change `{statement.var.name}`"
            self.findings.report(message, statement.span, "Keep it in a value under `each player:`.")
        local.trace = evolve(local.trace, secrets=local.trace.secrets | trace.secrets)

    def write(self, target: m.Target, span: Span, scope: Scope) -> None:
        if target.var and target.owners:
            scope = {**scope, target.var: self.item(target.var, self.value(target.owners, scope))}
        if target.ref.owner:
            self.value(target.ref.owner, scope)
        self.findings.write(target.component, span)

    def put(self, place: m.Expr, span: Span, scope: Scope) -> Trace:
        self.findings.write(container_at(place), span)
        return self.argument(place, scope)

    def transfer(self, pieces: m.Expr, source: m.Expr | None, place: m.Expr | None, span: Span, scope: Scope) -> None:
        """With no `place`, the pieces leave the game."""
        homes = self.value(pieces, scope).homes
        if source:
            homes = self.argument(source, scope).homes
        if not homes:
            self.homeless(pieces)
        for home in sorted(homes, key=lambda home: home.key):
            self.findings.write(home, span)
        if place:
            self.put(place, span, scope)
        if not isinstance(pieces, m.Local):
            return
        local = scope[pieces.var]
        if local.loops < self.loops:
            self.roaming.add(local.origin)
        if place:
            if not isinstance(pieces.type, List):
                local.trace = evolve(local.trace, homes=local.trace.homes | {container_at(place)})
            if container_at(place).visibility is not Visibility.HIDDEN:
                _disclose(local)

    def homeless(self, pieces: m.Expr) -> None:
        """Through a name it is only a warning, since a branch that is never taken does no harm."""
        message = f"`{pieces.span.text}` names a piece, but not one in any place"
        hint = "Say where it is, with `from`, or bring a new piece into play with `add`."
        if isinstance(pieces, m.Local) and self.branches:
            self.findings.problems.append(warning(message, pieces.span, hint))
        else:
            self.findings.report(message, pieces.span, hint)

    def settle_whole_stack(self, move: m.Move) -> None:
        """A shuffled stack that is moved onto another keeps its order, so that order has to be drawn."""
        onto_stack = isinstance(container_at(move.destination.place), m.Stack)
        if onto_stack and not move.source and container_of(move.pieces.type) in self.usage.shuffled:
            self.findings.pause(move.span)

    def draw(self, draw: m.Draw, scope: Scope) -> Trace:
        source, destination = container_at(draw.source), container_at(draw.destination.place)
        origin, place = self.put(draw.source, draw.span, scope), self.put(draw.destination.place, draw.span, scope)
        if draw.count:
            self.value(draw.count, scope)
        if isinstance(source, m.Heap) and source in self.model.refills:
            owner = {m.ME: self.player(origin.seat)} if source.per_player else {}
            self.transfer(self.model.refills[source], None, None, draw.span, owner)
        if isinstance(source, m.Pile) or source in self.usage.shuffled:
            self.findings.pause(draw.span)
        drawn = Trace(homes=frozenset([destination]), seat=place.seat, varies=True)
        if source.is_open or destination.is_open:
            return drawn
        if source.is_private and not destination.is_private:
            return evolve(drawn, secrets=frozenset([Read(source, None, draw.span)]))
        return evolve(drawn, secrets=frozenset([Read(destination, place.seat, draw.span)]))

    def show(self, subject: m.Expr, span: Span, scope: Scope) -> None:
        if isinstance(subject, m.Map | m.FlatMap):
            owner = self.item(subject.var, self.value(subject.source, scope))
            return self.show(subject.body, span, {**scope, subject.var: owner})
        if isinstance(subject, m.Local):
            _disclose(scope[subject.var])
        is_end = isinstance(subject, m.Call) and subject.builtin in (lists.TOP, lists.BOTTOM)
        whole = container_of((subject.args[0] if isinstance(subject, m.Call) and is_end else subject).type)
        if whole in self.usage.shuffled:
            self.findings.pause(span)
        trace = self.value(subject, scope)
        if whole:
            self.findings.reveal(whole, span)
        elif isinstance(subject, m.Ref):
            self.findings.reveal(subject.component, span)
        elif isinstance(item_type(subject.type), Piece):
            for home in sorted(trace.homes, key=lambda home: home.key):
                self.findings.reveal(home, span)
        elif not isinstance(subject, m.Local):
            hint = "Show a value, a pile or a piece. To tell something else, `let` names it, then `show` and `say` it."
            self.findings.report(
                f"`{subject.span.text}` is worked out, so there is nothing to show", subject.span, hint
            )

    def say(self, say: m.Say, scope: Scope) -> None:
        tellings = self.text(say.text, scope).tellings
        if not say.audience:
            return self.findings.tell_all(tellings)
        reader = self.value(say.audience, scope).seat
        self.findings.tell_some(tellings, reader if m.ME in scope and reader is scope[m.ME].trace.seat else None)


def _disclose(local: Local) -> None:
    local.trace = evolve(local.trace, secrets=frozenset())
