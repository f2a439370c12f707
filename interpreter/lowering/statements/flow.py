"""Lowers blocks, branches and loops."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import assert_never

from attrs import evolve

from gdl import model as m
from gdl.analysis.walking import may_pause, may_skip, statements
from gdl.model.types import List

from ...core import program as c
from .. import locals
from ..choosing import choices
from ..context import Attempt, Binding, Loop, Lowering, Names, Sealed, Sequel, as_player
from ..expressions import formulas, players
from ..notices import Landmark, LandmarkKind, Reveal
from ..ranges import Num, num
from ..secrets import doubt
from ..values import Atom, Stream
from . import claims, effects, routines, turns, waiting


def block(lo: Lowering, body: m.Block, names: Names) -> Names:
    """Lower a block, and return the names that are in scope at its end."""
    with contextlib.ExitStack() as secrecy:
        for place, statement in enumerate(body):
            lo.begin_statement(statement.span)
            if isinstance(statement, m.Offer | m.TakeTurns):  # all can see that play has come this far
                secrecy.close()
            with lo.b.nested(statement.span):
                if isinstance(statement, m.Effect):
                    names = effects.effect(lo, statement, names)
                    if lo.knowledge.tainted:
                        lo.b.emit(Reveal())
                else:
                    with followed_by(lo, _sequel(lo, body[place:], names), secrecy):
                        _control(lo, statement, names)
    return names


@contextlib.contextmanager
def followed_by(lo: Lowering, sequel: Sequel | None, secrecy: contextlib.ExitStack) -> Iterator[None]:
    """Note which lines the code inside may skip. If a secret decides that, they depend on it until `secrecy` closes."""
    lo.control.sequels.append(sequel)
    yield
    lo.control.sequels.pop()
    if sequel and sequel.knowers is not None:
        secrecy.enter_context(lo.knowledge.branch(sequel.knowers))


def _sequel(lo: Lowering, lines: m.Block, names: Names) -> Sequel | None:
    """Return the lines that the first line may skip, or None if it skips none or the game has no secrets.

    A loop is among its own skipped lines, since it may skip its later rounds.
    """
    if not (lo.has_secrets and may_skip(lines[0])):
        return None
    return Sequel(lines if isinstance(lines[0], m.For | m.As | m.Repeat) else lines[1:], names, lo.b.gap())


def _control(lo: Lowering, statement: m.Control, names: Names) -> None:
    if lo.control.trial and isinstance(statement, m.Offer | m.AtOnce | m.TakeTurns | m.PlayGame):
        return lo.b.leave(lo.control.trial)
    match statement:
        case m.If():
            _if(lo, statement, names)
        case m.For():
            _for(lo, statement, names)
        case m.As():
            _as(lo, statement, names)
        case m.AtOnce():
            _at_once(lo, statement, names)
        case m.Repeat():
            _repeat(lo, statement, names)
        case m.Attempt():
            _attempt(lo, statement, names)
        case m.Do():
            routines.run(lo, statement.routine, routines.arguments(lo, statement.args, names), names)
        case m.DoLater():
            waiting.do_later(lo, statement, names)
        case m.DoBase():
            routines.run_layer(lo, statement.layer, routines.arguments(lo, statement.args, names), names)
        case m.End():
            if statement.name == lo.model.play.name:
                claims.note_stop(lo, statement.span.text)
            routines.end(lo, statement)
        case m.EndRepeat():
            lo.b.leave(lo.control.loops[-1].block)
        case m.PlayGame():
            turns.next_game(lo)
        case m.Offer():
            choices.offer(lo, statement, names)
        case m.TakeTurns():
            turns.take_turns(lo, statement, names)
        case _:
            assert_never(statement)


@contextlib.contextmanager
def _depending(lo: Lowering, statement: m.Control, names: Names, knowers: Num | None) -> Iterator[None]:
    """Mark the code inside as depending on a secret that only the `knowers` know. None means that it is no secret.

    A name or value that the code may set would give the secret away even by staying as it was, so it becomes a secret
    either way. If the code can `end` something, the lines that this would skip depend on the secret too.
    """
    if knowers is not None:
        lo.b.emit(Reveal())
        knowers = lo.b.pin(knowers)
        _doubt(lo, [(statement,)], names, knowers)
        for sequel in itertools.takewhile(bool, reversed(lo.control.sequels)):
            assert sequel
            if sequel.knowers is None:
                with lo.b.inside(sequel.start):
                    sequel.knowers = lo.b.variable(lo.everyone, 0, lo.everyone)
            lo.b.set(sequel.knowers, sequel.knowers & knowers)
            _doubt(lo, [sequel.lines], sequel.names, knowers)
        if may_skip(statement) and lo.control.loops:  # the later rounds of a loop depend on the secret too
            _doubt(lo, [lo.control.loops[-1].lines], lo.control.loops[-1].names, knowers)
    with lo.knowledge.branch(knowers):
        yield


def _doubt(lo: Lowering, blocks: Sequence[m.Block], names: Names, knowers: Num) -> None:
    doubt.about(lo, blocks, names, knowers)
    for inner in statements(blocks, offers=False):
        if isinstance(inner, m.SetLocal) and inner.var in names and (seen := names[inner.var].seen) is not None:
            lo.b.set(seen, seen & knowers)


def _watched(lo: Lowering, formula: m.Expr, names: Names) -> tuple[Num, Num | None]:
    """Lower a number or a truth. Return it with the seats that know it, or with None if it reads no secret."""
    with lo.knowledge.watching() as watch:
        return formulas.sure(lo, formula, names), watch.knowers


def _branch(lo: Lowering, body: m.Block, names: Names, is_in_doubt: bool = True) -> None:
    """Lower one branch. In a test it emits a landmark, so that a branch that is never taken can be reported.

    `is_in_doubt` is False if the settings decide the branch, and then it is not reported.
    """
    if body and is_in_doubt and lo.claims.testing:
        lo.b.emit(Landmark(LandmarkKind.BRANCH, body[0].span.text, body[0].span))
    block(lo, body, names)


def _if(lo: Lowering, statement: m.If, names: Names) -> None:
    with lo.b.chain(len(statement.branches)) as when, contextlib.ExitStack() as secrecy:
        for branch in statement.branches:
            lo.begin_statement(branch.span)
            condition, knowers = _watched(lo, branch.condition, names)
            secrecy.enter_context(_depending(lo, statement, names, knowers))
            with when(condition):
                _branch(lo, branch.body, names, condition.fixed is None)
        _branch(lo, statement.otherwise, names, condition.fixed is None)


def _as_it_is_now(lo: Lowering, formula: m.Expr, names: Names) -> tuple[Stream, Num | None]:
    """Return a copy of a list, which a loop's rounds cannot change, and the seats that know it or None if all do."""
    assert isinstance(formula.type, List)
    copy = locals.evaluate(lo, m.Var("", List(formula.type.item)), formula, names)
    assert isinstance(copy.value, Stream)
    return copy.value, copy.seen


