"""Walks a game in the order of play, following each step and action at each place where it is used."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never

from attrs import evolve, frozen

from .. import keywords, limits
from .. import model as m
from ..constants import Budget
from ..diagnostics import Diagnostic, RulesError, Severity, warning
from ..model.types import List, common
from .announcements import Announcements, Openness
from .effects import Effects
from .findings import Local, Scope, Sealed, acting
from .late_wins import late_wins
from .secrecy import Conduct, Secrecy, transparent_places
from .traces import Origins, Unbound
from .walking import Usage, blocks_of, container_at, reachable, statements

_REPEAT = "the repeat"  # stands for the innermost loop, among the names of what can be ended


@frozen
class Summary:
    """What a routine does, with the steps that it does and the actions that it offers."""

    reads: frozenset[m.Component]
    writes: frozenset[m.Component]
    reveals: frozenset[m.Component]
    tells: bool  # it is sure to say something
    tells_all: bool  # it is sure to say something to everyone
    tells_if_unopposed: bool  # it is sure to say something once its `before` layers have let it go ahead
    conceals: bool  # it sets or adds something where not all can see it, so all of the choice that led to it is secret
    lays_open: frozenset[int]  # the parameters that it is sure to put in plain view


@frozen
class Analysis:
    usage: Usage
    summaries: Mapping[m.Routine, Summary]
    roaming: frozenset[m.Var | m.Expr]  # named pieces that move inside a loop, so their place is not known ahead
    secrecy: Secrecy
    diagnostics: tuple[Diagnostic, ...]
    waits_in_secret: frozenset[str] = frozenset()  # routines for which some `do ... later` may depend on a secret
    secret_alterations: frozenset[m.Stmt] = frozenset()  # each `set` of a part of a piece that not all may see

    def raise_errors(self) -> None:
        if errors := [problem for problem in self.diagnostics if problem.severity is Severity.ERROR]:
            raise RulesError(*errors)


def analyze(model: m.Model, testing: bool = False, example: m.Example | None = None) -> Analysis:
    """Analyzes a model.

    If `testing` is true, its properties count as part of the game, and so do an `example`'s lines.
    """
    usage = Usage.of(model, example)
    walker = _Walker(model, usage, testing)
    try:
        with Budget().shared():
            walker.game(example)
    except RulesError as too_large:
        return Analysis(usage, {}, frozenset(), Secrecy(), too_large.diagnostics)
    announcements, public_announcements = Announcements(), Announcements(to_all=True)
    summaries = {
        routine: Summary(
            frozenset(footprint.reads),
            frozenset(footprint.writes),
            frozenset(footprint.reveals),
            announcements.tells(routine),
            public_announcements.tells(routine),
            announcements.tells(evolve(routine, before=())),
            _conceals(routine, walker.secret_alterations),
            walker.openness.lays_open(routine),
        )
        for routine, footprint in walker.findings.footprints.items()
    }
    conduct = {
        routine: Conduct(summary.conceals, _is_traceless(summary), any(each.is_open for each in summary.writes))
        for routine, summary in summaries.items()
    }
    secrecy = walker.flows.secrecy(conduct, walker.tracer.holes)
    late = late_wins(model, walker.reads_of_wins)
    diagnostics = dict.fromkeys(
        [*walker.findings.diagnostics(), *walker.flows.warnings(secrecy), *transparent_places(model), *late]
    )
    in_secret = frozenset(name for name, origins in walker.waits if walker.flows.is_secret(origins, secrecy))
    roaming = frozenset(walker.roaming)
    problems, alterations = tuple(diagnostics)[: limits.ERRORS], frozenset(walker.secret_alterations)
    return Analysis(usage, summaries, roaming, secrecy, problems, in_secret, alterations)


def _is_traceless(summary: Summary) -> bool:
    only_secrets = all(isinstance(each, m.Scalar) and not each.is_open for each in summary.writes)
    return only_secrets and not summary.tells_all and not summary.reveals


def _conceals(routine: m.Routine, secret_alterations: set[m.Stmt]) -> bool:
    def is_secret(statement: m.Stmt) -> bool:
        if isinstance(statement, m.Set | m.MoveToken):
            return not (statement.target if isinstance(statement, m.Set) else statement.token).component.is_open
        is_added = isinstance(statement, m.Add) and not container_at(statement.destination.place).is_open
        return is_added or statement in secret_alterations

    return any(map(is_secret, statements(blocks_of(routine), offers=False)))


class _Walker(Effects):
    def __init__(self, model: m.Model, usage: Usage, testing: bool) -> None:
        super().__init__(model, usage)
        self.testing, self.openness = testing, Openness(usage)
        self.underway: list[str] = []  # the names of the routines that the walk is inside
        self.running_again: dict[str, m.Routine] = {}  # those of them that a `do ... later` can name
        self.reads_of_wins: dict[m.Claim, set[m.Component]] = {}  # of those that name no moment
        self.waits: list[tuple[str, Origins]] = []  # for each such line, its routine and what it depends on

    def game(self, example: m.Example | None) -> None:
        """Walks the whole game. Everything counts as inside `play`, since `end game` can come anywhere."""
        model = self.model
        for claim in model.claims:
            with self.findings.apart() as footprint:
                self.claims([claim], (), {})
            if not claim.kind.is_property:
                self.reads_of_wins[claim] = footprint.reads
        self.underway.append(keywords.PLAY)
        self.tracer.reads_of_active.clear()
        self.routine(model.setup, (), {})
        self.active_too_early()
        if example and not example.from_the_start:
            self.block(example.position, {m.ME: self.player(example)})
        elif model.first:
            self.first(model.first)
        self.routine(model.play, (), {})
        self.underway.pop()
        if model.series:
            self.routine(model.series, (), {})
        figures = [formula for each in model.figures.values() for formula in (each.condition, each.formula)]
        for formula in (model.score, model.bot_score, model.partners, *figures):
            if formula:
                self.value(formula, {m.ME: self.player(formula)})
        for span in self.tracer.uses_of_knows:
            self.findings.report(
                "`knows` belongs in a property or an `expect` line", span, "Keep track of it in a value."
            )

    def active_too_early(self) -> None:
        """Warns of each use of `active` before the first player is settled, when it is always the first seat."""
        names_a_start = any(isinstance(each, m.TakeTurns) and each.start for each in reachable(self.model, None))
        for span in self.tracer.reads_of_active:
            message = "nobody has been given the first turn yet, so here `active` is always the first seat"
            if self.model.first:
                hint = "`first player` is settled after `setup`. Put this under `before play:` in a variant, or at the top of `play:`."
                self.findings.problems.append(warning(message, span, hint))
            elif names_a_start:
                self.findings.problems.append(warning(message, span, "Name the player whom `take turns from` names."))

    def first(self, first: m.First) -> None:
        match first:
            case m.FirstNamed():
                self.value(first.player, {})
            case m.FirstByContest():
                self.value(first.key, self.block(first.body, {m.ME: self.player(first)}))
            case m.FirstByChance():
                pass
            case _:
                assert_never(first)

    @contextlib.contextmanager
    def branching(self, repeats: bool = False) -> Iterator[None]:
        self.branches += 1
        self.loops += repeats
        with self.flows.scoped_guards():
            yield
        self.loops -= repeats
        self.branches -= 1

    def block(self, block: m.Block, scope: Scope) -> Scope:
        """Walks a block, and returns the scope at its end."""
        for statement in block:
            self.tracer.enter(statement.span)
            if isinstance(statement, m.Effect):
                scope = self.effect(statement, scope)
            else:
                self.control(statement, scope)
            self.tracer.leave()
        return scope

    def rounds(self, body: m.Block, scope: Scope) -> None:
        """Walks a loop's body. If an `end` can cut the loop short, it is walked again, since all of each later round is
        under the conditions of that `end`.
        """
        before = self.flows.conditions
        self.block(body, scope)
        if self.flows.conditions != before:
            self.block(body, scope)

    def control(self, statement: m.Control, scope: Scope) -> None:
        match statement:
            case m.If():
                with self.branching():
                    for branch in statement.branches:
                        self.flows.guard(self.value(branch.condition, scope).origins)
                        self.block(branch.body, scope)
                    self.block(statement.otherwise, scope)
            case m.Attempt():
                with self.branching():
                    for block in statement.blocks:
                        self.block(block, scope)
            case m.For():
                source = self.value(statement.source, scope)
                with self.branching(repeats=True):
                    self.rounds(statement.body, {**scope, statement.var: self.item(statement.var, source)})
            case m.Repeat():
                with self.branching(repeats=True), self.flows.skippable(_REPEAT):
                    for formula in filter(None, (statement.times, statement.until)):
                        self.flows.guard(self.value(formula, scope).origins)
                    self.rounds(statement.body, scope)
            case m.As():
                players = self.value(statement.players, scope)
                with self.branching(repeats=isinstance(statement.players.type, List)):
                    self.block(statement.body, {**scope, m.ME: self.player(players.seat, players.origins)})
            case m.AtOnce():
                self.value(statement.players, scope)
                self.findings.pause(statement.span)
                with self.branching(repeats=True), self.findings.sealing(Sealed(statement, len(self.underway))):
                    self.block(statement.body, {**scope, m.ME: self.player(statement)})
            case m.Do():
                self.routine(statement.routine, self.arguments(statement.args, scope), acting(scope))
            case m.DoLater():
                self.do_later(statement, scope)
            case m.DoBase():
                self.layer(statement.layer, self.arguments(statement.args, scope), acting(scope))
            case m.Offer():
                self.offer(statement, scope)
            case m.TakeTurns():
                self.take_turns(statement, scope)
            case m.End():
                self.end(statement)
                if statement.name != keywords.PLAY:  # all can see that the game goes on
                    self.flows.keep_guards(statement.name)
            case m.PlayGame():
                if keywords.PLAY in self.underway or self.findings.sealed:
                    self.findings.report(
                        "a game cannot be played inside another", statement.span, "Put this under `series:`."
                    )
            case m.EndRepeat():
                self.flows.keep_guards(_REPEAT)
            case _:
                assert_never(statement)

    def arguments(self, args: Sequence[m.Expr], scope: Scope) -> list[Local]:
        """Returns the locals for a step's arguments.

        A name that never changes is shared, and the rest are traced anew.
        """
        return [
            scope[arg.var]
            if isinstance(arg, m.Local) and arg.var not in self.usage.reassigned
            else self.local(arg, self.argument(arg, scope))
            for arg in args
        ]

    def do_later(self, statement: m.DoLater, scope: Scope) -> None:
        name, args = keywords.as_written(statement.name), [self.value(arg, scope) for arg in statement.args]
        if not (routine := self.running_again.get(statement.name)):
            message = f"no `{name}` is under way here, so there is nothing for this to wait for"
            return self.findings.report(message, statement.span, "Leave out `later`.")
        for param, arg, trace in zip(routine.main.params, statement.args, args, strict=True):
            if common(param.type, arg.type) != param.type:
                self.findings.report(f"`{name}` was first given something of another type here", arg.span)
            self.flows.assign(param, trace.origins)
        self.waits.append((statement.name, self.flows.conditions.union(*(trace.origins for trace in args))))

    def routine(self, routine: m.Routine, args: Sequence[Local], actor: Scope) -> None:
        if not routine.runs_again:
            return self.one_run(routine, args, actor)
        self.running_again[routine.name] = routine
        with self.branching(repeats=True):
            pairs = zip(routine.main.params, args, strict=True)
            self.one_run(
                routine,
                [Local(var, self.anything(var, arg.trace), self.loops, self.findings.sealed) for var, arg in pairs],
                actor,
            )
        del self.running_again[routine.name]

    def one_run(self, routine: m.Routine, args: Sequence[Local], actor: Scope) -> None:
        self.underway.append(routine.name)
        with self.findings.within(routine), self.flows.skippable(routine.name):
            for layer in routine.layers:
                self.layer(layer, args, actor)
            self.claims(routine.claims, args, actor)
            for component in self.model.components:
                if routine.name in component.during:
                    self.findings.write(component, routine.span)
        self.underway.pop()

    def layer(self, layer: m.Layer, args: Sequence[Local], actor: Scope) -> None:
        own = {
            var: self.local(var, arg.trace) if var in self.usage.reassigned else arg
            for var, arg in zip(layer.params, args, strict=True)
        }
        self.block(layer.body, {**actor, **own})

    def claims(self, claims: Sequence[m.Claim], args: Sequence[Local], actor: Scope) -> None:
        """Walks some claims. A win or ending is looked at for every player, and a property for the acting player."""
        for claim in claims:
            scope = dict(zip(claim.condition.params, args, strict=True))
            if not claim.kind.is_property:
                self.ending(claim, {**scope, m.ME: self.player(claim)})
            elif self.testing:
                in_rules = len(self.tracer.uses_of_knows)
                self.earlier(claim, {**scope, **actor})
                self.value(claim.condition.body, {m.ME: self.player(claim), **scope, **actor})
                del self.tracer.uses_of_knows[in_rules:]

    def ending(self, claim: m.Claim, scope: Scope) -> None:
        if self.findings.sealed:
            self.findings.report("the game cannot end while players act at once", claim.span, "Name a later moment.")
            return
        self.value(claim.condition.body, scope)
        if claim.text:
            self.findings.tell_all(self.text(claim.text, scope).tellings)

    def earlier(self, claim: m.Claim, scope: Scope) -> None:
        """Walks the `earlier` formulas of a property, in `scope`, which is the scope when the property's routine
        begins.
        """
        for part in m.within(claim.condition.body):
            if isinstance(part, m.Earlier):
                try:
                    self.value(part.formula, scope)
                except Unbound:
                    hint = "Move `earlier` outward, so that it holds the whole list."
                    self.findings.report("`earlier` cannot use a name that is given only later", part.span, hint)

    def offer(self, offer: m.Offer, scope: Scope) -> None:
        chooser = scope[m.ME].trace.seat
        if offer.prompt:
            self.findings.tell_some(self.text(offer.prompt, scope).tellings, chooser)
        for action in offer.actions:
            own = {m.ME: self.player(chooser)}
            for var, arg in zip(action.params, action.given, strict=False):
                given = self.argument(arg, scope)
                if chooser is not self.flows.chooser:  # an earlier choice that is handed to another player is told
                    given = evolve(given, origins=self.flows.without_choices(given.origins))
                own[var] = self.local(var, given)
            with self.flows.choosing(offer, action, chooser, sealed=self.findings.sealed is not None):
                self.action(action, own)

    def action(self, action: m.Action, own: dict[m.Var, Local]) -> None:
        """Walks an offered action. `own` holds `me`, and the parts that the offer gives."""
        for var, domain in zip(action.chosen, action.domains, strict=True):
            own[var] = self.selected(var, self.value(domain, own))
        for need in action.needs:
            self.value(need.condition, own)
        for text in (action.label, *(need.reason for need in action.needs)):
            self.findings.tell_some(self.text(text, own).tellings, own[m.ME].trace.seat)
        args = [own[var] for var in action.params]
        for place in () if self.findings.sealed else self.openness.lays_open(action.routine):
            if place >= len(action.given):
                args[place].trace = evolve(args[place].trace, secrets=frozenset())
                self.flows.shown.add(args[place].origin)
        self.routine(action.routine, args, acting(own))

    def take_turns(self, statement: m.TakeTurns, scope: Scope) -> None:
        turn, span = self.model.turn, statement.span
        if not turn:
            return self.findings.report("nothing says what happens in a turn", span, "Add `turn:` and its steps.")
        if keywords.PLAY not in self.underway:
            return self.findings.report("turns are taken only in a game", span, "Write `play game`.")
        if keywords.TURN in self.underway:
            return self.findings.report("a turn cannot hold other turns", span, "Use `as players:`.")
        for formula in filter(None, (statement.start, statement.until)):
            self.value(formula, scope)
        self.findings.pause(span)
        actor = {m.ME: self.player(statement)}
        self.routine(turn, (), actor)
        if self.model.next_player:
            self.value(self.model.next_player, actor)

    def end(self, end: m.End) -> None:
        name, sealed = keywords.as_written(end.name), self.findings.sealed
        ended = "cancelled" if end.cancels else "ended"
        if end.name not in self.underway:
            self.findings.report(f"`{name}` cannot be {ended} here, where no `{name}` is under way", end.span)
        elif sealed and end.name not in self.underway[sealed.routines :]:
            self.findings.report(f"`{name}` cannot be {ended} while players act at once", end.span)
