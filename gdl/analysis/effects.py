"""What each one-line statement reads, writes, tells and reveals."""

from __future__ import annotations

from typing import assert_never

from attrs import evolve

from .. import model as m
from ..builtins import lists, players
from ..diagnostics import warning
from ..keywords import Visibility
from ..model.types import List, Piece, container_of, item_type
from ..source import Span
from .findings import Findings, Local, Scope, traces
from .secrecy import Flows
from .traces import SECRET, Origins, Read, Seat, Trace, Tracer
from .walking import Usage, container_at


class Effects:
    def __init__(self, model: m.Model, usage: Usage) -> None:
        self.model, self.usage = model, usage
        self.tracer, self.findings, self.flows = Tracer(), Findings(), Flows()
        self.branches = 0  # how many branches and loops the walk is inside
        self.loops = 0
        self.roaming: set[m.Var | m.Expr] = set()
        self.secret_alterations: set[m.Stmt] = set()  # those that may change a piece where not all can see it
        self.lets: set[m.Var | m.Expr] = set()

    # Formulas and names

    def value(self, formula: m.Expr, scope: Scope) -> Trace:
        trace = self.tracer.value(formula, traces(scope))
        self.findings.read(trace.reads)
        return trace

    def argument(self, formula: m.Expr, scope: Scope) -> Trace:
        """Traces an argument. A pile that is passed to a step, or named as a place, does not count as looked into."""
        trace = self.tracer.argument(formula, traces(scope))
        trace = trace if container_of(formula.type) else trace.opened
        self.findings.read(trace.reads)
        return trace

    def text(self, formula: m.Expr, scope: Scope) -> Trace:
        trace = self.tracer.text(formula, traces(scope))
        self.findings.read(trace.reads)
        return trace

    def local(self, origin: m.Var | m.Expr, trace: Trace) -> Local:
        if origin.type in self.usage.changed:
            trace = evolve(trace, varies=True, constant=None)
        if isinstance(origin, m.Var) and origin in self.usage.reassigned:
            self.flows.assign(origin, trace.origins)
            holders = (each for each in self.model.components if isinstance(each, m.Container))
            anywhere = frozenset(each for each in holders if each.holds == item_type(origin.type))
            trace = evolve(
                trace, homes=anywhere, origins=frozenset([origin]), seat=object(), varies=True, constant=None
            )
        return Local(origin, trace.kept, self.loops, self.findings.sealed)

    def player(self, seat: Seat, origins: Origins = frozenset()) -> Local:
        return self.local(m.ME, Trace(seat=seat, origins=origins, varies=True))

    def item(self, var: m.Var, source: Trace) -> Local:
        """Returns the local for a name that stands for each item of a list."""
        return self.local(var, evolve(source, varies=True, constant=None))

    def selected(self, var: m.Var, source: Trace) -> Local:
        """Returns the local for an item that a player selects.

        If the list reads a secret, the item is a secret already.
        """
        return self.item(var, evolve(source, origins=frozenset([SECRET if SECRET in source.origins else var])))

    # Statements

    def effect(self, statement: m.Effect, scope: Scope) -> Scope:
        """Analyzes a one-line statement, and returns the scope for the lines below it."""
        span = statement.span
        match statement:
            case m.Let():
                trace = self.argument(statement.value, scope).opened
                self.findings.read(trace.reads)
                self.lets.add(statement.var)
                return {**scope, statement.var: self.local(statement.var, trace)}
            case m.Pick():
                self.findings.pause(span)
                self.flows.picks.add(statement.var)
                source = self.value(statement.source, scope)
                picked = evolve(source, origins=frozenset([statement.var, *source.origins & {SECRET}]))
                return {**scope, statement.var: self.item(statement.var, picked)}
            case m.Draw():
                drawn = self.draw(statement, scope)
                return {**scope, statement.var: self.local(statement.var, drawn)} if statement.var else scope
            case m.SetLocal():
                self.set_local(statement, scope)
            case m.Set():
                self.write(statement.target, self.value(statement.value, scope), span, scope)
            case m.Alter():
                self.alter(statement, scope)
            case m.MoveToken():
                self.write(statement.token, self.value(statement.square, scope), span, scope)
            case m.Roll():
                self.findings.pause(span)
                for die in statement.dice:
                    self.write(die, None, span, scope)
            case m.Deal():
                self.findings.pause(span)
                self.write(statement.target, self.value(statement.source, scope), span, scope)
                if not statement.target.component.is_open:
                    self.flows.name_contents()
            case m.Move():
                self.settle_whole_stack(statement)
                self.transfer(statement.pieces, statement.source, statement.destination, span, scope)
            case m.Remove():
                self.transfer(statement.pieces, statement.source, None, span, scope)
            case m.Add():
                pieces = self.value(statement.pieces, scope)
                self.put(statement.destination.place, span, scope)
                if not container_at(statement.destination.place).is_open:
                    self.flows.stow(pieces.origins)
            case m.Shuffle():
                if statement.pieces:
                    self.transfer(statement.pieces, None, m.Destination(statement.stack), span, scope)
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
        self.flows.assign(statement.var, trace.origins)

    def alter(self, statement: m.Alter, scope: Scope) -> None:
        pieces, value = self.value(statement.pieces, scope), self.value(statement.value, scope)
        if not pieces.homes:
            message = f"`{statement.pieces.span.text}` names a piece, but not one in any place"
            self.findings.report(message, statement.pieces.span, "Find it where it lies, as with `square's piece`.")
        for home in sorted(pieces.homes, key=lambda home: home.key):
            self.findings.write(home, statement.span)
            if not home.is_open:
                self.flows.stow(pieces.origins | value.origins)
                self.secret_alterations.add(statement)

    def write(self, target: m.Target, value: Trace | None, span: Span, scope: Scope) -> None:
        """Records a write to a die, value or token. `value` is None for a roll, which only chance decides."""
        if target.var and target.owners:
            scope = {**scope, target.var: self.item(target.var, self.value(target.owners, scope))}
        owner = self.value(target.ref.owner, scope) if target.ref.owner else Trace()
        self.findings.write(target.component, span)
        if value and not target.component.is_open:
            self.flows.stow(value.origins | owner.origins)

    def put(self, place: m.Expr, span: Span, scope: Scope) -> Trace:
        self.findings.write(container_at(place), span)
        return self.argument(place, scope)

    def transfer(
        self, pieces: m.Expr, source: m.Expr | None, to: m.Destination | None, span: Span, scope: Scope
    ) -> None:
        """Records that pieces move. If `to` is None, they leave the game."""
        place, moved = to.place if to else None, self.value(pieces, scope)
        origin = self.argument(source, scope) if source else moved
        homes = origin.homes
        if not (place and container_at(place).is_open):
            self.transfer_unseen(pieces, moved, origin, bool(to and to.under), scope)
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
            if container_at(place).is_open:
                self.flows.shown.add(local.origin)

    def transfer_unseen(self, pieces: m.Expr, moved: Trace, origin: Trace, under: bool, scope: Scope) -> None:
        """Records a move to a secret place.

        If the pieces also come from one, whatever says which they are is a secret.
        """
        homes = [home for home in origin.homes if not home.is_open and home.sort and home.sort.count > 1]
        if not homes:
            return
        is_active = isinstance(origin.seat, m.Call) and origin.seat.builtin is players.ACTIVE
        is_own = is_active or origin.seat is self.flows.chooser or not all(home.is_private for home in homes)
        is_in_view = container_of(pieces.type) is not None or _is_end(pieces)  # all can see which are taken
        was_selected = isinstance(pieces, m.Local) and scope[pieces.var].origin not in self.lets
        is_named = not (is_in_view or was_selected)
        # To take a piece from a rival's hand, a player has to ask for it aloud.
        self.flows.stow(frozenset() if is_in_view else moved.origins, guarded=is_named or under, choices=is_own)
        if is_own and (is_named or under):
            self.flows.name_contents()

    def homeless(self, pieces: m.Expr) -> None:
        """Reports a piece that is moved but lies in no place.

        If a name holds the piece inside a branch, this is only a warning, since the branch may never be taken.
        """
        message = f"`{pieces.span.text}` names a piece, but not one in any place"
        hint = "Say where it is, with `from`, or bring a new piece into play with `add`."
        if isinstance(pieces, m.Local) and self.branches:
            self.findings.problems.append(warning(message, pieces.span, hint))
        else:
            self.findings.report(message, pieces.span, hint)

    def settle_whole_stack(self, move: m.Move) -> None:
        """Records a pause for chance if a shuffled stack is moved whole onto another, since its order must then be
        drawn.
        """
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
        drawn = evolve(drawn, origins=frozenset([SECRET]))
        if source.is_private and not destination.is_private:
            return evolve(drawn, secrets=frozenset([Read(source, None, draw.span)]))
        return evolve(drawn, secrets=frozenset([Read(destination, place.seat, draw.span)]))

    def show(self, subject: m.Expr, span: Span, scope: Scope) -> None:
        if isinstance(subject, m.Map | m.FlatMap):
            owner = self.item(subject.var, self.value(subject.source, scope))
            return self.show(subject.body, span, {**scope, subject.var: owner})
        if isinstance(subject, m.Local):
            _disclose(scope[subject.var])
            self.flows.shown.add(scope[subject.var].origin)
        whole = container_of((subject.args[0] if isinstance(subject, m.Call) and _is_end(subject) else subject).type)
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
            for part in m.subformulas(say.text):
                if isinstance(part, m.Local):
                    self.flows.say_to_all(scope[part.var].origin, part.span)
            return self.findings.tell_all(tellings)
        reader = self.value(say.audience, scope).seat
        self.findings.tell_some(tellings, reader if m.ME in scope and reader is scope[m.ME].trace.seat else None)


def _is_end(formula: m.Expr) -> bool:
    return isinstance(formula, m.Call) and formula.builtin in (lists.TOP, lists.BOTTOM)


def _disclose(local: Local) -> None:
    local.trace = evolve(local.trace, secrets=frozenset())