def _for(lo: Lowering, loop: m.For, names: Names) -> None:
    items, seen = _as_it_is_now(lo, loop.source, names)

    def visit(item: Atom) -> None:
        block(lo, loop.body, {**names, loop.var: locals.bind(lo, loop.var, item, seen)})

    with _depending(lo, loop, names, seen):
        items.walk(visit)


def _as(lo: Lowering, statement: m.As, names: Names) -> None:
    def visit(player: Atom) -> None:
        seat = lo.b.pin(lo.known(player.value, statement.players.span))
        block(lo, statement.body, {**names, **as_player(seat)})

    if not isinstance(statement.players.type, List):
        return visit(formulas.atom(lo, statement.players, names))
    everyone_named, seen = _as_it_is_now(lo, statement.players, names)
    with _depending(lo, statement, names, seen):
        everyone_named.walk(visit)


def _at_once(lo: Lowering, statement: m.AtOnce, names: Names) -> None:
    """Lower a sealed block, as a loop that runs one seat's part in each round.

    While the seats choose, the runtime runs each part alone from the same start. Then it runs them all in turn. The
    order cannot matter, because a seat changes only its own things and reads none that others change.
    """
    b, control = lo.b, lo.control
    pending = b.variable(players.mask_of(lo, statement.players, names), 0, lo.everyone)
    claims.check_always(lo)
    with b.block(repeats=True) as loop:
        seat = Num(var := b.var(), 0, lo.model.players - 1)
        b.add(c.Seal(var, pending.expr))
        b.leave(loop, pending.equals(0))
        b.set(pending, pending - seat.bit())
        attempts, control.attempts = control.attempts, [evolve(attempt, block=None) for attempt in control.attempts]
        lo.sealed = Sealed(seat, len(control.frames))
        block(lo, statement.body, {**names, m.ME: Binding(Atom(seat))})
        lo.sealed, control.attempts = None, attempts
    b.emit(Reveal())
    claims.check_endings(lo)


def _repeat(lo: Lowering, loop: m.Repeat, names: Names) -> None:
    b = lo.b
    times, knowers = _watched(lo, loop.times, names) if loop.times else (None, None)
    with (
        _depending(lo, loop, names, knowers),
        b.repeating(None if may_pause(loop.body) else loop.span),
        b.block() as done,
        b.block(repeats=True) if times is None else b.count(times),
    ):
        if times is None:
            b.tick()
        is_done, knowers = _watched(lo, loop.until, names) if loop.until else (num(0), None)
        with _depending(lo, loop, names, knowers):
            b.leave(done, is_done)
            lo.control.loops.append(Loop(done, loop.body, names))
            block(lo, loop.body, names)
            lo.control.loops.pop()


def _attempt(lo: Lowering, statement: m.Attempt, names: Names) -> None:
    """Lower a statement with `otherwise` blocks. Each block runs only if no choice has been offered yet.

    A `must` with no option leaves its block early, unless that block is the last.
    """
    b, (first, *middle, last) = lo.b, statement.blocks
    offered = b.variable(0, 0, 1)

    @contextlib.contextmanager
    def attempting() -> Iterator[None]:
        with b.block() as attempt:
            lo.control.attempts.append(Attempt(offered, attempt, len(lo.control.frames)))
            yield
            lo.control.attempts.pop()

    with attempting():
        block(lo, first, names)
    for fallback in middle:
        with b.when(~offered), attempting():
            _branch(lo, fallback, names)
    with b.when(~offered):
        _branch(lo, last, names)
